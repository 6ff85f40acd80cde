"""Jasmine, and Karma, which most often runs it. A test's id is all its titles, with spaces."""

from itertools import takewhile

from bot.model.scan import Cause
from bot.parsers.base import Cursor, FactLine, Found, Parser, Sign, regex
from bot.parsers.javascript.reports import failure_from
from bot.parsers.shapes import is_indented, take
from bot.parsers.tool import Tool, files
from bot.parsers.totals import total_line

_BROWSER = r"[A-Z][A-Za-z ]{1,30} \d[\d.]* \([^()]{1,60}\)"
_KARMA_FAILURE = regex(rf"{_BROWSER} (?P<test>\S.*) FAILED")
_HEADING = regex(r"\d+\) (?P<test>\S.*)")
_LABELS = ("  Message:", "  Stack:")


def _read_karma(cursor: Cursor) -> Found | None:
    if not (found := _KARMA_FAILURE.fullmatch(cursor.line)):
        return None
    body = [line.replace("\t", "  ") for line in take(cursor, is_indented)]
    return [failure_from(cursor.line, body).of("karma", found["test"])]


def _read_jasmine(cursor: Cursor) -> Found | None:
    if cursor.line != _LABELS[0] or not (heading := _HEADING.fullmatch(next(cursor.behind(), ""))):
        return None
    body = list(takewhile(is_indented, cursor.ahead()))
    if _LABELS[1] not in body:
        return None
    cursor.consume(len(body))
    said = [line for line in body if line not in _LABELS]
    return [failure_from(heading[0], said).of("jasmine", heading["test"])]


PARSERS = (
    Parser(triggers=("FAILED",), read=_read_karma),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("TOTAL: [0-9]",),
        pattern=r"^TOTAL: (?:\d+ FAILED, )?\d+ SUCCESS$",
        value="karma",
    ),
    Parser(triggers=("  Message:",), read=_read_jasmine),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(" specs?, [0-9]",),
        pattern=r"^\d+ specs?, \d+ failures?",
        value="jasmine",
    ),
    total_line("jasmine", (" specs?, [0-9]",), r"\d+ specs?, \d+ failures?"),
    total_line("karma", ("TOTAL: [0-9]",), r"TOTAL: ((?:\d+ FAILED, )?\d+ SUCCESS)$"),
)

TOOLS = (
    Tool(
        name="jasmine",
        title="Jasmine",
        reads="failed specs",
        cause=Cause.TEST,
        command=r"\bjasmine\b",
        settings=files("jasmine.json", "jasmine.mjs"),
    ),
    Tool(
        name="karma",
        title="Karma",
        reads="progress and dots",
        cause=Cause.TEST,
        command=r"\bkarma start\b",
        settings=files("karma.conf.*"),
    ),
)
