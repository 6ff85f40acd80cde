"""The test frameworks of C++: GoogleTest, Catch2, doctest and Boost.Test."""

import re
from collections.abc import Callable, Iterable
from itertools import dropwhile, islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.shapes import NUMBER, PATH, number
from bot.parsers.tool import Closes, Flags, Suite, Tool
from bot.parsers.totals import total_line
from bot.parsers.under_test import tests_began, tests_ended

# With MSVC, every framework prints `path(line)`.
_PLACE = rf"(?P<path>{PATH})[:(](?P<line>{NUMBER})\)?"

_GTEST_NAME = r"(?P<value>[^\s.,]+\.[^\s,]+)"
_GTEST_STATUS = regex(
    rf"\[(?P<status> RUN      |       OK |  FAILED  |  SKIPPED |-{{10}})\] (?:{_GTEST_NAME})?"
)
_GTEST_FAILURE = regex(rf"\s*(?:{_PLACE}|unknown file): (?:Failure$|(?<!\d: )error: (?P<message>.*))")
_GTEST_RESULT = regex(r"\[(?:(?P<passed>       OK )|  FAILED  | RUN      |={10})\] ")
_GTEST_FAILURES = "googletest.failures"
# The key of `Cursor.memory` for the names that CTest gives GoogleTest's tests.
CTEST_NAMES = "googletest.ctest_names"
# As a shell or Make reports a program's death.
_SIGNALS = "Segmentation fault|Aborted|Abort trap|Illegal instruction|Bus error|Floating point exception"
_DEATH = regex(rf"(?:^|line \d+: +\d+ |\] )(?P<signal>{_SIGNALS})(?:: \d+)?(?: |$)")

_CATCH_FAILURE = regex(rf"\s*{_PLACE}: FAILED:")
_CATCH_RULE = regex(r"\s*-{60,}$")
_CATCH_TOTAL = regex(r"\s*test cases: +\d")
_CATCH_REAL_FAILURES = regex(r"\b[1-9]\d* failed(?! as expected)")
_CATCH_CASE = "catch2.case"

_DOCTEST_FAILURE = regex(rf"\s*{_PLACE}: (?:FATAL )?ERROR: (?P<message>.+)")
_DOCTEST_CASE = regex(r"\s*TEST CASE: +(?P<test>.+)")
_BOOST_FAILURE = regex(rf'\s*{_PLACE}: (?:fatal )?error: in "(?P<test>[^"]+)": (?P<message>.+)')


def _details(cursor: Cursor, ends: Callable[[str], object] = lambda line: False) -> list[str]:
    """Consume the paragraph under a failed assertion."""
    lines = islice(cursor.ahead(), EXCERPT_LINES)
    details = list(takewhile(lambda line: line.strip() and not ends(line), lines))
    cursor.consume(len(details))
    return details


def _one_line(lines: Iterable[str]) -> str:
    return " ".join(" ".join(lines).split())


def _spot(match: re.Match[str]) -> Spot:
    line = number(match["line"])
    return Spot(match["path"], line) if line else Spot()


def read_gtest_failure(cursor: Cursor) -> Found | None:
    """Keep a test's first failed assertion for the line that gives its result."""
    if not (match := _GTEST_FAILURE.match(cursor.line)):
        return None
    status = next(filter(None, map(_GTEST_STATUS.search, cursor.behind())), None)
    running = status["value"] if status and "RUN" in status["status"] else None
    # The form with "error:" is also a compiler's, so it counts only inside a test.
    if match["message"] is not None and not running:
        return None
    details = _details(cursor, lambda line: _GTEST_STATUS.search(line) or _GTEST_FAILURE.match(line))
    message = _one_line([match["message"] or "", *details[:5]])
    failure = FailureDetails(message, _spot(match), [cursor.line, *details])
    cursor.memory.setdefault(_GTEST_FAILURES, {}).setdefault(running, failure)
    return []


def read_gtest_result(cursor: Cursor) -> Found | None:
    match = _GTEST_STATUS.search(cursor.line)
    if not (match and match["value"] and "FAILED" in match["status"]):
        return None
    test = match["value"]
    failures = cursor.memory.get(_GTEST_FAILURES, {})
    # A test that printed much before it failed was out of sight of its assertion, which is under None.
    failure = failures.pop(test, None) or failures.pop(None, FailureDetails())
    return [failure.of("googletest", cursor.memory.get(CTEST_NAMES, {}).get(test, test))]


def read_gtest_death(cursor: Cursor) -> Found | None:
    """The test that was running has no result, unless what died was a child of it."""
    if not (death := _DEATH.search(cursor.line)):
        return None
    said: list[str] = []
    for line in cursor.behind():
        if status := _GTEST_STATUS.search(line):
            test = status["value"] if "RUN" in status["status"] else None
            if not test or any(f"] {test}" in later for later in cursor.ahead()):
                return None
            lines = [line, *reversed(said[: EXCERPT_LINES - 2]), cursor.line]
            return [FailureDetails(death["signal"], lines=lines).of("googletest", test), Fact(Sign.STOPPED)]
        said.append(line)
    return None


def _catch_case(preceding: Iterable[str]) -> str | None:
    """The name between two rules. Sections are indented under it, and a long name wraps."""
    above = islice(dropwhile(lambda line: not _CATCH_RULE.match(line), preceding), 1, None)
    heading = list(takewhile(lambda line: not _CATCH_RULE.match(line), above))
    return _one_line(takewhile(lambda line: not line.startswith("  "), reversed(heading))) or None


def read_catch_failure(cursor: Cursor) -> Found | None:
    if not (match := _CATCH_FAILURE.match(cursor.line)):
        return None
    if not (case := _catch_case(cursor.behind()) or cursor.memory.get(_CATCH_CASE)):
        return None
    cursor.memory[_CATCH_CASE] = case
    # An expected failure is printed like any other, and only the total tells.
    total = next(filter(_CATCH_TOTAL.match, cursor.ahead()), None)
    details = _details(cursor)
    if total and not _CATCH_REAL_FAILURES.search(total):
        return []
    return [FailureDetails(_one_line(details[:5]), _spot(match), [cursor.line, *details]).of("catch2", case)]


def read_doctest_failure(cursor: Cursor) -> Found | None:
    if not (match := _DOCTEST_FAILURE.match(cursor.line)):
        return None
    if not (case := next(filter(None, map(_DOCTEST_CASE.match, cursor.behind())), None)):
        return None
    _details(cursor, _DOCTEST_FAILURE.match)
    return [FailureDetails(match["message"], _spot(match)).of("doctest-cpp", case["test"].rstrip())]


def read_boost_failure(cursor: Cursor) -> Found | None:
    if not (match := _BOOST_FAILURE.match(cursor.line)):
        return None
    return [FailureDetails(match["message"], _spot(match)).of("boost-test", match["test"])]


def read_gtest_banner(cursor: Cursor) -> Found | None:
    if "[==========]" not in cursor.line:
        return None
    if "] Running " in cursor.line:
        tests_began(cursor, _GTEST_RESULT)
        return []
    tests_ended(cursor)
    return [Fact(Sign.FINISHED, "googletest")]


PARSERS = (
    Parser(triggers=('error: in "',), read=read_boost_failure, rank=Rank.NARROW),
    Parser(
        triggers=("[0-9e]: Failure", r"(?:\)|unknown file): error: "),
        read=read_gtest_failure,
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"\[  FAILED  \]",), read=read_gtest_result, rank=Rank.NARROW),
    Parser(triggers=tuple(_SIGNALS.split("|")), read=read_gtest_death),
    Parser(triggers=(r" ran\. \(", r"=\] Running "), read=read_gtest_banner),
    FactLine(sign=Sign.PASSED_TEST, triggers=(r"\[       OK \]",), pattern=rf"\[       OK \] {_GTEST_NAME}"),
    FactLine(sign=Sign.SKIPPED_TEST, triggers=(r"\[  SKIPPED \]",), pattern=rf"\[  SKIPPED \] {_GTEST_NAME}"),
    Parser(triggers=("FAILED:",), read=read_catch_failure),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("test cases: ", " assertions? in [0-9]"),
        pattern=r"^\s*(?:test cases: +\d|All tests passed \()",
        value="catch2",
    ),
    Parser(triggers=(r"[0-9)]: (?:FATAL )?ERROR: ",), read=read_doctest_failure),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("test cases: ",),
        pattern=r"\[doctest\] test cases: ",
        value="doctest-cpp",
    ),
    total_line(
        "googletest",
        (r" ran\. \(",),
        r"(?:\d+: )?\[=+\] \d+ tests? from ",
        continues=r"(?:\d+: )?(?:(\[  [A-Z]+ +\] \d+ tests?\b)|\[  [A-Z])",
        each_program=True,
    ),
    total_line(
        "catch2",
        ("test cases: ", " assertions? in [0-9]"),
        r"\s*(?:(test cases: +\d.*)|All tests passed \(.* in (\d+ test))",
    ),
    total_line("doctest-cpp", ("test cases: ",), r"\[doctest\] test cases: "),
)

# Tests are programs with names of their own, so no command shows which framework ran.
TOOLS = (
    Tool(
        name="googletest",
        title="GoogleTest",
        reads="Results",
        cause=Cause.TEST,
        command="--gtest_",
        closes=Closes.EACH_PROGRAM,
        flags=Flags(stop="gtest_fail_fast"),
        suite=Suite(skip="DISABLED_|GTEST_SKIP"),
    ),
    Tool(
        name="catch2",
        title="Catch2",
        reads="The console reporter",
        cause=Cause.TEST,
        closes=Closes.EACH_PROGRAM,
    ),
    Tool(
        name="doctest-cpp",
        title="doctest (C++)",
        reads="The console reporter",
        cause=Cause.TEST,
        closes=Closes.EACH_PROGRAM,
    ),
    Tool(
        name="boost-test",
        title="Boost.Test",
        reads="Failed checks",
        cause=Cause.TEST,
        closes=Closes.EACH_PROGRAM,
    ),
)
