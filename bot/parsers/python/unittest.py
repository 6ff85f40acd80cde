"""unittest, and the runners built on it: Django's and CPython's own."""

import re

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.failed_tests import FailureDetails
from bot.parsers.python.places import TESTING, innermost_own, last_traceback
from bot.parsers.shapes import is_indented, take
from bot.parsers.tool import Closes, Flags, Suite, Tool
from bot.parsers.totals import total_line

_TEST = r"(?P<name>[\w.]+) \((?P<owner>[\w.<>]+)\)"
_RULE = "=" * 70
_HEADING = regex(rf"(?P<outcome>FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: (?:{_TEST}.*|(?P<title>.+))")
_NAMED = regex(_TEST)
_OUTCOME = regex(r" \.\.\. (?P<outcome>ok$|skipped )")
_TOTAL = regex(r"Ran \d+ tests? in [\d.]+s")
_FAILED = "unittest.failed"


def _id(found: re.Match[str]) -> str:
    """Python 3.11 began to repeat the method's name after its class."""
    name, owner = found["name"], found["owner"]
    return owner if f".{owner}".endswith(f".{name}") else f"{owner}.{name}"


def _read_failure(cursor: Cursor) -> Found | None:
    found = _HEADING.fullmatch(cursor.line)
    if not found:
        return None
    # The tests' own output comes on another stream, and may part a heading from the rule above it.
    is_underlined = found["name"] and next(cursor.ahead(), "") == "-" * len(_RULE)
    if not is_underlined and next(cursor.behind(), "") != _RULE:
        return None
    cursor.memory[TESTING] = True
    lines = take(cursor, lambda line: line != _RULE and not _TOTAL.fullmatch(line))
    lines = [line for line in lines if line.strip("-")]
    if traceback := last_traceback(lines):
        shown = [*traceback.frames[-EXCERPT_LINES // 2 :], *traceback.said]
        failure = FailureDetails(traceback.exception, innermost_own(traceback.frames), [cursor.line, *shown])
    else:
        said = next((line for line in lines if "Error" in line), found["outcome"].lower())
        failure = FailureDetails(said, lines=[cursor.line, *lines])
    test = found["title"] or _id(found)
    cursor.memory.setdefault(_FAILED, []).append(test)
    # A failed import or fixture stands for tests that never ran.
    blocked = "._FailedTest" in test or found["name"] in ("setUpClass", "setUpModule")
    return [failure.of("unittest", test), *([Fact(Sign.STOPPED)] if blocked else [])]


def _read_outcome(cursor: Cursor) -> Found | None:
    if not (outcome := _OUTCOME.search(cursor.line)):
        return None
    # A docstring's first line goes between the test's name and its outcome.
    found = _NAMED.match(cursor.line) or _NAMED.fullmatch(next(cursor.behind(), ""))
    if not found:
        return None
    cursor.memory[TESTING] = True
    return [Fact(Sign.PASSED_TEST if outcome["outcome"] == "ok" else Sign.SKIPPED_TEST, _id(found))]


def _read_total(cursor: Cursor) -> Found | None:
    if not _TOTAL.fullmatch(cursor.line):
        return None
    return [Fact(Sign.RAN if cursor.line.startswith("Ran 0 ") else Sign.FINISHED, "unittest")]


_PASSED_AGAIN = regex(r"(?:== )?(?:Tests r|R)esult: FAILURE then SUCCESS(?: ==)?")
_FAILED_FILES = regex(r"\d+ tests? (?:failed|altered the execution environment)(?: again| \(env changed\))?:")


def _read_regrtest(cursor: Cursor) -> Found | None:
    if _PASSED_AGAIN.fullmatch(cursor.line):
        return [Fact(Sign.RECOVERED, test) for test in cursor.memory.pop(_FAILED, ())]
    if not _FAILED_FILES.fullmatch(cursor.line):
        return None
    return [Fact(Sign.EXPLAINS, Cause.TEST, "\n".join([cursor.line, *take(cursor, is_indented)]))]


PARSERS = (
    Parser(
        triggers=(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): ", r"(?:FAIL|ERROR) \[[0-9]"),
        read=_read_failure,
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"[).] \.\.\. (?:ok|skipped)",), read=_read_outcome),
    Parser(triggers=(r"Ran [0-9]+ tests? in",), read=_read_total),
    Parser(triggers=(r"[0-9] tests? (?:failed|altered)", "FAILURE then SUCCESS"), read=_read_regrtest),
    total_line(
        "unittest",
        (r"Ran [0-9]+ tests? in",),
        r"Ran \d+ tests? in [\d.]+s$",
        continues=r"$|(?:OK|FAILED)(?: \(|$)",
    ),
)

TOOLS = (
    Tool(
        name="unittest",
        title="unittest",
        reads="failures, errors and subtests, from Django's and CPython's runners too",
        cause=Cause.TEST,
        command=r"-m unittest\b|\bmanage\.py test\b|\bruntests\.py\b",
        closes=Closes.ALWAYS,
        flags=Flags(stop=r"\bunittest\b[^\n;&|]{0,200} -v?fv?\b"),
        suite=Suite(skip=r"[.@](?:skip(?:If|Unless|Test)|expectedFailure)\b", unloaded=r"\b_FailedTest\b"),
    ),
)
