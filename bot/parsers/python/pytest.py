"""pytest.

A failure's traceback is headed by the test's bare name. Its full id comes before it (with `-v`) or
after it (in the short summary), so tracebacks wait in memory until an id claims them.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic
from bot.parsers.base import Cursor, Fact, Found, Listing, Parser, Rank, Sign, Tool, regex
from bot.parsers.failed_tests import Failure, Spot
from bot.parsers.python.places import TESTING, innermost_own, is_library, last_traceback
from bot.parsers.shapes import NUMBER, PATH, take

_BANNER = regex(r"=+ (?P<title>.+) =+")
_HEADING = regex(r"_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(?P<name>.+) _+")
_CAPTURED = regex(r"-+ Captured .+ -+")
_FRAME = regex(rf"(?P<path>{PATH}):(?P<line>{NUMBER}):(?: in \S+| [\w.]+| )?")
_TOTAL = regex(
    r"(?:=+ )?(?:no tests ran|\d+ (?:failed|passed|skipped|deselected|x\w+|warnings?|errors?)(?:, \d+ [a-z ]+)*)"
    r" in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?"
)
_NODE = r"[^\s:\[]+::[^\s\[]+(?:\[.*\])?"
_WORKER = r"(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)"
# With `-v`, a file that inherits the test from another is followed by that one.
_INHERITED = r"(?: <- \S+)?"
_PROGRESS = (
    regex(rf"(?P<id>{_NODE}){_INHERITED} (?:FAILED|ERROR)(?: +\[[ \d%/]+\])? *"),
    regex(rf"{_WORKER}(?:FAILED|ERROR) (?P<id>{_NODE}){_INHERITED} *"),
)
_SUMMARY = regex(
    r"(?:FAILED|ERROR|SUBFAIL(?:ED)?(?:[(\[][^)\]]*[)\]])?) "
    r"(?P<id>[^\s:\[]+(?:::[^\s\[]+(?:\[.*?\])?|\.py))(?: - (?P<message>.*)| *)"
)
_FAILING_PARTS = ("FAILURES", "ERRORS")
_PASSING_PARTS = ("PASSES", "XFAILURES", "XPASSES", "RERUNS")
_SUBTEST = regex(r" [(\[].*")


@dataclass
class _Session:
    part: str = ""
    stopped: bool = False
    waiting: dict[str, deque[Failure]] = field(default_factory=lambda: defaultdict(deque))
    # The ids that the progress lines gave, by the name that heads their tracebacks.
    ids: dict[str, deque[str]] = field(default_factory=lambda: defaultdict(deque))
    summarised: set[str] = field(default_factory=set)


def _session(cursor: Cursor) -> _Session:
    cursor.memory[TESTING] = True
    if "pytest" not in cursor.memory:
        cursor.memory["pytest"] = _Session()
    session: _Session = cursor.memory["pytest"]
    return session


def _heading_of(test: str) -> str:
    node, bracket, parameters = test.partition("[")
    return (node.partition("::")[2] or node).replace("::", ".") + bracket + parameters


def _frames(lines: Sequence[str]) -> list[Spot]:
    frames = filter(None, (_FRAME.fullmatch(line) for line in lines if not line.startswith(("E ", " ", ">"))))
    return [Spot(frame["path"], int(frame["line"])) for frame in frames if not is_library(frame["path"])]


def _failure(heading: str, lines: Sequence[str]) -> Failure:
    """The last exception of a traceback, in any `--tb` style."""
    marked = [index for index, line in enumerate(lines) if line == "E" or line.startswith("E ")]
    if not marked:
        native = last_traceback(lines)
        message = native.exception if native else next(filter(None, lines), "")
        return Failure(message, innermost_own(lines), [heading, *lines[1 - EXCERPT_LINES :]])
    start = marked[-1]
    while marked and marked[-1] == start:
        marked.pop()
        start -= 1
    said = [line[1:] for line in lines[start + 1 :] if line.startswith("E ")]
    # A syntax error quotes its place first, more deeply indented than the exception.
    message = min(said, key=lambda line: (not line.strip(), len(line) - len(line.lstrip())), default="")
    spot = (_frames(lines) or [Spot()])[-1]
    statement = [line for line in lines[max(start - 1, 0) : start + 1] if line.startswith((">", " "))]
    place = [f"{spot.path}:{spot.line}"] if spot.path else []
    return Failure(message, spot, [heading, *place, *statement, *(f"E{line}" for line in said)])


def _read_section(cursor: Cursor) -> Found | None:
    part = cursor.memory["pytest"].part if "pytest" in cursor.memory else ""
    if part not in _FAILING_PARTS + _PASSING_PARTS or not (heading := _HEADING.fullmatch(cursor.line)):
        return None
    lines = take(cursor, lambda line: not any(end.fullmatch(line) for end in (_HEADING, _BANNER, _TOTAL)))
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
    return [Failure(lines=[found["id"]]).of("pytest", found["id"])]


def _read_summary(cursor: Cursor) -> Found | None:
    found = _SUMMARY.fullmatch(cursor.line)
    if not found or not ("::" in found["id"] or "pytest" in cursor.memory):
        return None
    session, name = _session(cursor), _heading_of(found["id"])
    session.summarised.add(name)
    failure = session.waiting[name].popleft() if session.waiting[name] else Failure()
    failure = failure._replace(
        message=failure.message or found["message"] or "", lines=[cursor.line, *failure.lines[1:]]
    )
    uncollected = [] if "::" in found["id"] else [Fact(Sign.STOPPED)]
    return [failure.of("pytest", found["id"]), *uncollected]


def _unclaimed(session: _Session) -> Iterator[Diagnostic]:
    """The failures that no short summary listed, since `-r` can leave them out."""
    for name, failures in session.waiting.items():
        if name in session.summarised:
            continue
        for failure in failures:
            ids = session.ids[name]
            yield failure.of("pytest", (ids.popleft() if len(ids) > 1 else ids[0]) if ids else name)


def _read_banner(cursor: Cursor) -> Found | None:
    if _TOTAL.fullmatch(cursor.line):
        session = _session(cursor)
        del cursor.memory["pytest"]
        finished = not (session.stopped or "no tests ran" in cursor.line)
        return [*_unclaimed(session), Fact(Sign.FINISHED if finished else Sign.RAN, "pytest")]
    if not (banner := _BANNER.fullmatch(cursor.line)):
        return None
    title = banner["title"]
    if title not in ("test session starts", *_FAILING_PARTS) and "pytest" not in cursor.memory:
        return None
    _session(cursor).part = title
    if title in _FAILING_PARTS:
        # `--tb=line` prints no headings, so the failed tests' output follows at once.
        take(cursor, lambda line: not any(end.fullmatch(line) for end in (_HEADING, _BANNER, _TOTAL)))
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
    lines = take(cursor, lambda line: line.startswith(("E ", " ")) or _FRAME.fullmatch(line))
    detail = "\n".join([cursor.line, *lines[1 - EXCERPT_LINES :]])
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.TEST, detail)]


def _outcomes(sign: Sign, words: str) -> tuple[Listing, Listing]:
    triggers = tuple(words.split("|"))
    return (
        Listing(sign=sign, triggers=triggers, pattern=rf"^(?P<value>{_NODE}){_INHERITED} (?:{words})\b"),
        Listing(sign=sign, triggers=triggers, pattern=rf"^{_WORKER}?(?:{words}) (?P<value>{_NODE})"),
    )


PARSERS = (
    Parser(
        triggers=(
            r"= (?:[A-Z]{6}|test session|short test|warnings summ|tests cov|slowest)",
            r"(?:passed|failed|skipped|selected|warnings?|errors?|ran|rerun) in [0-9]",
        ),
        read=_read_banner,
    ),
    Parser(triggers=(r"___ [^_]", r"_ (?:[Tt]est|ERROR )"), read=_read_section, rank=Rank.NARROW),
    Parser(triggers=("FAILED", r"ERROR(?: [^ ]+\.py| +\[)", r"[^ ] ERROR"), read=_read_progress),
    Parser(triggers=("FAILED", "SUBFAIL", r"ERROR [^ ]+\.py"), read=_read_summary),
    Parser(triggers=("!!! ", "INTERNALERROR>", "while loading conftest", r"\+ Timeout \+"), read=_read_stop),
    *_outcomes(Sign.PASSED_TEST, "PASSED"),
    *_outcomes(Sign.SKIPPED_TEST, "SKIPPED|XFAIL"),
)

TOOLS = (
    Tool(
        name="pytest",
        title="pytest",
        reads="failures, errors and warnings, at any verbosity and traceback style, with xdist too",
        cause=Cause.TEST,
        command=r"\bpy\.?test\b",
    ),
)
