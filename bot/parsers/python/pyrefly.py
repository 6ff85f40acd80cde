"""Pyrefly. Its `github` format is read with the other workflow commands."""

import re

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, gutter_source, in_gutter, number, severity_of, take
from bot.parsers.tool import Closes, Family, Flags, Tool, files

_TOOL = "pyrefly"
_LEVEL = r" ?(?P<severity>ERROR|WARN|INFO) "
_SAYING = r"(?P<message>.+) \[(?P<code>[a-z]+(?:-[a-z]+)*)\]"
_PLACE = rf"(?P<path>{PATH}\.(?:pyi?|ipynb))(?:#(?P<cell>{NUMBER}))?:(?P<line>{NUMBER}):(?P<column>{NUMBER})"
_MINIMAL = regex(rf"{_LEVEL}{_PLACE}(?:-{NUMBER}(?::{NUMBER})?)?: {_SAYING}")
_HEADING = regex(_LEVEL + _SAYING)
_ARROW = regex(rf" *--> {_PLACE}")


def _report(saying: re.Match[str], place: re.Match[str], quoted: list[str]) -> Found:
    if not (severity := severity_of(saying["severity"])):
        return [Fact(Sign.RAN, _TOOL)]
    # A notebook's lines are counted from the top of a cell, so they are no lines of the file.
    in_cell = {"line": None, "column": None, "context": f"cell {place['cell']}"} if place["cell"] else {}
    source = gutter_source(quoted, number(place["line"]))
    said = {"code": saying["code"], "message": saying["message"]}
    return [from_groups(place, _TOOL, severity, source=source, **said, **in_cell)]


def _is_detail(line: str) -> bool:
    return line == "..." or line.startswith("  ") or in_gutter(line) or _ARROW.fullmatch(line) is not None


def _read_problem(cursor: Cursor) -> Found | None:
    if minimal := _MINIMAL.fullmatch(cursor.line):
        return _report(minimal, minimal, [])
    heading = _HEADING.fullmatch(cursor.line)
    place = _ARROW.fullmatch(next(cursor.ahead(), "")) if heading else None
    return _report(heading, place, take(cursor, _is_detail)) if heading and place else None


PARSERS = (
    Parser(triggers=(r"(?:ERROR|WARN) [^\n]* \[[a-z-]+\]",), read=_read_problem, rank=Rank.NARROW),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"INFO (?:[0-9,]+ (?:error|diagnostic)|errors shown)",),
        pattern=r"^ ?INFO (?:[\d,]+ (?:error|diagnostic)s?(?: \(.*\))?$|errors shown: )",
        value=_TOOL,
    ),
)

TOOLS = (
    Tool(
        name=_TOOL,
        title="Pyrefly",
        reads="full-text, min-text and github",
        cause=Cause.LINT,
        command=r"\bpyrefly check\b",
        closes=Closes.ALWAYS,
        family=Family.PYTHON_TYPE_CHECKERS,
        fatal="parse-error",
        settings=files("pyrefly.toml", ".pyrefly.toml", "pyproject.toml [tool.pyrefly]"),
        flags=Flags(narrow="--(?:project-excludes|min-severity|baseline)", harmless="--summary"),
    ),
)
