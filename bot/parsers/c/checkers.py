"""Doxygen, cpplint, and the format that Cppcheck had before it took up gcc's."""

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, FactLine, Found, LineParser, Parser, Sign, regex
from bot.parsers.shapes import (
    ACTIVITIES,
    NUMBER,
    PATH,
    SEVERITY_AFTER_COLON,
    WHOLE_PATH,
    is_indented,
    number,
    severity_of,
    take,
    without_progress,
)
from bot.parsers.tool import Tool, files

_DOXYGEN = regex(
    rf"(?P<path>{WHOLE_PATH}):(?P<line>-?{NUMBER}): (?P<severity>[Ww]arning|[Ee]rror): (?P<message>\S.*)"
)
# Doxygen has gcc's format and is often run by a build tool, so its wording is what gives it away.
DOXYGEN_WORDS = regex(
    r"not documented|documented (?:symbol|function|empty|parameter)|[@\\](?:param|ref|file|copydoc)\b"
    r"|[Ff]ound unknown command|(?:class|file) member found|unable to resolve (?:reference|link)"
    r"|explicit link request|xml/html tag|comment block|end of (?:file|comment) while|section label"
)
_DOXYGEN_SEEN = "doxygen.seen"
_WARN_AS_ERROR = " (warning treated as error, aborting now)"
_OLD_CPPCHECK = regex(
    rf"\[(?P<path>{PATH}):(?P<line>{NUMBER})\](?: -> \[[^\]]+\])*: "
    r"\((?P<severity>error|warning|style|performance|portability)(?:, inconclusive)?\) (?P<message>.+)"
)


def read_doxygen(cursor: Cursor) -> Found | None:
    line = without_progress(cursor.line) if cursor.line.startswith(ACTIVITIES) else cursor.line
    if " [-W" in line or not (match := _DOXYGEN.match(line)):
        return None
    expected = line != cursor.line or _DOXYGEN_SEEN in cursor.memory or "doxygen" in cursor.script
    if not (expected or DOXYGEN_WORDS.search(match["message"])):
        return None
    cursor.memory[_DOXYGEN_SEEN] = True
    take(
        cursor,
        lambda line: (is_indented(line) and not _DOXYGEN.match(line.lstrip())) or "candidates:" in line,
    )
    in_file = not match["path"].startswith("<")
    return [
        Diagnostic(
            tool="doxygen",
            severity=severity_of(match["severity"]) or Severity.WARNING,
            message=match["message"].rstrip().removesuffix(_WARN_AS_ERROR),
            path=match["path"] if in_file else None,
            line=number(match["line"]) if in_file and match["line"].isdigit() else None,
        )
    ]


def read_old_cppcheck(cursor: Cursor) -> Found | None:
    if not (match := _OLD_CPPCHECK.match(cursor.line)):
        return None
    return [
        Diagnostic(
            tool="cppcheck",
            severity=severity_of(match["severity"]) or Severity.WARNING,
            message=match["message"].rstrip(),
            path=match["path"],
            line=number(match["line"]),
        )
    ]


PARSERS = (
    Parser(triggers=(SEVERITY_AFTER_COLON, "[0-9]: (?:Warning|Error): "), read=read_doxygen),
    Parser(triggers=(r"[0-9]\]: \(",), read=read_old_cppcheck),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("files checked 100%",),
        pattern=r"^(?P<count>\d+)/(?P=count) files checked",
        value="cppcheck",
    ),
    LineParser(
        tool="cpplint",
        triggers=(r"\] \[[1-5]\]",),
        pattern=rf"(?P<path>{PATH}):(?P<line>{NUMBER}):  (?P<message>.*\S)"
        r"  \[(?P<code>[a-z]+/[\w+]+)\] \[[1-5]\]",
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("Total errors found",),
        pattern=r"^Total errors found: \d",
        value="cpplint",
    ),
)

TOOLS = (
    Tool(
        name="cppcheck",
        title="Cppcheck",
        reads="The default, `gcc`, `vs` and `cppcheck1` templates",
        cause=Cause.LINT,
        command=r"\bcppcheck\b",
        fatal="unknownmacro|internalasterror",
        settings=files("*.cppcheck"),
    ),
    Tool(
        name="cpplint",
        title="cpplint",
        reads="The default format",
        cause=Cause.LINT,
        command=r"\bcpplint\b",
        fails_on_warnings=True,
        settings=files("CPPLINT.cfg"),
    ),
    Tool(
        name="doxygen",
        title="Doxygen",
        reads="Warnings and errors",
        cause=Cause.LINT,
        command=r"\bdoxygen\b",
        settings=files("Doxyfile", "Doxyfile.in"),
    ),
)
