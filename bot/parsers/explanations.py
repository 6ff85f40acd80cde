"""Lines that say why a job failed, and are no diagnostics."""

from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex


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
        rest = takewhile(following.match, islice(cursor.ahead(), EXCERPT_LINES - 1)) if following else ()
        return [Fact(Sign.EXPLAINS, cause, "\n".join([cursor.line, *filter(str.strip, rest)]))]

    return Parser(triggers=triggers, read=read)
