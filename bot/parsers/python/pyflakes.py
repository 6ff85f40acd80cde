"""pyflakes, which prints neither a code nor a severity, and so is known by its wording."""

from bot.model.scan import Cause, Severity
from bot.parsers.base import Cursor, Found, Parser, Rank, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.python.places import PLACE_TRIGGER, SOURCE_FILE
from bot.parsers.shapes import NUMBER, take_underlined
from bot.parsers.tool import Tool

_COMMAND = r"\bpyflakes\b"
_RUNS = regex(_COMMAND)
_MESSAGE = regex(rf"{SOURCE_FILE}:(?P<line>{NUMBER}):(?:(?P<column>{NUMBER}):?)? (?P<message>\S.*)")
_WORDING = regex(
    r"'[^']+' (?:imported but unused|may be undefined, or defined from star)|undefined name '"
    r"|local variable '\w+' (?:is assigned to but never used|.*referenced before assignment)"
    r"|redefinition of unused '|f-string is missing placeholders|'from \S+ import \*' used"
    r"|import '\w+' from line \d+ shadowed|dictionary key .+ repeated with different values"
    r"|use ==/!= to compare constant literals|`(?:global|nonlocal) \w+` is unused"
)


def _read_message(cursor: Cursor) -> Found | None:
    if not (found := _MESSAGE.fullmatch(cursor.line)) or found["path"].startswith(" "):
        return None
    if not (_WORDING.match(found["message"]) or (found["column"] and _RUNS.search(cursor.script))):
        return None
    # Only a syntax error is quoted.
    source = take_underlined(cursor)
    return [from_groups(found, "pyflakes", Severity.ERROR if source else Severity.WARNING, source=source)]


PARSERS = (Parser(triggers=(PLACE_TRIGGER,), read=_read_message, rank=Rank.FALLBACK),)

TOOLS = (
    Tool(
        name="pyflakes",
        title="pyflakes",
        reads="text",
        cause=Cause.LINT,
        fails_on_warnings=True,
        command=_COMMAND,
    ),
)
