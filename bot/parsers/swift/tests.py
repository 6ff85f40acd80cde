"""XCTest and Swift Testing."""

from itertools import takewhile

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import failed_test
from bot.parsers.shapes import NUMBER, PATH, take
from bot.parsers.totals import total_line

# `-[Module.Class method]` on macOS, `Class.method` on Linux, `Class.method()` in a parallel run.
_NAME = r"(?P<name>-\[[^\]]+\]|\w+[./][\w./]+(?:\([\w:]*\))?)"
_ASSERTION = regex(rf"(?:<unknown>|(?P<path>{PATH})):(?P<line>{NUMBER}): error: {_NAME} : (?P<message>.*)")
_RESULT = regex(rf"Test [Cc]ase '{_NAME}' (?P<result>passed|failed|skipped)\b")
_RESULT_SIGNS = {"passed": Sign.PASSED_TEST, "skipped": Sign.SKIPPED_TEST}
_PRETTY_FAILURE = regex(r" {4}[✗✖] (?P<name>test\w*)(?:, (?P<message>.+)| on '.+| \(.+)?")
_PRETTY_SUITE = regex(r"(?:Test Suite '?)?(?P<suite>\w+)(?:'? started.*)?")
_CRASH = regex(
    rf"(?:{PATH}\.swift:{NUMBER}: (?:Fatal error|Precondition failed|Assertion failed)"
    r"|error: (?:Exited|Process '.+' exited) with unexpected signal)"
)

# The symbol at the start differs between systems and fonts.
_EVENT = r"\S{1,2} +Test (?P<name>\".*?\"|[^\s(]+\([\w:]*\)) "
_ISSUE = regex(
    rf"(?>{_EVENT}recorded an issue )(?:.*? )?at (?P<path>[^\s:]+):(?P<line>{NUMBER}):\d+: "
    r"(?P<message>.*)"
)
_ENDED = regex(rf"{_EVENT}(?:with \d+ test cases? )?(?P<result>passed|failed|skipped)\b")


def _test_id(printed: str) -> str:
    if printed.startswith("-["):
        return printed[2:-1].replace(" ", ".")
    return printed.removesuffix("()")


def _outcome(tool: str, test: str, result: str) -> Found:
    if result in _RESULT_SIGNS:
        return [Fact(_RESULT_SIGNS[result], test)]
    return [failed_test(tool, test)]


def _passes_on_retry(cursor: Cursor, printed: str) -> bool:
    """Under `-retry-tests-on-failure`, a test's further iterations follow at once."""
    results = filter(None, map(_RESULT.match, cursor.ahead()))
    own = takewhile(lambda result: result["name"] == printed, results)
    return any(result["result"] == "passed" for result in own)


def _read_assertion(cursor: Cursor) -> Found | None:
    if not (found := _ASSERTION.fullmatch(cursor.line)):
        return None
    if _passes_on_retry(cursor, found["name"]):
        return ()
    return [failed_test("xctest", _test_id(found["name"]), found["message"], found)]


def _read_result(cursor: Cursor) -> Found | None:
    if not (found := _RESULT.match(cursor.line)):
        return None
    if found["result"] == "failed" and _passes_on_retry(cursor, found["name"]):
        return ()
    return _outcome("xctest", _test_id(found["name"]), found["result"])


def _read_pretty_failure(cursor: Cursor) -> Found | None:
    if not (found := _PRETTY_FAILURE.fullmatch(cursor.line)):
        return None
    heading = next((line for line in cursor.behind() if not line.startswith(" ")), "")
    suite = _PRETTY_SUITE.fullmatch(heading)
    test = f"{suite['suite']}.{found['name']}" if suite else found["name"]
    return [failed_test("xctest", test, found["message"] or "")]


def _read_event(cursor: Cursor) -> Found | None:
    if issue := _ISSUE.fullmatch(cursor.line):
        take(cursor, lambda line: line.startswith(("↳", "±")))
        return [failed_test("swift-testing", issue["name"].strip('"'), issue["message"], issue)]
    if ended := _ENDED.match(cursor.line):
        return _outcome("swift-testing", ended["name"].strip('"'), ended["result"])
    return None


def _read_crash(cursor: Cursor) -> Found | None:
    if not _CRASH.match(cursor.line):
        return None
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.TEST)]


PARSERS = (
    Parser(triggers=(r": error: (?:-\[|\w+\.[\w.]+ : )",), read=_read_assertion, rank=Rank.NARROW),
    Parser(triggers=(r"Test [Cc]ase '[^\n]*' (?:passed|failed|skipped)",), read=_read_result),
    Parser(triggers=(r"\xe2\x9c[\x96\x97] test",), read=_read_pretty_failure),
    Parser(
        triggers=("recorded an issue ", r"[)\"s] (?:passed after|failed after|skipped[.:])"),
        read=_read_event,
        rank=Rank.NARROW,
    ),
    Parser(
        triggers=(r"\.swift:[0-9]+: [FPA]", "with unexpected signal"),
        read=_read_crash,
        rank=Rank.NARROW,
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r" tests' (?:passed|failed)",),
        pattern=r"^Test Suite '(?:All|Selected) tests' ",
        value="xctest",
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("Test run with ",),
        pattern=r"^\S{1,2} +Test run with \d+ tests? ",
        value="swift-testing",
    ),
    total_line(
        "xctest",
        (r" tests' (?:passed|failed)",),
        r"Test Suite '(?:All|Selected) tests' [pf]",
        continues=r"\s+Executed \d",
    ),
    total_line(
        "swift-testing",
        ("Test run with ",),
        r"\S{1,2} +Test run with (\d+ tests?) (?:(?>.*failed after ).* with (\d+ issues?))?",
    ),
)
