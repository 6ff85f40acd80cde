"""`node --test`, as TAP and as spec. A test's id is its titles, joined by " > "."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from bot.model.scan import Cause, Total
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, Watcher, regex
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.javascript.reports import SuiteStack, failure_from, indent_of, own_frame
from bot.parsers.shapes import PLACE, number, take
from bot.parsers.tool import Family, Tool
from bot.parsers.totals import total_line
from bot.parsers.under_test import NODE_RESULT, tests_began, tests_ended

_SUBTEST = regex(r" *# Subtest: (?P<title>.+)")
_TAP = regex(r" *(?P<outcome>ok|not ok) \d+ - (?P<title>.+?)(?P<skipped> # (?:SKIP|TODO)\b.*)?")
_SUITE = regex(r" *▶ (?P<title>.+)")
_SPEC = regex(r" *(?P<mark>[✔✖﹣⚠▶]) (?P<title>.+?) \(\d+\.\d+ms\)(?P<skipped> # .*)?")
_COMMAND = regex(r"[>$] node --test\b[^&;]*")
_END = regex(r"[#ℹ] duration_ms [\d.]+")
_PLACE = regex(PLACE)
_ONLY_SUBTESTS = regex(r" +'\d+ subtests? failed'")


@dataclass
class _Run:
    outline: SuiteStack = field(default_factory=SuiteStack)
    last_failed: str = ""
    # The closing list of failures gives each test's own title alone.
    failed: dict[str, deque[str]] = field(default_factory=lambda: defaultdict(deque))

    def id(self, line: str, title: str) -> str:
        return " > ".join([*self.outline.titles(indent_of(line)), title])


def _run(cursor: Cursor) -> _Run:
    if "node-test" not in cursor.memory:
        cursor.memory["node-test"] = _Run()
    run: _Run = cursor.memory["node-test"]
    return run


def _field(block: Sequence[str], name: str) -> list[str]:
    """The lines of one top-level value of a YAML block."""
    margin = " " * indent_of(block[0]) if block else ""
    for index, line in enumerate(block):
        if line.startswith(f"{margin}{name}: "):
            value = line.partition(": ")[2]
            if not value.startswith("|"):
                return [value[1:-1] if value[:1] in "'\"`" else value]
            return list(takewhile(lambda more: not more[: len(margin) + 1].strip(), block[index + 1 :]))
    return []


def _tap_failure(heading: str, block: Sequence[str]) -> FailureDetails:
    frames = [f"at {frame.strip()}" for frame in _field(block, "stack")]
    failure = failure_from(heading, [*_field(block, "error"), *frames])
    declared = _PLACE.fullmatch("".join(_field(block, "location")))
    if declared and not own_frame(frames).path:
        return failure._replace(
            spot=Spot(declared["path"], number(declared["line"]), number(declared["column"]))
        )
    return failure


def _take_deeper(cursor: Cursor) -> list[str]:
    margin = " " * (indent_of(cursor.line) + 2)
    return take(
        cursor, lambda line: not line.strip() or (line.startswith(margin) and not _SPEC.fullmatch(line))
    )


def _read_tap(cursor: Cursor) -> Found | None:
    if subtest := _SUBTEST.fullmatch(cursor.line):
        _run(cursor).outline.open(indent_of(cursor.line), subtest["title"])
        return []
    if "node-test" not in cursor.memory or not (found := _TAP.fullmatch(cursor.line)):
        return None
    test = _run(cursor).id(cursor.line, found["title"]).replace("\\#", "#")
    block = _take_deeper(cursor) if next(cursor.ahead(), "").strip() == "---" else []
    if found["skipped"] or found["outcome"] == "ok":
        return [Fact(Sign.SKIPPED_TEST if found["skipped"] else Sign.PASSED_TEST, test)]
    if _field(block, "failureType") == ["subtestsFailed"]:
        return []
    return [_tap_failure(f"not ok - {test}", block).of("node-test", test)]


def _read_spec(cursor: Cursor) -> Found | None:
    if not (found := _SPEC.fullmatch(cursor.line)):
        if suite := _SUITE.fullmatch(cursor.line):
            _run(cursor).outline.open(indent_of(cursor.line), suite["title"])
        return None
    tests_began(cursor, NODE_RESULT)
    run, title = _run(cursor), found["title"]
    test = run.id(cursor.line, title)
    if found["mark"] == "▶":
        return []
    if found["skipped"] or found["mark"] != "✖":
        return [
            Fact(
                Sign.PASSED_TEST if found["mark"] == "✔" and not found["skipped"] else Sign.SKIPPED_TEST, test
            )
        ]
    body = _take_deeper(cursor)
    if body and _ONLY_SUBTESTS.fullmatch(body[0]):
        return []
    if next(cursor.behind(), "").startswith(("test at ", "✖ failing tests:")):
        if not run.failed[title]:
            return []
        test = run.failed[title].popleft()
    elif run.last_failed.startswith(f"{test} > "):
        return []
    else:
        run.last_failed = test
        run.failed[title].append(test)
    return [failure_from(f"✖ {test}", body).of("node-test", test)]


def _read_edge(cursor: Cursor) -> Found | None:
    """A package manager's echo of the command, and the last line of the total."""
    if _COMMAND.fullmatch(cursor.line):
        tests_began(cursor, NODE_RESULT)
    if not _END.fullmatch(cursor.line):
        return None
    tests_ended(cursor)
    return [Fact(Sign.FINISHED, "node-test")]


_TOTAL = total_line("node-test", ("(?:#|ℹ) tests [0-9]",), r"[#ℹ] tests \d+$", continues=r"[#ℹ] [a-z]+ +\d+$")
_TOTAL_LINES = 8


def _read_total(cursor: Cursor) -> list[Fact | Total]:
    """Other producers of TAP print the same counts, but no duration."""
    is_own = any(map(_END.fullmatch, islice(cursor.ahead(), _TOTAL_LINES)))
    totals = (each for each in _TOTAL.read(cursor) if isinstance(each, Total))
    return [total if is_own else replace(total, tool="tap") for total in totals]


PARSERS = (
    Parser(triggers=("# Subtest: ", r"ok [0-9]+ - "), read=_read_tap, rank=Rank.NARROW),
    Parser(triggers=("▶ ", r"[0-9]\.[0-9]+ms\)"), read=_read_spec, rank=Rank.NARROW),
    Parser(triggers=(r" duration_ms [0-9]", "node --test"), read=_read_edge),
    Watcher(triggers=_TOTAL.triggers, read=_read_total),
)

TOOLS = (
    Tool(
        name="node-test",
        title="node --test",
        reads="TAP, spec and dot",
        cause=Cause.TEST,
        command=r"\b(?:node|tsx)\b[^\n]{0,200} --test\b",
        family=Family.JAVASCRIPT_TEST_RUNNERS,
    ),
)
