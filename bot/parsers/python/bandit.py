"""Bandit."""

from itertools import takewhile

from bot.model.scan import Cause, Severity
from bot.parsers.base import Cursor, FactLine, Found, Parser, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import PLACE, is_indented, take
from bot.parsers.tool import Tool, files

_ISSUE = regex(r">> Issue: \[(?P<code>B\d+):\w+\] (?P<message>.+)")
_LOCATION = regex(rf" +Location: {PLACE}")
_BODY = regex(r" +\w|\d+(?:\t|$)")


def _read_issue(cursor: Cursor) -> Found | None:
    if not (issue := _ISSUE.fullmatch(cursor.line)):
        return None
    details = takewhile(is_indented, take(cursor, _BODY.match))
    if not (place := next(filter(None, map(_LOCATION.fullmatch, details)), None)):
        return []
    # Bandit counts columns from 0.
    column = int(place["column"]) + 1 if place["column"] else None
    return [from_groups(place, "bandit", Severity.WARNING, column=column, **issue.groupdict())]


PARSERS = (
    Parser(triggers=(">> Issue: ",), read=_read_issue),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("Total lines of code",),
        pattern=r"^\tTotal lines of code: ",
        value="bandit",
    ),
)

TOOLS = (
    Tool(
        name="bandit",
        title="Bandit",
        reads="text",
        cause=Cause.LINT,
        command=r"\bbandit\b",
        fails_on_warnings=True,
        settings=files(".bandit", "pyproject.toml [tool.bandit]"),
    ),
)
