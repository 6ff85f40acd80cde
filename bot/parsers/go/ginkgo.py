"""Ginkgo. Its closing list names each failed spec in full, and the place leads back to the message."""

from itertools import islice

from bot.model.scan import EXCERPT_LINES
from bot.parsers.base import Cursor, Found, Parser, Rank, regex
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.go.testing import TOOL
from bot.parsers.shapes import PLACE, number

_FAILED_AT = regex(rf"\s+In \[[\w ()]+\] at: {PLACE}(?: @ .*)?")
_MESSAGE = regex(r"\s+\[(?:FAILED|PANICKED|TIMEDOUT)\] (?P<message>.*)")
_LISTED = regex(r"\s*\[(?:FAIL|Fail|PANICKED!|Panic!|TIMEDOUT)\] (?P<title>.+)")
_PLACE = regex(rf"\s*{PLACE}")
_MESSAGES = "ginkgo.messages"


def _read_place(cursor: Cursor) -> Found | None:
    if not (place := _FAILED_AT.fullmatch(cursor.line)):
        return None
    lines = []
    for line in cursor.behind():
        lines.append(line)
        if found := _MESSAGE.fullmatch(line):
            shown = [*lines[::-1][: EXCERPT_LINES - 2], cursor.line]
            # Gomega spreads one sentence over several lines.
            message = " ".join([found["message"], *(part.strip() for part in shown[1:-1][:3])])
            messages = cursor.memory.setdefault(_MESSAGES, {})
            messages.setdefault((place["path"], place["line"]), []).append(
                FailureDetails(message, lines=shown)
            )
            break
    return []


def _read_listed(cursor: Cursor) -> Found | None:
    found = _LISTED.fullmatch(cursor.line)
    place = _PLACE.fullmatch(next(cursor.ahead(), "")) if found else None
    if not (found and place and place["path"].endswith(".go")):
        return None
    waiting = cursor.memory.get(_MESSAGES, {}).get((place["path"], place["line"]))
    failure = waiting.pop(0) if waiting else FailureDetails(lines=list(islice(cursor.ahead(), 1)))
    failure = failure._replace(
        spot=Spot(place["path"], number(place["line"])), lines=[cursor.line, *failure.lines]
    )
    return [failure.of(TOOL, found["title"].replace("[It] ", "").strip())]


PARSERS = (
    Parser(triggers=(r" at: [^\n]*\.go:",), read=_read_place),
    Parser(triggers=(r"\[(?:FAIL|Fail|PANICKED!|Panic!|TIMEDOUT)\]",), read=_read_listed, rank=Rank.NARROW),
)
