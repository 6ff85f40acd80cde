"""Jest. A test's id is its file and its titles, joined as Jest joins the titles."""

import re
from dataclasses import dataclass, field

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, FileResult, Found, Parser, Rank, Sign, Watcher, regex
from bot.parsers.javascript.reports import SCRIPT_FILE, SuiteStack, failure_from
from bot.parsers.shapes import take
from bot.parsers.tool import Closes, Family, Suite, Tool, Works, files
from bot.parsers.totals import total_line

_FILE = regex(
    rf" ?(?P<outcome>PASS|FAIL) +(?P<file>\S[^.]*+(?:\.[^.]*+)*?{SCRIPT_FILE})"
    r"(?: \([\d.]+ ?m?s[^()]*\)| \(\d+ MB[^()]*\))?"
)
# The reporter for GitHub folds each file's failures instead.
_GROUP = regex(r"(?:##\[group\]|::group::)(?P<outcome>Errors) thrown in (?P<file>.+)")
_BULLET = regex(r"  ● (?P<title>\S.*)")
_RESULT = regex(r"(?:  )+(?P<mark>[✓√✕×]|○ skipped|✎ todo) (?P<title>.+?)(?: \(\d+ ?m?s\))?")
_CONSOLE = regex(r"  console\.(?:log|info|warn|error|debug)(?: \S+:\d+)?")
_TOTAL = regex(r"Test Suites: (?:\d+ \w+, )*(?P<partial>\d+ of )?\d+ total")
_NOT_TESTS = ("Cannot log after tests are done", "process.exit called with")


@dataclass
class _File:
    name: str
    failed: bool
    outline: SuiteStack = field(default_factory=SuiteStack)


def _take_block(cursor: Cursor) -> list[str]:
    return take(cursor, lambda line: line.startswith("    ") or not line.strip())


def _name(found: re.Match[str]) -> str:
    return " ".join(found["file"].replace("\\", "/").split()).removeprefix("./")


def _read_file_result(cursor: Cursor) -> list[FileResult]:
    """The file may follow its project's name."""
    found = _FILE.fullmatch(cursor.line)
    return (
        [FileResult("jest", _name(found).rpartition(" ")[2], "." if found["outcome"] == "PASS" else "?")]
        if found
        else []
    )


def _read_file(cursor: Cursor) -> Found | None:
    if not (found := _FILE.fullmatch(cursor.line) or _GROUP.fullmatch(cursor.line)):
        return None
    cursor.memory["jest"] = _File(_name(found), found["outcome"] != "PASS")
    return [Fact(Sign.RAN, "jest")]


def _read_failure(cursor: Cursor) -> Found | None:
    if not (found := _BULLET.fullmatch(cursor.line)):
        return None
    file, title = cursor.memory.get("jest"), found["title"].rstrip()
    is_test = title != "Console" and not title.startswith(_NOT_TESTS)
    if is_test and not file:
        return None
    body = _take_block(cursor)
    if not (is_test and file and file.failed):
        return []
    failure = failure_from(f"FAIL {file.name}\n{cursor.line}", body)
    if title == "Test suite failed to run":
        return [failure.of("jest", file.name), Fact(Sign.STOPPED)]
    return [failure.of("jest", f"{file.name} › {title}")]


def _read_result(cursor: Cursor) -> Found | None:
    file = cursor.memory.get("jest")
    if not file or not (found := _RESULT.fullmatch(cursor.line)):
        return None
    suites = file.outline.catch_up(cursor, lambda line: _RESULT.fullmatch(line) or _FILE.fullmatch(line))
    if found["mark"] in "✕×":
        return []
    sign = Sign.PASSED_TEST if found["mark"] in "✓√" else Sign.SKIPPED_TEST
    return [Fact(sign, " › ".join([file.name, *suites, found["title"]]))]


def _skip_console(cursor: Cursor) -> Found | None:
    if not _CONSOLE.fullmatch(cursor.line):
        return None
    _take_block(cursor)
    return []


def _read_total(cursor: Cursor) -> Found | None:
    if not (found := _TOTAL.fullmatch(cursor.line)):
        return None
    cursor.memory.pop("jest", None)
    # "3 of 9 total" is how a run that bailed out ends, and also one that skipped whole files.
    bailed = found["partial"] and "skipped" not in cursor.line
    return [Fact(Sign.STOPPED) if bailed else Fact(Sign.FINISHED, "jest")]


PARSERS = (
    Parser(triggers=(rf"FAIL [^\n]*{SCRIPT_FILE}", "Errors thrown in "), read=_read_file),
    Parser(triggers=(rf"PASS [^\n]*{SCRIPT_FILE}",), read=_read_file, evidence_only=True),
    Watcher(triggers=(rf"(?:PASS|FAIL) [^\n]*{SCRIPT_FILE}",), read=_read_file_result),
    Parser(triggers=("● ",), read=_read_failure, rank=Rank.NARROW),
    Parser(triggers=("✓|√|✕|×|○|✎",), read=_read_result, rank=Rank.NARROW),
    Parser(triggers=(r"  console\.",), read=_skip_console),
    Parser(triggers=("Test Suites: ",), read=_read_total),
    total_line("jest", ("Tests:   ",), r"Tests: +(?:\d+ \w+, )*\d+ total$"),
)

TOOLS = (
    Tool(
        name="jest",
        title="Jest",
        reads="default, verbose and github-actions",
        cause=Cause.TEST,
        command=r"\bjest\b",
        works=Works.BY_FILE,
        closes=Closes.ALWAYS,
        family=Family.JAVASCRIPT_TEST_RUNNERS,
        settings=files("jest.config.*", "package.json [jest]"),
        suite=Suite(select="testPathIgnorePatterns|--testNamePattern", hides_skips=True),
    ),
)
