"""GNU ld, gold, lld, mold and Apple's ld. link.exe has MSBuild's format."""

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.c.compilers import BUILD_FILES
from bot.parsers.shapes import NUMBER, PATH, is_indented, number, take
from bot.parsers.tool import Tool

_LINKER = (
    r"\s*(?:(?:[A-Za-z]:)?[^\s:]*[/\\-])?"
    r"(?:ld(?:64)?(?:\.(?:bfd|gold|lld))?|lld(?:-link)?|mold|collect2)(?:-\d+)?(?:\.exe)?: "
)
_SYMBOL = regex(
    rf"(?:{_LINKER}|\s*)(?:[^\s:]+\.o(?:bj)?:)?(?P<path>{PATH})(?::(?P<line>{NUMBER})|:function [^:]+)?"
    r"(?::\([^()]*\))?: (?:error: )?"
    r"(?P<message>(?:undefined reference to|multiple definition of) [`'‘][^'’]*['’])"
)
_OWN = regex(rf"{_LINKER}(?:(?P<severity>warning|error|fatal error|fatal): )?(?P<message>\S.*)")
_TOTAL = regex(r"ld returned \d|symbol\(s\) not found|\d+ duplicate symbols? for|too many errors")
_ASIDE = regex(r": [Ii]n function |first defined here|more undefined references|^(?:NOTE|note): |^skipping ")
_REFERENCE = regex(rf"\s*>>> (?:referenced by|defined at) [^(]*\((?P<path>{PATH}):(?P<line>{NUMBER})\)")
_APPLE_HEADING = regex(r"\s*(?:ld: )?Undefined symbols(?: for architecture \w+)?:$")
_APPLE_SYMBOL = regex(r'\s+"?(?P<symbol>[^\s"][^"]*)"?, referenced from:')
_APPLE_DUPLICATE = regex(r"\s*(?P<message>duplicate symbol \S.*) in:$")


def _error(message: str) -> Diagnostic:
    return Diagnostic(tool="ld", severity=Severity.ERROR, message=message)


def read_symbol(cursor: Cursor) -> Found | None:
    if not (match := _SYMBOL.match(cursor.line)):
        return None
    # Without debugging information the linker knows a file's name, but not its folder.
    line = number(match["line"])
    return [
        Diagnostic(
            tool="ld",
            severity=Severity.ERROR,
            message=match["message"],
            path=match["path"] if line else None,
            line=line,
        )
    ]


def read_own_message(cursor: Cursor) -> Found | None:
    if not (match := _OWN.match(cursor.line)) or _APPLE_HEADING.match(cursor.line):
        return None
    message = match["message"].rstrip()
    if _TOTAL.match(message):
        return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.BUILD)]
    if _ASIDE.search(message):
        return []
    references = take(cursor, lambda line: line.lstrip().startswith(">>>"))
    place = next(filter(None, map(_REFERENCE.match, references)), None)
    warns = match["severity"] == "warning" or ": warning: " in message
    return [
        Diagnostic(
            tool="ld",
            severity=Severity.WARNING if warns else Severity.ERROR,
            message=message,
            path=place["path"] if place else None,
            line=number(place["line"]) if place else None,
        )
    ]


def read_apple_symbols(cursor: Cursor) -> Found | None:
    if duplicate := _APPLE_DUPLICATE.match(cursor.line):
        return [_error(duplicate["message"])]
    if not _APPLE_HEADING.match(cursor.line):
        return None
    lines = take(cursor, lambda line: is_indented(line) and not _OWN.match(line))
    return [
        _error(f"undefined symbol: {match['symbol']}") for match in map(_APPLE_SYMBOL.match, lines) if match
    ]


PARSERS = (
    Parser(triggers=("undefined reference to", "multiple definition of"), read=read_symbol, rank=Rank.NARROW),
    Parser(
        triggers=(
            r"(?:[^a-z_]l?ld|ld\.bfd|ld\.gold|lld-link|mold|collect2)(?:-[0-9]+|\.exe)?: ",
            "ld: [a-z]",
        ),
        read=read_own_message,
    ),
    Parser(triggers=("Undefined symbols", "duplicate symbol "), read=read_apple_symbols),
)

TOOLS = (
    Tool(
        name="ld",
        title="Linkers",
        reads="GNU ld, gold, lld, mold and Apple's ld",
        cause=Cause.BUILD,
        command=r"(?<![\w.-])ld(?:\.\w+)?\s",
        settings=BUILD_FILES,
    ),
)
