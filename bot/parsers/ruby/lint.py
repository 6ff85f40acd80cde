"""RuboCop, and what the Ruby interpreter says about a source file."""

from itertools import islice

from bot.model.scan import Cause, Severity
from bot.parsers.base import (
    Cursor,
    Fact,
    FactLine,
    Found,
    LineParser,
    Parser,
    Rank,
    Sign,
    regex,
)
from bot.parsers.diagnostic_builders import excerpt, from_groups
from bot.parsers.shapes import NUMBER, PATH, PLACE, take_underlined

_STATUS = r"(?:\[(?:Correctable|Corrected|Todo)\] )?"
_CORRECTABLE = ": [Correctable] "
_COP = r"(?P<code>[A-Z]\w*(?:/[A-Z]\w*)+): "
_OFFENCE = rf"{_STATUS}(?:{_COP})?(?P<message>.+)"
_CLANG = regex(rf"{PLACE}: (?P<level>[IRCWEF]): {_OFFENCE}")
_STANDARD = regex(rf"  (?P<level>){PLACE}: {_STATUS}{_COP}(?P<message>.+)")
_SIMPLE = regex(rf"(?P<level>[IRCWEF]): *(?P<line>{NUMBER}): *(?P<column>{NUMBER}): {_OFFENCE}")
_SIMPLE_HEADING = regex(r"== (?P<path>.+) ==")

_RUBY_FILE = r"\.(?:rb|rake|gemspec|ru|erb)"
_RUBY_LINE = rf"(?P<path>{PATH}{_RUBY_FILE}):(?P<line>{NUMBER})"
_EXCEPTION = regex(rf"{_RUBY_LINE}:in [`'][^']*': .+ \([A-Z][\w:]*\)")


def _severity(level: str) -> Severity:
    return Severity.ERROR if level in ("E", "F") else Severity.WARNING


def _read_offence(cursor: Cursor) -> Found | None:
    if not (found := _CLANG.fullmatch(cursor.line) or _STANDARD.fullmatch(cursor.line)):
        return None
    source = take_underlined(cursor)
    if found["level"] == "I":
        return ()
    fixable = _CORRECTABLE in cursor.line
    return [from_groups(found, "rubocop", _severity(found["level"]), source=source, fixable=fixable)]


def _read_simple(cursor: Cursor) -> Found | None:
    if not (found := _SIMPLE.fullmatch(cursor.line)):
        return None
    if heading := _SIMPLE_HEADING.fullmatch(next(cursor.behind(), "")):
        cursor.memory["rubocop.file"] = heading["path"]
    if not (path := cursor.memory.get("rubocop.file")) or found["level"] == "I":
        return None
    fixable = _CORRECTABLE in cursor.line
    return [from_groups(found, "rubocop", _severity(found["level"]), path=path, fixable=fixable)]


def _read_exception(cursor: Cursor) -> Found | None:
    if not _EXCEPTION.fullmatch(cursor.line):
        return None
    frames = [line for line in islice(cursor.ahead(), 8) if line.startswith("\tfrom ")]
    return [Fact(Sign.EXPLAINS, Cause.OTHER, excerpt([cursor.line, *frames]))]


PARSERS = (
    Parser(
        triggers=(r"[0-9]: [IRCWEF]: ", rf"{_RUBY_FILE}:[0-9]+:[0-9]", "[0-9]: (?:Layout|Lint|Style)/"),
        read=_read_offence,
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"[ \n\]][IRCWEF]:[ 0-9]",), read=_read_simple),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(" inspected, ",),
        pattern=r"^\d+ files? inspected, ",
        value="rubocop",
    ),
    LineParser(
        tool="ruby",
        triggers=(rf"{_RUBY_FILE}:[0-9]+: ",),
        pattern=rf"{_RUBY_LINE}: (?:(?P<severity>warning): |(?=syntax error))(?P<message>.+)",
        severity=Severity.ERROR,
    ),
    Parser(triggers=(r":in [`'][^'\n]*': ",), read=_read_exception),
)
