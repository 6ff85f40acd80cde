"""tsc, and the tools that print its errors: vue-tsc, Angular's compiler and Next.js."""

from itertools import islice

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.javascript.reports import framed_source
from bot.parsers.shapes import LABELS, NUMBER, PATH, PLACE, number, severity_of, take
from bot.parsers.tool import Flags, Tool, Works, files

_SAYING = r"(?P<severity>error|warning|message) (?P<code>(?:TS|NG)\d+): (?P<message>.*)"
_LABELS = rf"(?:npm (?:error|ERR!) )?{LABELS}"
_FORMS = (
    regex(rf"{_LABELS}(?P<path>{PATH})\((?P<line>{NUMBER}),(?P<column>{NUMBER})\): {_SAYING}"),
    regex(rf"{_LABELS}(?:Error: |Warning: |ERROR in )?{PLACE} - {_SAYING}"),
    regex(_SAYING),
)
_PRETTY_SOURCE = regex(rf" *(?P<line>{NUMBER}) (?P<source>.*)")


def _is_reason(line: str) -> bool:
    return line.startswith("  ") and not any(form.fullmatch(line) for form in _FORMS)


def _read_tsc(cursor: Cursor) -> Found | None:
    found = next(filter(None, (form.fullmatch(cursor.line) for form in _FORMS)), None)
    if not found:
        return None
    if not (severity := severity_of(found["severity"])):
        return []
    parts = found.groupdict()
    reasons = take(cursor, _is_reason)
    lines, source = [cursor.line, *reasons], None
    if " - " in cursor.line:
        frame = list(islice(cursor.ahead(), len(reasons), len(reasons) + 3))
        quoted = _PRETTY_SOURCE.fullmatch(frame[1]) if len(frame) == 3 and not frame[0] else None
        if quoted and quoted["line"] == parts.get("line"):
            cursor.consume(len(reasons) + 3)
            lines, source = lines + frame, quoted["source"].strip()
    return [
        Diagnostic(
            tool="tsc",
            severity=severity,
            code=found["code"],
            message=found["message"],
            path=parts.get("path"),
            line=number(parts.get("line")),
            column=number(parts.get("column")),
            source=source,
            text="\n".join(lines),
        )
    ]


_PLACE = regex(PLACE)
_CODE_FRAME = regex(r"$|[ >] ")


def _read_next(cursor: Cursor) -> Found | None:
    """Next.js stops at the first type error, and prints it under its place."""
    place = _PLACE.fullmatch(next(cursor.behind(), ""))
    if not place or not cursor.line.startswith("Type error: "):
        return None
    frame = take(cursor, _CODE_FRAME.match)
    return [
        Diagnostic(
            tool="tsc",
            severity=Severity.ERROR,
            message=cursor.line.removeprefix("Type error: "),
            path=place["path"],
            line=number(place["line"]),
            column=number(place["column"]),
            source=framed_source(frame, number(place["line"])),
            text="\n".join([place.string, cursor.line, *frame]).rstrip(),
        ),
        Fact(Sign.STOPPED),
    ]


PARSERS = (
    Parser(triggers=(r" (?:TS|NG)[0-9]+: ",), read=_read_tsc, rank=Rank.NARROW),
    Parser(triggers=(r"Type error: ",), read=_read_next, rank=Rank.NARROW),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"Found [0-9]+ error",),
        pattern=r"^Found \d+ errors? in (?:\d+ files\.$|the same file, |\S+:\d+$)",
        value="tsc",
    ),
)

TOOLS = (
    Tool(
        name="tsc",
        title="TypeScript",
        reads="plain and pretty, from tsc, vue-tsc, Angular and Next.js",
        cause=Cause.BUILD,
        command=r"\b(?:tsc|tsgo)\b",
        works=Works.BY_PROGRAM,
        fatal=r"ts1\d{3}",
        settings=files("tsconfig*.json"),
        flags=Flags(rule_sets=("strict",)),
    ),
)
