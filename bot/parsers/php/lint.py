"""PHP's own errors, PHP_CodeSniffer and Psalm."""

from bot.model.scan import Severity
from bot.parsers.base import Cursor, Found, LineParser, Parser, Rank, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, severity_of, take

_PHP_PLACE = rf"(?P<path>{PATH}\.(?:php|phtml|inc)):(?P<line>{NUMBER}):(?P<column>{NUMBER})"

_RUNTIME = regex(
    r"(?:PHP )?(?P<level>Fatal error|Parse error|Warning|Deprecated|Notice): {1,2}(?P<said>\S.*)"
    rf"(?: on line |(?<=\.php):)(?P<line>{NUMBER})"
)

_PHPCS_FILE = regex(r"FILE: (?P<path>.+)")
_PHPCS_ROW = regex(rf" *(?P<line>{NUMBER}) \| (?P<severity>ERROR|WARNING) *\| (?:\[[x ]\] )?(?P<message>.+)")
_PHPCS_MORE = regex(r" +\| +\|(?P<message>.*)")
_SNIFF = r"(?P<code>\w+(?:\.\w+){2,3})"
_PHPCS_CODE = regex(rf" \({_SNIFF}\)$")
# A path too long for the report's width loses its start, often in the middle of a name.
_CUT_START = regex(r"^\.\.\.[^/\\]*[/\\]")

_PSALM = regex(
    rf"(?P<severity>ERROR|INFO): (?P<code>[A-Z]\w+) - {_PHP_PLACE} - (?P<message>.+?)"
    r"(?: \(see https://psalm\.dev/\d+\))?"
)


def _read_runtime(cursor: Cursor) -> Found | None:
    if not (found := _RUNTIME.fullmatch(cursor.line)):
        return None
    message, _, path = found["said"].rpartition(" in ")
    if not message:
        return None
    severity = Severity.ERROR if found["level"].endswith("error") else Severity.WARNING
    return [from_groups(found, "php", severity, message=message, path=path)]


def _remember_phpcs_file(cursor: Cursor) -> None:
    if found := _PHPCS_FILE.fullmatch(cursor.line):
        cursor.memory["phpcs.file"] = _CUT_START.sub("", found["path"])


def _read_phpcs_row(cursor: Cursor) -> Found | None:
    row = _PHPCS_ROW.fullmatch(cursor.line)
    if not row or not (path := cursor.memory.get("phpcs.file")):
        return None
    more = filter(None, map(_PHPCS_MORE.fullmatch, take(cursor, _PHPCS_MORE.fullmatch)))
    message = " ".join(part["message"].strip() for part in (row, *more))
    sniff = _PHPCS_CODE.search(message)
    return [
        from_groups(
            row,
            "phpcs",
            Severity(row["severity"].lower()),
            path=path,
            code=sniff["code"] if sniff else None,
            message=_PHPCS_CODE.sub("", message),
        )
    ]


def _read_psalm(cursor: Cursor) -> Found | None:
    if not (found := _PSALM.fullmatch(cursor.line)):
        return None
    severity = severity_of(found["severity"])
    source = next(cursor.ahead(), "").strip() or None
    return [from_groups(found, "psalm", severity, source=source)] if severity else ()


PARSERS = (
    Parser(
        triggers=(r"\.(?:php|phtml|inc) on line [0-9]", "Fatal error: +Uncaught"),
        read=_read_runtime,
        rank=Rank.NARROW,
    ),
    Parser(triggers=("FILE: ",), read=_remember_phpcs_file),
    Parser(triggers=(r"[0-9] \| (?:ERROR|WARNING)",), read=_read_phpcs_row),
    LineParser(
        tool="phpcs",
        triggers=(r"[0-9]: ?(?:error|warning) - ",),
        pattern=rf"{_PHP_PLACE}: (?P<severity>error|warning) - (?P<message>.+?)(?: \({_SNIFF}\))?",
        rank=Rank.NARROW,
    ),
    LineParser(
        tool="psalm",
        triggers=(r"[0-9]: ?(?:error|warning) - ",),
        pattern=rf"{_PHP_PLACE}:(?P<severity>error|warning) - (?:(?P<code>[A-Z]\w+): )?"
        r"(?P<message>.+?)(?: \(see https://psalm\.dev/\d+\))?",
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"\.php:[0-9]+:[0-9]+ - ",), read=_read_psalm, rank=Rank.NARROW),
)
