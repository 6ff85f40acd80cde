"""Lines that say why a job failed, and are no diagnostics."""

from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex

_MOST_LINES = 100
_OPENING_LINES = 3


def _shortened(lines: list[str]) -> list[str]:
    """A Python traceback names its error last, so a long one loses its top."""
    if len(lines) <= EXCERPT_LINES or not any("Traceback (most recent" in line for line in lines):
        return lines[:EXCERPT_LINES]
    return [*lines[:_OPENING_LINES], "…", *lines[_OPENING_LINES + 1 - EXCERPT_LINES :]]


def explains(
    cause: Cause, triggers: tuple[str, ...], pattern: str, *, continues: str | None = None
) -> Parser:
    """A parser that quotes each line matching `pattern`, with those after it that begin as `continues`.

    The following lines are not consumed, since a compiler's diagnostics may be among them.
    """
    opening = regex(pattern)
    following = regex(continues) if continues else None

    def read(cursor: Cursor) -> Found | None:
        if not opening.fullmatch(cursor.line):
            return None
        rest = takewhile(following.match, islice(cursor.ahead(), _MOST_LINES)) if following else ()
        return [Fact(Sign.EXPLAINS, cause, "\n".join(_shortened([cursor.line, *filter(str.strip, rest)])))]

    return Parser(triggers=triggers, read=read)
