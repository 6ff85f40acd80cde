"""Playwright Test. Its closing lists tell failed tests from flaky ones, so details wait for them."""

import re

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, FileResult, Found, Parser, Rank, Sign, Watcher, regex
from bot.parsers.failed_tests import FailureDetails
from bot.parsers.javascript.reports import SCRIPT_FILE, failure_from
from bot.parsers.shapes import take
from bot.parsers.tool import Tool, files
from bot.parsers.totals import total_line

_TEST = rf"(?P<file>(?:\[[^\]]+\] › )?[^\s:›][^:›]*{SCRIPT_FILE}):\d+:\d+(?P<titles> › .+)"
_HEADING = regex(rf"  \d+\) {_TEST}")
_LISTED = regex(rf"    {_TEST}")
_RESULT = regex(rf"  (?P<mark>✓|ok|-) +\d+ {_TEST}")
_ANY_RESULT = regex(rf"  (?P<mark>✓|ok|-|✘|x) +\d+ {_TEST}")
_TIMING = regex(r"(?: \(retry #\d+\))?(?: \([\d.]+(?:ms|s|m|h)\))?$")
_COUNT = regex(
    r"(?:##\[notice\])?  \d+ (?P<outcome>failed|flaky|interrupted|did not run|passed(?= \())"
    r"(?: \([\d.]+[a-z]+\))?"
)
_DETAILS = "playwright.details"


def _id(found: re.Match[str]) -> str:
    """Without the test's line, which moves."""
    return found["file"].replace("\\", "/") + found["titles"].rstrip("─= ")


def _read_test(cursor: Cursor) -> Found | None:
    if result := _RESULT.fullmatch(cursor.line):
        sign = Sign.SKIPPED_TEST if result["mark"] == "-" else Sign.PASSED_TEST
        return [Fact(sign, _TIMING.sub("", _id(result)))]
    if not (heading := _HEADING.fullmatch(cursor.line)):
        return None
    body = take(cursor, lambda line: line.startswith("    ") or not line.strip())
    retry = next((index for index, line in enumerate(body) if line.startswith("    Retry #")), None)
    cursor.memory.setdefault(_DETAILS, {})[_id(heading)] = failure_from(f"  {_id(heading)}", body[:retry])
    return []


def _read_file(cursor: Cursor) -> list[FileResult]:
    if not (result := _ANY_RESULT.fullmatch(cursor.line)):
        return []
    path, mark = result["file"].rpartition(" › ")[2], "." if result["mark"] in ("✓", "ok") else "?"
    return [FileResult("playwright", path, mark, is_partial=True)]


def _failure_of(test: str, details: dict[str, FailureDetails]) -> FailureDetails:
    """A heading names the step that failed after the test's own titles."""
    in_step = (failure for heading, failure in details.items() if heading.startswith(f"{test} › "))
    return details.get(test) or next(in_step, FailureDetails())


def _read_count(cursor: Cursor) -> Found | None:
    if not (count := _COUNT.fullmatch(cursor.line)):
        return None
    if count["outcome"] == "passed":
        return [Fact(Sign.FINISHED, "playwright")]
    if _DETAILS not in cursor.memory:
        return None
    tests = [_id(found) for found in map(_LISTED.fullmatch, take(cursor, _LISTED.fullmatch)) if found]
    if count["outcome"] == "failed":
        failed = [_failure_of(test, cursor.memory[_DETAILS]).of("playwright", test) for test in tests]
        return [*failed, Fact(Sign.FINISHED, "playwright")]
    return [] if count["outcome"] == "flaky" else [Fact(Sign.STOPPED)]


PARSERS = (
    Parser(triggers=(r":[0-9]+ › ",), read=_read_test, rank=Rank.NARROW),
    Parser(triggers=(r"  [0-9]+ (?:failed|flaky|interrupted|did not run|passed)",), read=_read_count),
    Watcher(triggers=(r":[0-9]+ › ",), read=_read_file),
    total_line(
        "playwright",
        (r"  [0-9]+ (?:failed|flaky|skipped|passed)",),
        r"  (\d+ (?:failed$|flaky$|skipped$|passed(?= \()))",
        continues=r"  (\d+ [a-z]+)|    \S.* › ",
    ),
)

TOOLS = (
    Tool(
        name="playwright",
        title="Playwright",
        reads="list, line and dot",
        cause=Cause.TEST,
        command=r"\bplaywright test\b",
        settings=files("playwright.config.*"),
    ),
)
