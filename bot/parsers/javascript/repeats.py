"""On GitHub, Jest and Vitest repeat each failure as an annotation, which must not count again."""

from bot.parsers.base import Cursor, Found, Parser, regex

_COMMAND = regex(r"^::error .*?::")
_MESSAGES = "javascript.failure_messages"


def expect_annotation(cursor: Cursor, message: str) -> None:
    cursor.memory.setdefault(_MESSAGES, set()).add(message.strip())


def _skip_repeat(cursor: Cursor) -> Found | None:
    message = _COMMAND.sub("", cursor.line).partition("%0A")[0].strip()
    return [] if message in cursor.memory.get(_MESSAGES, ()) else None


PARSERS = (Parser(triggers=(r"##\[error\]", "::error file="), read=_skip_repeat),)
