"""`dotnet test`, through VSTest or Microsoft.Testing.Platform, whatever the test framework."""

from itertools import takewhile

from bot.model.scan import Cause, Diagnostic
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Sign, regex
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.shapes import NUMBER, PATH, is_indented, number
from bot.parsers.tool import Suite, Tool, files
from bot.parsers.totals import total_line

_TOOL = "dotnet-test"
# VSTest: `Failed Name [12 ms]`. The platform: `failed Name (1s 12ms)`.
_DURATION = r"(?:\[(?:< )?\d+ ?(?:ms|s|m|h)(?: \d+ ?(?:ms|s|m))?\]|\((?:\d+[dhms] ){0,4}\d+ms\))"
_RESULT = regex(
    rf"\s*(?P<status>[Ff]ailed|[Pp]assed|[Ss]kipped) (?:\(canceled\) )?(?P<test>\S.*) {_DURATION}$"
)
_UNTIMED = regex(r"\s*Failed +(?P<test>\S.*)")
_XUNIT = regex(r"\s*\[xUnit\.net [\d:.]+\] +(?P<test>\S.*) \[FAIL\]$")
_END = regex(
    r"\s*(?:(?:Failed|Passed|Skipped)[ !]|(?:failed|passed|skipped) |Test [Rr]un |Results File|\[xUnit)"
)
_FRAME = regex(rf"\s*at [^)]*\)\S* in (?P<path>{PATH}):(?:line )?(?P<line>{NUMBER})$")
_HEADINGS = ("Error Message:", "Stack Trace:", "Standard Output Messages:", "Standard Error Messages:")
_TOTAL = regex(
    r"\s*(?:(?:Passed|Failed)! +- Failed:|Test Run (?:Successful|Failed)\.|Test run summary: [PF])"
)
_ABORTED = regex(r"\s*(?:The active test run was aborted|Test Run Aborted|Test run summary: Aborted)")


def _report(cursor: Cursor) -> list[str]:
    """The lines under a failed test. Only VSTest's headings let them go on without indentation."""
    headed = next(cursor.ahead(), "").strip() == _HEADINGS[0]
    lines = list(
        takewhile(lambda line: (headed or is_indented(line)) and not _END.match(line), cursor.ahead())
    )
    frames = [index for index, line in enumerate(lines) if line.lstrip().startswith("at ")]
    if headed:
        # Nothing marks the report's end, and a build's messages may follow it.
        return lines[: frames[-1] + 1] if frames else list(takewhile(is_indented, lines))
    return lines


def _failure(cursor: Cursor, test: str) -> Diagnostic:
    report = _report(cursor)
    cursor.consume(len(report))
    said = (line.strip() for line in report if line.strip() != _HEADINGS[0])
    message = list(
        takewhile(lambda line: line not in _HEADINGS and not line.startswith(("at ", "from ")), said)
    )
    frames = [frame for frame in map(_FRAME.match, report) if frame and not frame["path"].startswith("/_/")]
    method = test.partition("(")[0].rpartition(".")[2].strip()
    place = next((frame for frame in frames if method in frame.string), frames[0] if frames else None)
    spot = Spot(place["path"], number(place["line"])) if place else Spot()
    return FailureDetails(" ".join(" ".join(message[:4]).split()), spot).of(_TOOL, test)


def read_result(cursor: Cursor) -> Found | None:
    if not (match := _RESULT.match(cursor.line)):
        return None
    status = match["status"].lower()
    if status == "failed":
        return [_failure(cursor, match["test"].rstrip())]
    return [Fact(Sign.PASSED_TEST if status == "passed" else Sign.SKIPPED_TEST, match["test"].rstrip())]


def read_untimed_failure(cursor: Cursor) -> Found | None:
    """A test that never started has no duration, so it is known by the heading under it."""
    if cursor.line.strip() != _HEADINGS[0] or not (match := _UNTIMED.match(next(cursor.behind(), ""))):
        return None
    message = next(cursor.ahead(), "").strip()
    return [FailureDetails(message, lines=[match.string, cursor.line, message]).of(_TOOL, match["test"])]


def read_xunit_failure(cursor: Cursor) -> Found | None:
    if not (match := _XUNIT.match(cursor.line)):
        return None
    return [FailureDetails().of(_TOOL, match["test"])]


def read_end(cursor: Cursor) -> Found | None:
    if _ABORTED.match(cursor.line):
        return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.TEST)]
    return [Fact(Sign.FINISHED, _TOOL)] if _TOTAL.match(cursor.line) else None


PARSERS = (
    Parser(
        triggers=(r"[0-9] ms\]", r"[0-9] s\]", r"[0-9] m\]", r"(?:failed|passed|skipped) [^\n]*ms\)"),
        read=read_result,
    ),
    Parser(triggers=("Error Message:",), read=read_untimed_failure),
    Parser(triggers=(r" \[FAIL\]",), read=read_xunit_failure),
    Parser(
        triggers=("- Failed: ", "Test Run [SFA]", "Test run summary", "test run was aborted"), read=read_end
    ),
    FactLine(
        sign=Sign.SKIPPED_TEST, triggers=("  Skipped [A-Z]",), pattern=r"^  Skipped (?P<value>[\w.+]+)$"
    ),
    total_line(_TOOL, ("- Failed: ",), r"\s*(?:Passed|Failed)! +- (Failed:.*?Total: +\d+)"),
    total_line(
        _TOOL,
        ("Total tests: ", "Test run summary"),
        r"Total tests: \d+$|Test run summary: ",
        continues=r"(?i) +(?:total|passed|succeeded|failed|skipped): \d+$",
    ),
)

TOOLS = (
    Tool(
        name=_TOOL,
        title="dotnet test",
        reads="xUnit, NUnit and MSTest, through VSTest or Microsoft.Testing.Platform",
        cause=Cause.TEST,
        command=r"\bdotnet (?:vs)?test\b|\bvstest\.console\b",
        settings=files("*.runsettings"),
        suite=Suite(skip=r"\[Ignore\b"),
    ),
)
