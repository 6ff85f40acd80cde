"""The Kotlin compiler, and the linters ktlint and detekt."""

from bot.model.scan import Severity
from bot.parsers.base import Cursor, Found, Parser, Rank, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.jvm.logger import FILE, LINE_AND_MAYBE_COLUMN, TAGS, tagged_severity
from bot.parsers.jvm.progress import progress, unit_of
from bot.parsers.shapes import NUMBER, severity_of, take_underlined

_KOTLIN_FILE = rf"(?P<path>{FILE}\.kts?)"
_PLACE = rf"{_KOTLIN_FILE}:{LINE_AND_MAYBE_COLUMN}"
# The place is one of `:1:2`, `: (1, 2)` and `:[1,2]`.
_COMPILER = regex(
    rf"{TAGS}(?:(?P<letter>[we]): (?:\[ksp\] )?)?{_KOTLIN_FILE}: ?[(\[]?(?P<line>{NUMBER})"
    rf"(?:(?::|, ?)(?P<column>{NUMBER}))?[)\]]?:? (?:(?P<word>warning|error|info): )?"
    r"(?:\[(?P<code>[A-Z_]+)\] )?(?P<message>.+)"
)
_UNPLACED = regex(r"(?P<letter>[we]): (?P<message>\S.*)")
_LETTERS = {"w": Severity.WARNING, "e": Severity.ERROR}
_DETEKT_RULE = r"(?P<code>[A-Z][a-z]\w+)"
_DETEKT = regex(rf"(?:[we]: )?{_PLACE}:? (?!warning: |error: )(?P<message>.+) \[{_DETEKT_RULE}\]")
_DETEKT_BY_RULE = regex(rf"\s+{_DETEKT_RULE} - (?>(?P<message>\S.*) at ){_PLACE}")
_KTLINT = regex(
    rf"{TAGS}{_PLACE}:? (?!warning: |error: )(?P<message>.+?)(?: \(cannot be auto-corrected\))?"
    r" \((?P<code>[a-z]+(?:[:-][a-z]+)*)\)"
)


def _read_linter(cursor: Cursor) -> Found | None:
    if found := _DETEKT.fullmatch(cursor.line) or _DETEKT_BY_RULE.fullmatch(cursor.line):
        severity = Severity.ERROR if cursor.line.startswith("e: ") else Severity.WARNING
        return [from_groups(found, "detekt", severity)]
    if found := _KTLINT.fullmatch(cursor.line):
        return [from_groups(found, "ktlint", tagged_severity(found["tags"]) or Severity.ERROR)]
    return None


def _read_placed(cursor: Cursor) -> Found | None:
    if linted := _read_linter(cursor):
        return linted
    if not (found := _COMPILER.fullmatch(cursor.line)):
        return None
    if found["word"]:
        severity = severity_of(found["word"])
    else:
        severity = _LETTERS.get(found["letter"]) or tagged_severity(found["tags"])
    if not severity:
        return None
    source = take_underlined(cursor)
    unit = unit_of(cursor, "kotlin", found["path"]) or unit_of(cursor, "compile", found["path"])
    return [from_groups(found, "kotlinc", severity, source=source, unit=unit)]


def _read_unplaced(cursor: Cursor) -> Found | None:
    found = _UNPLACED.fullmatch(cursor.line)
    # One letter is little to go by, so the line counts only once a Kotlin task has begun.
    if not found or not progress(cursor).ran_kotlin:
        return None
    return [from_groups(found, "kotlinc", _LETTERS[found["letter"]], unit=unit_of(cursor, "kotlin"))]


PARSERS = (
    Parser(triggers=(r"\.kts?:",), read=_read_placed),
    Parser(triggers=(r"\b[we]: ",), read=_read_unplaced, rank=Rank.BROAD),
)
