"""nvcc, and the tools that it drives."""

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Found, Parser, regex
from bot.parsers.c.checkers import DOXYGEN_WORDS
from bot.parsers.c.compilers import BUILD_FILES, C_FAMILY, explanation
from bot.parsers.shapes import LABELS, NUMBER, PATH, number, quoted_source, severity_of, without_label
from bot.parsers.tool import Tool

_NVCC = regex(
    rf"{LABELS}(?P<path>{PATH})\((?P<line>{NUMBER})\): "
    r"(?P<severity>warning|(?:catastrophic |internal )?error)"
    r"(?: #(?P<code>\d+(?:-D)?))?: (?P<message>.+)"
)
_NVCC_DRIVER = regex(r"\s*(?:nvcc|ptxas|nvlink) (?P<severity>warning|error|fatal) *: (?P<message>.+)")


def _tool(cursor: Cursor, message: str) -> str:
    """Cppcheck and Doxygen have the same shape when they print for Visual Studio."""
    if "cppcheck" in cursor.script:
        return "cppcheck"
    return "doxygen" if "doxygen" in cursor.script or DOXYGEN_WORDS.search(message) else "nvcc"


def read_nvcc(cursor: Cursor) -> Found | None:
    if driver := _NVCC_DRIVER.match(cursor.line):
        severity = severity_of(driver["severity"]) or Severity.ERROR
        return [Diagnostic(tool="nvcc", severity=severity, message=driver["message"].rstrip())]
    match = _NVCC.match(cursor.line)
    if not match or not C_FAMILY.fullmatch(match["path"]) or match["message"].endswith("proj]"):
        return None
    below = explanation(cursor.ahead())
    cursor.consume(len(below))
    return [
        Diagnostic(
            tool="nvcc" if match["code"] else _tool(cursor, match["message"]),
            severity=severity_of(match["severity"]) or Severity.ERROR,
            code=match["code"],
            message=match["message"].rstrip(),
            path=without_label(match["path"]),
            line=number(match["line"]),
            source=quoted_source(below, None),
        )
    ]


PARSERS = (
    Parser(
        triggers=(
            r"\): (?:warning|error|catastrophic error|internal error)",
            "(?:nvcc|ptxas|nvlink) [wef]",
        ),
        read=read_nvcc,
    ),
)

TOOLS = (
    Tool(
        name="nvcc",
        title="nvcc",
        reads="Warnings and errors",
        cause=Cause.BUILD,
        command=r"\bnvcc\b",
        settings=BUILD_FILES,
    ),
)
