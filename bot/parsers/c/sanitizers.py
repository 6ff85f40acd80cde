"""The reports of AddressSanitizer and its kin."""

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Found, LineParser, Parser, Rank, regex
from bot.parsers.shapes import PLACE, number
from bot.parsers.tool import Tool

_HEADLINE = regex(r"(?:ERROR|WARNING): (?P<sanitizer>[A-Za-z]{4,20}Sanitizer): (?P<fault>\S.*)")
# What follows the fault's name differs from run to run.
_PARTICULARS = regex(r" on (?:unknown )?(?:address|0x)| \(|: | 0x")
_FRAME = regex(r"#\d+ (?:0x[0-9a-f]+ in )?(?P<rest>\S.*)")
_MODULE = regex(r" \((?:[^ ()]+\+0x|BuildId: )[0-9a-f]+\)")
_FRAME_PLACE = regex(PLACE)
_RUNTIME = regex(r"^/usr/|libsanitizer|compiler-rt|sysdeps/|csu/|^/rustc/")


def _culprit(report: list[str]) -> tuple[str, str, int | None] | None:
    """The function, path and line of the first frame that is in the program's own code."""
    for frame in filter(None, map(_FRAME.search, report)):
        function, _, last = _MODULE.sub("", frame["rest"]).rpartition(" ")
        if (place := _FRAME_PLACE.fullmatch(last)) and not _RUNTIME.search(last):
            return function, place["path"], number(place["line"])
    return None


def read_report(cursor: Cursor) -> Found | None:
    if not (headline := _HEADLINE.search(cursor.line)):
        return None
    report: list[str] = []
    for line in cursor.ahead():
        if _HEADLINE.search(line):
            break
        report.append(line)
        if "SUMMARY: " in line:
            break
    fault = headline["fault"]
    if particulars := _PARTICULARS.search(fault):
        fault = fault[: particulars.start()]
    function, path, line_number = _culprit(report) or ("", None, None)
    return [
        Diagnostic(
            tool="sanitizer",
            severity=Severity.ERROR,
            code=headline["sanitizer"],
            message=f"{fault} in {function}" if function else fault,
            path=path,
            line=line_number,
            text="\n".join([cursor.line, *report]),
        )
    ]


PARSERS = (
    Parser(triggers=("Sanitizer: ",), read=read_report, rank=Rank.NARROW),
    LineParser(
        tool="sanitizer",
        triggers=("runtime error: ",),
        pattern=rf"\s*+(?!.*\.go:){PLACE}: runtime error: (?P<message>.+)",
        severity=Severity.ERROR,
    ),
)

TOOLS = (
    Tool(
        name="sanitizer",
        title="Sanitizers",
        reads="Address, leak, memory, thread and undefined-behaviour reports",
        cause=Cause.TEST,
    ),
)
