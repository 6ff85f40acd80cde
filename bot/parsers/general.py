"""`path:line[:column]: severity: message`, from a tool that has no parser of its own."""

from itertools import islice

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Found, LineParser, Parser, Rank, regex
from bot.parsers.shapes import NUMBER, PLACE, SEVERITY_AFTER_COLON, number, quoted_source, severity_of
from bot.parsers.tool import Tool

GENERAL = "general"

# An indented line is most often a test's own logging, or a quotation.
_MESSAGE = regex(
    rf"{PLACE}(?:[.-]\d[\d.:-]{{0,30}}?)?: (?P<severity>(?i:warning|(?:fatal )?error|fatal))"
    r"(?: ?\[(?P<bracketed>[\w./:-]+)\]| (?P<code>[A-Z]+-?\d+))?: +(?P<message>\S.*)"
)
_TRAILING_CODE = regex(r" \[(?P<code>[A-Za-z-][\w./:=+-]*)\]$")
_FILE_NAME = regex(r"(?:\.[A-Za-z][\w+-]{0,15}|(?:^|[\\/])[A-Z][A-Za-z]*file|[\\/][A-Za-z][\w-]*|^BUILD)$")
_HOST = regex(r"[\w.@-]+\.(?:com|org|net|io|dev|local|internal)")
_NOT_IN_PATHS = regex(r"[\"'`<>|=\t]|^[-+#>\[(]")


def _is_path(text: str) -> bool:
    """Whether the text names a file, and is not a host, a time, or a sentence that ends in a file's name."""
    first_word, space, _ = text.partition(" ")
    if space and not ("/" in first_word or "\\" in first_word):
        return False
    return bool(_FILE_NAME.search(text)) and not _HOST.fullmatch(text) and not _NOT_IN_PATHS.search(text)


def read_message(cursor: Cursor) -> Found | None:
    match = _MESSAGE.match(cursor.line)
    if not match or not _is_path(match["path"]):
        return None
    message, code = match["message"].rstrip(), match["bracketed"] or match["code"]
    if not code and (trailing := _TRAILING_CODE.search(message)):
        message, code = message[: trailing.start()].rstrip(), trailing["code"]
    line = number(match["line"])
    return [
        Diagnostic(
            tool=GENERAL,
            severity=severity_of(match["severity"]) or Severity.ERROR,
            code=code,
            message=message,
            path=match["path"],
            line=line,
            column=number(match["column"]),
            source=quoted_source(list(islice(cursor.ahead(), 2)), line),
        )
    ]


PARSERS = (
    Parser(
        triggers=(
            SEVERITY_AFTER_COLON,
            r"[0-9]: (?:W(?:arning|ARNING)|E(?:rror|RROR)|[Ff]atal|FATAL)",
        ),
        read=read_message,
        rank=Rank.FALLBACK,
    ),
    LineParser(
        tool=GENERAL,
        triggers=(r"task\.logissue ",),
        pattern=r"##vso\[task\.logissue type=(?P<severity>warning|error);sourcepath=(?P<path>[^;]+);"
        rf"(?:linenumber=(?P<line>{NUMBER});)?(?:columnnumber=(?P<column>{NUMBER});)?"
        r"(?:code=(?P<code>[^;\]]*);?)?\](?P<message>.+)",
    ),
)

TOOLS = (
    Tool(
        name=GENERAL,
        title="Any other tool",
        reads="`path:line[:column]: severity: message`, rustc's layout, and Azure Pipelines' `task.logissue`",
        cause=Cause.BUILD,
    ),
)
