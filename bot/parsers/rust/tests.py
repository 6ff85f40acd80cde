"""`cargo test` and nextest.

Cargo names each test program on standard error, and so not reliably in order with its tests. So the
programs are paired with their tests by counting. A test's program is its package, and no part of its id.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.shapes import PLACE, number, take
from bot.parsers.tool import Closes, Suite, Tool, files
from bot.parsers.totals import total_line
from bot.parsers.under_test import RUNNING, tests_began, tests_ended

# A doctest's name holds its line, which would make it another test after any edit above it.
_NAME = r"(?P<value>\S[^ ]*+(?: ++[^ ]++)*?)(?: \(line \d+\))?(?: - (?:should panic|compile fail|compile))?"
_FAILED = regex(rf"(?:test {_NAME} \.\.\.|(?P<terse>\S+) ---) FAILED")
_CAPTURED = regex(rf"---- {_NAME} stdout ----$")
_LISTED = regex(rf"    {_NAME}$")
_PANIC = regex(rf"thread '(?P<thread>[^']*)' (?:\(\d+\) )?panicked at (?:'(?P<message>.*)', )?+{PLACE}:?$")
_OTHER_FAILURE = regex(
    r"\s*(?:Error: |error(?:\[E\d+\])?: |note: (?=test did not|panic did not))(?P<message>.+)"
)
_PLACE = regex(PLACE)
_START = regex(r"running \d+ tests?")
_RESULT = regex(r"^test result: (?P<passed>ok)?|^running \d+ tests?$|^error: test failed")
_OVERFLOW = regex(r"thread '(?P<thread>[^']+)' (?:\(\d+\) )?has overflowed its stack")

_STATUS = regex(
    r"\s*(?P<retried>TRY \d+ )?(?P<status>[A-Z][A-Z+ -]{2,14}?)(?: \d+/\d+)? \[[ >\d.]+s?\] "
    r"(?:\([ \d/─]+\) )?(?P<test>\S.*)"
)
_FAILURES = ("FAIL", "SIG", "ABORT", "TIMEOUT", "TMT", "XFAIL", "LEAK-FAIL", "LKFAIL")
_SUMMARY = regex(r"\s*Summary \[[ \d.]+s\] \d+(?P<planned>/\d+)? tests? run")
_ENDS_OUTPUT = regex(r"\s*(?:Summary \[|Cancell?ing due to)|error: test run failed")
_PROGRAM = regex(r" ++(?:Running (?:.* \()?\S*[\\/]deps[\\/](?P<name>\w+)-[0-9a-f]{16}|Doc-tests )")
_PROGRAMS = "cargo-test.programs"
_AHEAD = "cargo-test.named_ahead"
_CURRENT = "cargo-test.program"
_LATE_LINES = 100
_PANICS = "cargo-test.panics"
_SECTION = "cargo-test.section"
_IN_NEXTEST = "nextest.running"
_ATTEMPTS = "nextest.attempts"


def _failure(tool: str, test: str, heading: str, output: Sequence[str]) -> Diagnostic:
    """A failed test, explained by the panic or the error in its output."""
    message, place, start = "", None, 0
    panics = ((index, match) for index, line in enumerate(output) if (match := _PANIC.match(line.lstrip())))
    others = ((index, match) for index, line in enumerate(output) if (match := _OTHER_FAILURE.match(line)))
    if panic := next(panics, None):
        start, place = panic
        message = place["message"] or "".join(output[start + 1 : start + 2])
    elif other := next(others, None):
        start, message = other[0], other[1]["message"]
        said, _, last = message.rpartition(" at ")
        if said and (place := _PLACE.fullmatch(last)):
            message = said
    shown = takewhile(lambda line: "stack backtrace:" not in line, output[start:])
    spot = Spot(place["path"], number(place["line"]), number(place["column"])) if place else Spot()
    lines = [heading, *islice(filter(str.strip, shown), 2 * EXCERPT_LINES)]
    return FailureDetails(message, spot, lines).of(tool, test)


def _uncaptured(cursor: Cursor, test: str, heading: str) -> Diagnostic:
    return _in_program(
        cursor, _failure("cargo-test", test, heading, cursor.memory.get(_PANICS, {}).pop(test, ()))
    )


def _in_program(cursor: Cursor, failure: Diagnostic) -> Diagnostic:
    return replace(failure, package=cursor.memory.get(_CURRENT, ""))


def read_program(cursor: Cursor) -> Found | None:
    if program := _PROGRAM.match(cursor.line):
        if cursor.memory.get(_AHEAD):
            cursor.memory[_AHEAD] -= 1
        else:
            cursor.memory.setdefault(_PROGRAMS, deque()).append(program["name"] or "")
    return None


def _next_program(cursor: Cursor) -> str:
    if named := cursor.memory.get(_PROGRAMS):
        return str(named.popleft())
    owed = cursor.memory.get(_AHEAD, 0)
    later = filter(None, map(_PROGRAM.match, islice(cursor.ahead(), _LATE_LINES)))
    if not (program := next(islice(later, owed, None), None)):
        return ""
    cursor.memory[_AHEAD] = owed + 1
    return program["name"] or ""


def read_start(cursor: Cursor) -> Found | None:
    if not _START.fullmatch(cursor.line):
        return None
    tests_began(cursor, _RESULT)
    cursor.memory[_CURRENT] = _next_program(cursor)
    return []


def read_overflow(cursor: Cursor) -> Found | None:
    """The program aborts, so only the thread's name tells which test it was."""
    found = _OVERFLOW.fullmatch(cursor.line)
    if not found or found["thread"] == "main" or RUNNING not in cursor.memory:
        return None
    return [
        _in_program(cursor, FailureDetails("stack overflow").of("cargo-test", found["thread"])),
        Fact(Sign.STOPPED),
    ]


def read_panic(cursor: Cursor) -> Found | None:
    """With `--nocapture` a panic is printed as it happens, by a thread that has its test's name."""
    if not (panic := _PANIC.match(cursor.line, max(0, cursor.line.find("thread '")))):
        return None
    said = takewhile(
        lambda line: line and not line.startswith("test "), islice(cursor.ahead(), EXCERPT_LINES)
    )
    lines = [panic[0], *said]
    if panic["thread"] == "main":
        return [Fact(Sign.EXPLAINS, Cause.OTHER, "\n".join(lines))]
    cursor.memory.setdefault(_PANICS, {})[panic["thread"]] = lines
    return []


def read_libtest(cursor: Cursor) -> Found | None:
    """A failure is named as it happens, above its captured output, and in the closing list."""
    line = cursor.line
    if cursor.memory.get(_IN_NEXTEST):
        return None
    if "FAILED" in line and (failed := _FAILED.match(line)):
        return [_uncaptured(cursor, failed["value"] or failed["terse"], line)]
    if captured := _CAPTURED.match(line):
        output = take(
            cursor, lambda line: line not in ("failures:", "successes:") and not _CAPTURED.match(line)
        )
        # `--show-output` prints the same heading for the tests that passed.
        if cursor.memory.get(_SECTION) == "successes:":
            return []
        return [_in_program(cursor, _failure("cargo-test", captured["value"], line, output))]
    if line in ("failures:", "successes:"):
        cursor.memory[_SECTION] = line
        return None
    if not line.startswith("test result: "):
        return None
    tests_ended(cursor)
    # With `--nocapture`, a test's output comes between its name and its result, so only the list has both.
    listed = takewhile(bool, islice(cursor.behind(), 1, None)) if "FAILED" in line else ()
    names = [match for match in map(_LISTED.match, listed) if match]
    failures = [_uncaptured(cursor, match["value"], match.string.strip()) for match in names]
    return [*failures, Fact(Sign.FINISHED, "cargo-test")]


def read_nextest(cursor: Cursor) -> Found | None:
    if summary := _SUMMARY.match(cursor.line):
        cursor.memory[_IN_NEXTEST] = False
        return [Fact(Sign.STOPPED) if summary["planned"] else Fact(Sign.FINISHED, "nextest")]
    match = _STATUS.match(cursor.line)
    if not match or not match["status"].startswith(_FAILURES) or match["status"].endswith("PASS"):
        return None
    test = " ".join(match["test"].split())
    attempts = cursor.memory.setdefault(_ATTEMPTS, {})
    # The summary lists the failures again: those that outlasted their retries, and no others.
    if cursor.memory.get(_IN_NEXTEST) is False:
        if test in attempts:
            return [attempts.pop(test)]
    else:
        cursor.memory[_IN_NEXTEST] = True
    output = take(cursor, lambda line: not (_STATUS.match(line) or _ENDS_OUTPUT.match(line)))
    failure = _failure("nextest", test, cursor.line.strip(), output)
    if match["retried"] and cursor.memory[_IN_NEXTEST]:
        attempts[test] = failure
        return []
    return [failure]


def read_nextest_start(cursor: Cursor) -> Found | None:
    if not cursor.line.lstrip().startswith("Starting "):
        return None
    cursor.memory[_IN_NEXTEST] = True
    return [Fact(Sign.RAN, "nextest")]


_NEXTEST_RESULT = r" \[[ \d.]+s?\] (?:\([ \d/─]+\) )?(?P<value>\S.*)"
PARSERS = (
    Parser(
        triggers=(
            r"(?:\.\.\.|---) FAILED",
            " stdout ----",
            "failures:",
            "successes:",
            "test result: ",
        ),
        read=read_libtest,
    ),
    Parser(triggers=(r"(?:\n|[^ ] )running [0-9]+ test",), read=read_start),
    Parser(
        triggers=(r"  Running (?:[^\n]* \()?[^ \n]*deps[\\/]", "  Doc-tests "),
        read=read_program,
        rank=Rank.NARROW,
    ),
    Parser(triggers=("has overflowed its stack",), read=read_overflow),
    Parser(triggers=(" panicked at ",), read=read_panic),
    FactLine(sign=Sign.PASSED_TEST, triggers=(r"\.\.\. ok",), pattern=rf"^test {_NAME} \.\.\. ok"),
    FactLine(
        sign=Sign.SKIPPED_TEST,
        triggers=(r"\.\.\. ignored",),
        pattern=rf"^test {_NAME} \.\.\. ignored",
    ),
    Parser(triggers=(" tests? across ",), read=read_nextest_start),
    Parser(
        triggers=(r"(?:FAIL|LEAK|SIG[A-Z]+|ABORT|TIMEOUT|TMT|Summary) \[ *[0-9]",),
        read=read_nextest,
        rank=Rank.NARROW,
    ),
    FactLine(
        sign=Sign.PASSED_TEST,
        triggers=(r"PASS \[ *[0-9]",),
        pattern=rf"^\s*(?:TRY \d+ )?PASS{_NEXTEST_RESULT}",
    ),
    FactLine(sign=Sign.SKIPPED_TEST, triggers=(r"SKIP \[  ",), pattern=rf"^\s*SKIP{_NEXTEST_RESULT}"),
    total_line("cargo-test", ("test result: ",), r"test result: \w+\. \d+ passed", each_program=True),
    total_line("nextest", (r"Summary \[ *[0-9]",), r"\s*Summary \[[ \d.]+s\] [\d/]+ tests? run: (.*)"),
)

TOOLS = (
    Tool(
        name="cargo-test",
        title="cargo test",
        reads="Unit, integration and documentation tests",
        cause=Cause.TEST,
        command=r"\b(?:cargo|cross) (?:\+\S+ )?(?:hack |miri )?test\b",
        closes=Closes.EACH_PROGRAM,
        suite=Suite(skip=r"\[ignore\b"),
    ),
    Tool(
        name="nextest",
        title="nextest",
        reads="Results, with retries",
        cause=Cause.TEST,
        command=r"\bnextest run\b",
        settings=files("nextest.toml"),
    ),
)
