"""pytest.

A failure's traceback is headed by the test's bare name. Its full id comes before it (with `-v`) or
after it (in the short summary), so tracebacks wait in memory until an id claims them.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import first_text
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.python.places import TESTING, innermost_own, is_library, last_traceback
from bot.parsers.python.pytest_dots import WATCHERS
from bot.parsers.shapes import NUMBER, PATH, take
from bot.parsers.tool import Closes, Flags, Suite, Tool, files
from bot.parsers.totals import total_line
from bot.parsers.under_test import tests_began, tests_ended

_BANNER = regex(r"=+ (?P<title>.+) =+")
_PART = "FAILURES|ERRORS|X?PASSES|XFAILURES|RERUNS|test session|short test|warnings sum|tests cov|slowest"
# A test's own output may hold banners too.
_OWN_BANNER = regex(rf"=+ (?:{_PART}).* =+")
_HEADING = regex(r"_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(?P<name>.+) _+")
_CAPTURED = regex(r"-+ Captured .+ -+")
_FRAME = regex(rf"(?P<path>{PATH}):(?P<line>{NUMBER}):(?: in \S+| [\w.]+| )?")
_COUNTS = r"\d+ (?:failed|passed|skipped|deselected|x\w+|warnings?|errors?)(?:, \d+ [a-z ]+)*"
_TOTAL = rf"(?:=+ )?(?:no tests ran|{_COUNTS}) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?"
TOTAL = regex(_TOTAL)
_TOTAL_TRIGGER = r"(?:passed|failed|skipped|selected|warnings?|errors?|ran|rerun) in [0-9]"
NODE = r"[^\s:\[]+\.\w+::[^\s\[]+(?:\[.*\])?"
_WORKER = r"(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)"
# With `-v`, a file that inherits the test from another is followed by that one.
INHERITED = r"(?: <- \S+)?"
_PROGRESS = (
    regex(rf"(?P<id>{NODE}){INHERITED} (?:FAILED|ERROR)(?: +\[[ \d%/]+\])? *"),
    regex(rf"{_WORKER}(?:FAILED|ERROR) (?P<id>{NODE}){INHERITED} *"),
)
_SUMMARY = regex(
    r"(?:FAILED|ERROR|SUBFAIL(?:ED)?(?:[(\[][^)\]]*[)\]])?) "
    r"(?P<id>[^\s:\[]+\.(?:\w+::[^\s\[]+(?:\[.*?\])?|py))(?: - (?P<message>.*)| *)"
)
# Under its banner, the summary may be trusted with a path or a collected item that holds spaces.
_LOOSE_SUMMARY = regex(r"(?:FAILED|ERROR) (?:\[[\d.]+s\] )?(?P<id>[^:]*::\S.*?)(?: - (?P<message>.*))?")
_ERROR_FIRST = r"ERROR [^ \n]+\.py"
_FAILING_PARTS = ("FAILURES", "ERRORS")
_PASSING_PARTS = ("PASSES", "XFAILURES", "XPASSES", "RERUNS")
_PARAMETERS_END = regex(r"\](?: - |$)")
_MOST_ENDS_TRIED = 4
_MOST_NAMESAKES = 20
_RESULT = regex(
    r"(?:^| )(?:FAILED|ERROR)(?: +\[[ \d%/]+\])?$|^=+ (?:FAILURES|ERRORS|test session starts) =|^!!!"
    r"|(?P<passed>(?:^| )PASSED(?: +\[[ \d%/]+\])?$|^=+ (?:\d+ passed|warnings summary))"
)
_SUBTEST = regex(r" [(\[].*")


@dataclass
class _Session:
    part: str = ""
    stopped: bool = False
    waiting: dict[str, deque[FailureDetails]] = field(default_factory=lambda: defaultdict(deque))
    # The ids that the progress lines gave, by the name that heads their tracebacks.
    ids: dict[str, deque[str]] = field(default_factory=lambda: defaultdict(deque))
    # Which of FAILED and ERROR the short summary lists, since `-r` can leave out either.
    summarised: set[str] = field(default_factory=set)


def _session(cursor: Cursor) -> _Session:
    cursor.memory[TESTING] = True
    if "pytest" not in cursor.memory:
        cursor.memory["pytest"] = _Session()
    session: _Session = cursor.memory["pytest"]
    return session


def _part(cursor: Cursor) -> str:
    return _session(cursor).part if "pytest" in cursor.memory else ""


def _heading_of(test: str) -> str:
    node, bracket, parameters = test.partition("[")
    return (node.partition("::")[2] or node).replace("::", ".") + bracket + parameters


def _outcome(line: str) -> str:
    """What a heading or a line of the summary reports."""
    return "ERROR" if line.lstrip("_ ").startswith("ERROR ") else "FAILED"


def _take_section(cursor: Cursor) -> list[str]:
    return take(cursor, lambda line: not any(end.fullmatch(line) for end in (_HEADING, _OWN_BANNER, TOTAL)))


def _frames(lines: Sequence[str]) -> list[Spot]:
    frames = filter(None, (_FRAME.fullmatch(line) for line in lines if not line.startswith(("E ", " ", ">"))))
    return [Spot(frame["path"], int(frame["line"])) for frame in frames if not is_library(frame["path"])]


def _unmarked_failure(heading: str, lines: Sequence[str]) -> FailureDetails:
    """Python's own traceback, a doctest, or a bare reason."""
    shown = [heading, *lines[1 - EXCERPT_LINES :]]
    if native := last_traceback(lines):
        return FailureDetails(native.exception, innermost_own(native.frames), shown)
    if frames := _frames(lines):
        return FailureDetails(
            next(filter(_FRAME.fullmatch, reversed(lines))).rpartition(": ")[2], frames[-1], shown
        )
    return FailureDetails(first_text(line for line in lines if not line.startswith("[gw")), lines=shown)


def _failure(heading: str, lines: Sequence[str]) -> FailureDetails:
    """The last exception of a traceback, whose lines begin with an E."""
    marked = [line == "E" or line.startswith("E ") for line in lines]
    if not any(marked):
        return _unmarked_failure(heading, lines)
    start = end = len(lines) - marked[::-1].index(True)
    while start and marked[start - 1]:
        start -= 1
    said = [line[1:] for line in lines[start:end]]
    # A syntax error quotes its place first, more deeply indented than the exception.
    message = min(said, key=lambda line: (not line.strip(), len(line) - len(line.lstrip())))
    spot = (_frames(lines) or [innermost_own(said)])[-1]
    failed_at = max((index for index in range(start) if lines[index].startswith(">")), default=start - 2)
    statement = [line for line in lines[max(failed_at, 0) : start][:3] if line.startswith((">", " "))]
    place = [f"{spot.path}:{spot.line}"] if spot.path else []
    return FailureDetails(message, spot, [heading, *place, *statement, *lines[start:end]])


def _read_section(cursor: Cursor) -> Found | None:
    part = _part(cursor)
    if part not in _FAILING_PARTS + _PASSING_PARTS or not (heading := _HEADING.fullmatch(cursor.line)):
        return None
    lines = _take_section(cursor)
    if part in _FAILING_PARTS:
        traceback = list(takewhile(lambda line: not _CAPTURED.fullmatch(line), lines))
        name = heading["name"].removeprefix("[doctest] ")
        name = name if "[" in name.partition(" ")[0] else _SUBTEST.sub("", name)
        _session(cursor).waiting[name].append(_failure(cursor.line, traceback))
    return []


def _read_progress(cursor: Cursor) -> Found | None:
    found = next(filter(None, (form.fullmatch(cursor.line) for form in _PROGRESS)), None)
    if not found:
        return None
    _session(cursor).ids[_heading_of(found["id"])].append(found["id"])
    return [FailureDetails(lines=[found["id"]]).of("pytest", found["id"])]


def _claim(waiting: deque[FailureDetails], test: str, outcome: str) -> FailureDetails:
    """Tests of one name in several files have like headings, and the summary has its own order."""
    file = test.partition("::")[0]
    near = [each for each in islice(waiting, _MOST_NAMESAKES) if _outcome(each.lines[0]) == outcome]
    failure = next((each for each in near if each.spot.path == file), next(iter(near or waiting), None))
    if failure is None:
        return FailureDetails()
    waiting.remove(failure)
    return failure


def _read_summary(cursor: Cursor) -> Found | None:
    found, part = _SUMMARY.fullmatch(cursor.line), _part(cursor)
    if not found and part.startswith("short test summary"):
        found = _LOOSE_SUMMARY.fullmatch(cursor.line)
    if not found or not ("::" in found["id"] or "pytest" in cursor.memory):
        return None
    session = _session(cursor)
    # Parameters may hold the very text that parts an id from its message.
    ends = islice(_PARAMETERS_END.finditer(cursor.line), _MOST_ENDS_TRIED)
    readings = (cursor.line[found.start("id") : end.start() + 1] for end in ends)
    test = next((each for each in readings if _heading_of(each) in session.waiting), found["id"])
    name = _heading_of(test)
    session.summarised.add(_outcome(cursor.line))
    failure = _claim(session.waiting[name], test, _outcome(cursor.line))
    failure = failure._replace(
        message=failure.message or found["message"] or "", lines=[cursor.line, *failure.lines[1:]]
    )
    uncollected = [] if "::" in found["id"] else [Fact(Sign.STOPPED)]
    return [failure.of("pytest", test), *uncollected]


def _unclaimed(session: _Session) -> Iterator[Diagnostic]:
    """The failures that no short summary listed."""
    for name, failures in session.waiting.items():
        ids = session.ids.get(name)
        for failure in failures:
            if _outcome(failure.lines[0]) in session.summarised:
                continue
            if ids:
                yield failure.of("pytest", ids.popleft() if len(ids) > 1 else ids[0])
            elif not session.ids:
                yield failure.of("pytest", name)


def _read_banner(cursor: Cursor) -> Found | None:
    if TOTAL.fullmatch(cursor.line):
        session = _session(cursor)
        del cursor.memory["pytest"]
        tests_ended(cursor)
        finished = not (session.stopped or "no tests ran" in cursor.line)
        return [*_unclaimed(session), Fact(Sign.FINISHED if finished else Sign.RAN, "pytest")]
    if not (banner := _BANNER.fullmatch(cursor.line)):
        return None
    title = banner["title"]
    if (
        title not in ("test session starts", *_FAILING_PARTS, *_PASSING_PARTS)
        and "pytest" not in cursor.memory
    ):
        return None
    _session(cursor).part = title
    if title == "test session starts":
        tests_began(cursor, _RESULT)
    else:
        tests_ended(cursor)
    if title in _FAILING_PARTS:
        # `--tb=line` prints no headings, so the failed tests' output follows at once.
        _take_section(cursor)
    return [Fact(Sign.RAN, "pytest")]


_GAVE_UP = regex(
    r"!+ (?:[\w.]*Interrupt|stopping after|_pytest\.outcomes\.Exit)|INTERNALERROR> \w+Error"
    r"|ImportError while loading conftest|\++ Timeout \+"
)


def _read_stop(cursor: Cursor) -> Found | None:
    if not _GAVE_UP.match(cursor.line):
        return None
    _session(cursor).stopped = True
    if cursor.line.startswith("!"):
        return [Fact(Sign.STOPPED)]
    lines = take(cursor, lambda line: line.startswith(("E ", " ", "~")) or _FRAME.fullmatch(line))
    detail = "\n".join([cursor.line, *lines[1 - EXCERPT_LINES :]])
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.TEST, detail)]


def _outcomes(sign: Sign, words: str) -> tuple[FactLine, FactLine]:
    triggers = tuple(words.split("|"))
    return (
        FactLine(sign=sign, triggers=triggers, pattern=rf"^(?P<value>{NODE}){INHERITED} (?:{words})\b"),
        FactLine(sign=sign, triggers=triggers, pattern=rf"^{_WORKER}?(?:{words}) (?P<value>{NODE})"),
    )


PARSERS = (
    Parser(
        triggers=(
            rf"= (?:{_PART})",
            _TOTAL_TRIGGER,
        ),
        read=_read_banner,
    ),
    Parser(triggers=(r"___ [^_]", r"_ (?:[Tt]est|ERROR )"), read=_read_section, rank=Rank.NARROW),
    Parser(triggers=("FAILED", _ERROR_FIRST, r"\.py::[^\n]* ERROR"), read=_read_progress),
    Parser(triggers=("FAILED", "SUBFAIL", _ERROR_FIRST), read=_read_summary),
    Parser(triggers=("!!! ", "INTERNALERROR>", "while loading conftest", r"\+ Timeout \+"), read=_read_stop),
    *_outcomes(Sign.PASSED_TEST, "PASSED"),
    *_outcomes(Sign.SKIPPED_TEST, "SKIPPED|XFAIL"),
    *WATCHERS,
    total_line("pytest", (_TOTAL_TRIGGER,), rf"{_TOTAL}$"),
)

TOOLS = (
    Tool(
        name="pytest",
        title="pytest",
        reads="failures, errors and warnings, at any verbosity and traceback style, with xdist too",
        cause=Cause.TEST,
        command=r"\bpy\.?test\b",
        closes=Closes.ALWAYS,
        settings=files(
            "conftest.py",
            "pytest.ini",
            ".pytest.ini",
            "pytest.toml",
            ".pytest.toml",
            "pyproject.toml [tool.pytest]",
            "tox.ini [pytest]",
            "setup.cfg [tool:pytest]",
        ),
        flags=Flags(narrow="-[km]$", harmless="-(?:s|r[a-zA-Z])$|--(?:tb|durations|cov|junit)"),
        suite=Suite(
            skip=r"[.@](?:skipif|xfail|importorskip)\b"
            r"|@pytest\.mark\.(?:slow|flaky|integration|network|e2e|manual)\b",
            skip_many="pytestmark|importorskip",
            select=r"[.]xfail\b|--deselect|--ignore\b|collect_ignore|norecursedirs|-[km]\W{1,4}not\b",
            cases=r"parametrize|params=|^\s*pytest\.param",
        ),
    ),
)
