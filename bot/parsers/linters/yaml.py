"""yamllint and actionlint."""

from bot.model.scan import Severity
from bot.parsers.base import Cursor, Found, LineParser, Parser, Rank, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, PLACE, gutter_source, in_gutter, number, take

_POSITION = rf"(?P<line>{NUMBER}):(?P<column>{NUMBER})"
_RULE = r"(?P<code>[a-z][a-z-]{2,40})"
_STANDARD_ROW = regex(rf" *{_POSITION} +(?P<severity>warning|error) +(?P<message>\S.*) \({_RULE}\) *")
_COMMAND = r"(?:::(?P<severity>warning|error) file=(?P<path>[^,]+),line=\d+,col=\d+::)?"
_GITHUB_ROW = regex(rf"{_COMMAND}{_POSITION} (?:\[{_RULE}\] |(?=syntax error: ))(?P<message>.+)")
_GROUP = regex(r"^(?:##\[group\]|::group::)")
_YAML_FILE = regex(r"(?i:\.ya?ml(?:\.\w+)?|\.yamllint|\.cff|\.clang-\w+|^stdin)$")
_ACTIONLINT = regex(
    rf"(?P<path>{PATH}\.ya?ml):{_POSITION}: (?!(?:warning|error|note): )"
    rf"(?P<message>.+) \[{_RULE}\]"
)


def _listed_file(cursor: Cursor) -> str | None:
    """The YAML file that is named above the rows."""
    above = next(cursor.behind(), "")
    if not (_STANDARD_ROW.fullmatch(above) or _GITHUB_ROW.fullmatch(above)):
        heading = _GROUP.sub("", above).strip()
        cursor.memory["yamllint.file"] = heading if _YAML_FILE.search(heading) else None
    path: str | None = cursor.memory.get("yamllint.file")
    return path


def _read_standard(cursor: Cursor) -> Found | None:
    row = _STANDARD_ROW.fullmatch(cursor.line)
    if not row or not (path := _listed_file(cursor)):
        return None
    return [from_groups(row, "yamllint", Severity(row["severity"]), path=path)]


def _read_github(cursor: Cursor) -> Found | None:
    if not (row := _GITHUB_ROW.fullmatch(cursor.line)):
        return None
    level = row["severity"] or cursor.marker
    path = row["path"] or _listed_file(cursor)
    if not level or not path:
        return None
    message = row["message"].removesuffix(" (syntax)")
    code = row["code"] or "syntax"
    return [from_groups(row, "yamllint", Severity(level), path=path, code=code, message=message)]


def _read_actionlint(cursor: Cursor) -> Found | None:
    if not (found := _ACTIONLINT.fullmatch(cursor.line)):
        return None
    source = gutter_source(take(cursor, in_gutter), number(found["line"]))
    return [from_groups(found, "actionlint", Severity.ERROR, source=source)]


PARSERS = (
    LineParser(
        tool="yamllint",
        triggers=(r"[0-9]: \[(?:warning|error)\] ",),
        pattern=rf"{PLACE}: \[(?P<severity>warning|error)\] (?P<message>.+) \({_RULE}\)",
        rank=Rank.NARROW,
    ),
    Parser(
        triggers=(r":[0-9]+  +(?:warning|error)",),
        read=_read_standard,
        rank=Rank.NARROW,
    ),
    Parser(
        triggers=(r"(?:\]|::)[0-9]+:[0-9]+ (?:\[[a-z]|syntax error)",),
        read=_read_github,
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"\.ya?ml:",), read=_read_actionlint),
)
