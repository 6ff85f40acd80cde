"""markdownlint and the spelling checkers."""

from bot.model.scan import Severity
from bot.parsers.base import Cursor, FactLine, Found, LineParser, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, PLACE, gutter_source, in_gutter, number, take

_TYPO = r"(?P<message>`[^`]+` (?:should be `.+`|is disallowed))"
_TYPO_HEADING = regex(rf"(?P<severity>error|warning): {_TYPO}")
_TYPO_BRIEF = regex(rf"{PLACE}: (?:(?P<severity>error|warning): )?{_TYPO}")
_TYPO_PLACE = regex(rf" *(?:-->|╭▸) (?:{PLACE}|(?P<named>[^:]+))")


def _read_typos(cursor: Cursor) -> Found | None:
    if brief := _TYPO_BRIEF.fullmatch(cursor.line):
        return [from_groups(brief, "typos", Severity(brief["severity"] or "error"))]
    heading = _TYPO_HEADING.fullmatch(cursor.line)
    place = _TYPO_PLACE.fullmatch(next(cursor.ahead(), ""))
    if not heading or not place:
        return None
    quoted = take(cursor, lambda line: line == place[0] or in_gutter(line) or "╰╴" in line)
    return [
        from_groups(
            place,
            "typos",
            Severity(heading["severity"]),
            message=heading["message"],
            path=place["path"] or place["named"],
            source=gutter_source(quoted, number(place["line"])),
        )
    ]


PARSERS = (
    LineParser(
        tool="markdownlint",
        triggers=(r" MD[0-9]{3}[/ ]",),
        pattern=rf"(?P<path>{PATH}): ?(?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?:? "
        r"(?:(?P<severity>error|warning) )?(?P<code>MD\d{3})(?:/[\w/-]+)? (?P<message>.+)",
        severity=Severity.ERROR,
        rank=Rank.NARROW,
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"Summary: [0-9]+ (?:error|issue)",),
        pattern=r"^Summary: \d+ (?:error\(s\)$|issues? in \d+ file)",
        value="markdownlint",
    ),
    LineParser(
        tool="codespell",
        triggers=(r"[^Z] ==> ",),
        pattern=rf"{PLACE}: (?P<message>[^\s=]+ ==> \S.*)",
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"` (?:should be |is disallowed)",), read=_read_typos, rank=Rank.NARROW),
)
