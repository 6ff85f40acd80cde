"""`bun test`. A test's id is its titles, joined by " > "."""

from itertools import takewhile

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Sign, regex
from bot.parsers.failure_reasons import explains
from bot.parsers.javascript.reports import failure_from
from bot.parsers.tool import Tool, files
from bot.parsers.totals import total_line

_NAME = r"(?P<value>.+?)(?: \[[\d.]+m?s\])?$"
_FAILED = regex(rf"\(fail\) {_NAME}")
_RESULT = regex(r"\((?:pass|fail|skip|todo)\) |\d+ tests? failed:")
_THROWN = regex(r"(?:error|\w*Error): ")
_TIMED_OUT = "  ^ "


def _read_failure(cursor: Cursor) -> Found | None:
    """The error comes before the test's name, but a time-out after it."""
    if not (found := _FAILED.match(cursor.line)):
        return None
    above = list(takewhile(lambda line: not _RESULT.match(line), cursor.behind()))[::-1]
    start = max((index for index, line in enumerate(above) if _THROWN.match(line)), default=len(above))
    below = next(cursor.ahead(), "")
    body = [below.removeprefix(_TIMED_OUT)] if below.startswith(_TIMED_OUT) else above[start:]
    return [failure_from(cursor.line, body).of("bun-test", found["value"])]


def _read_total(cursor: Cursor) -> Found | None:
    if not cursor.line.startswith("Ran "):
        return None
    return [Fact(Sign.FINISHED, "bun-test")]


PARSERS = (
    Parser(triggers=(r"\(fail\) ",), read=_read_failure),
    FactLine(sign=Sign.PASSED_TEST, triggers=(r"\(pass\) ",), pattern=rf"^\(pass\) {_NAME}"),
    FactLine(sign=Sign.SKIPPED_TEST, triggers=(r"\(skip\) ",), pattern=rf"^\(skip\) {_NAME}"),
    Parser(triggers=(" tests? across ",), read=_read_total),
    explains(Cause.TEST, (" Unhandled ",), "# Unhandled error between tests", continues=r"."),
    FactLine(sign=Sign.STOPPED, triggers=(" Unhandled ",), pattern="^# Unhandled error between tests"),
    total_line(
        "bun-test",
        (r"[0-9] pass[\r\n]",),
        r" +\d+ pass$",
        continues=r" +\d+ (?:skip|todo|fail|filtered out)$",
    ),
)

TOOLS = (
    Tool(
        name="bun-test",
        title="Bun",
        reads="failed tests",
        cause=Cause.TEST,
        command=r"\bbun test\b",
        settings=files("bunfig.toml [test]"),
    ),
)
