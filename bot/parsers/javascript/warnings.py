"""Node's deprecations and other process warnings."""

from bot.model.scan import Cause, Diagnostic, Kind, Severity
from bot.parsers.base import Cursor, Found, Parser, Rank, regex
from bot.parsers.failed_tests import Spot
from bot.parsers.javascript.reports import own_frame
from bot.parsers.shapes import take
from bot.parsers.tool import Tool, Works

_TOOL = "node"
# It is written to standard error, so it may follow a label or a line of progress. A quote only mentions it.
_WARNING = regex(
    r"[^\"'`(]*\(node:\d+\) (?P<text>(?:\[(?P<code>[^\]]+)\] )?(?P<name>[A-Za-z]\w*): (?P<message>.+))"
)
_TRACE = regex(r" +at |\(Use `\S+ --trace-")


def _read_warning(cursor: Cursor) -> Found | None:
    if not (found := _WARNING.fullmatch(cursor.line)):
        return None
    trace = take(cursor, _TRACE.match)
    # An action is itself a program that Node runs, so its warnings are about the workflow, not the code.
    spot = Spot() if cursor.in_action else own_frame(trace)
    return [
        Diagnostic(
            tool=_TOOL,
            kind=Kind.CI if cursor.in_action else Kind.CODE,
            severity=Severity.WARNING,
            code=found["code"] or found["name"],
            message=found["message"],
            path=spot.path,
            line=spot.line,
            column=spot.column,
            text="\n".join([found["text"], *trace]),
        )
    ]


PARSERS = (Parser(triggers=(r"\(node:[0-9]+\) ",), read=_read_warning, rank=Rank.NARROW),)

TOOLS = (
    Tool(
        name=_TOOL,
        title="Node.js",
        reads="deprecations and other process warnings, traced or not",
        cause=Cause.OTHER,
        command=r"\bnode (?:-\S+ ){0,8}[\w./-]+\.[cm]?[jt]s\b",
        works=Works.BY_RUNNING,
    ),
)
