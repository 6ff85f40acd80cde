"""gfortran, which prints the place first and the message under the quoted source."""

from itertools import islice

from bot.model.scan import Cause, Severity
from bot.parsers.base import Cursor, Found, Parser, regex
from bot.parsers.c.codes import split_code
from bot.parsers.c.compilers import BUILD_FILES
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import PLACE, gutter_source, in_gutter, is_indented, number
from bot.parsers.tool import Tool

_PLACE = regex(rf"{PLACE}(?:[.-]\d+)?:")
_MESSAGE = regex(r"(?P<severity>Warning|(?:Fatal )?Error): (?P<message>.+)")
# A message about two places quotes both.
_MOST_QUOTED_LINES = 12


def _read_message(cursor: Cursor) -> Found | None:
    if not (place := _PLACE.fullmatch(cursor.line)):
        return None
    quoted: list[str] = []
    for line in islice(cursor.ahead(), _MOST_QUOTED_LINES):
        if said := _MESSAGE.fullmatch(line):
            cursor.consume(len(quoted) + 1)
            message, code, _ = split_code(said["message"])
            severity = Severity.WARNING if said["severity"] == "Warning" else Severity.ERROR
            source = gutter_source(quoted, number(place["line"]))
            return [from_groups(place, "gfortran", severity, message=message, code=code, source=source)]
        # Before version 9, the quotation had no gutter.
        if line.strip(".") and not (in_gutter(line) or is_indented(line) or _PLACE.fullmatch(line)):
            break
        quoted.append(line)
    return None


PARSERS = (Parser(triggers=(r"\.[fF](?:90|95|03|08)?:[0-9]",), read=_read_message),)

TOOLS = (
    Tool(
        name="gfortran",
        title="gfortran",
        reads="Warnings and errors",
        cause=Cause.BUILD,
        command=r"\bgfortran\b",
        settings=BUILD_FILES,
    ),
)
