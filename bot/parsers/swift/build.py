"""The Swift compiler and linters, SwiftPM and xcodebuild."""

from itertools import islice, takewhile

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import excerpt, from_groups
from bot.parsers.shapes import (
    GUTTER,
    NUMBER,
    PATH,
    PLACE,
    is_indented,
    number,
    quoted_source,
    severity_of,
    take,
    take_underlined,
)

_SWIFT = regex(
    rf"(?:(?P<path>{PATH}\.swift(?:interface)?):(?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?"
    r"|<unknown>:0): (?P<severity>warning|error|note|remark): (?P<message>.+)"
)
# Each tool's way to name its rule, within the shape that Xcode reads.
_DIALECTS = (
    ("swiftlint", regex(r"[^:]+ Violation: (?P<message>.+) \((?P<code>\w+)\)")),
    ("swift-format", regex(r"\[(?P<code>[A-Z]\w+)\]:? (?P<message>.+)")),
    ("swiftc", regex(r"(?=.*#)(?P<message>.+) \[#(?P<code>[\w:-]+)\]")),
)
# A numbered line of source, a remark under it, or the colon that stands for lines left out.
_QUOTED = regex(rf"{GUTTER}|\s*+:$")
_TARGET = regex(r" \(in target '[^']*' from project '[^']*'\)$")
_PRETTY = regex(rf"(?P<symbol>❌|⚠|\[x\]|\[!\])\ufe0f? ++(?:{PLACE}: )?(?P<message>\S.*)")
_PROJECT = regex(
    rf"(?P<path>{PATH}\.(?:xcodeproj|xcassets|xib|storyboard|plist|entitlements))(?::[^:]*)?: "
    r"(?P<severity>warning|error): (?P<message>.+)"
)
_XCODE_FAILURE = regex(r"\*\* (?:BUILD|ARCHIVE|TEST BUILD|EXPORT|ANALYZE) FAILED \*\*")
_XCODE_REASONS = regex(r"xcodebuild: error: |Testing failed:|The following build commands failed:")
_VERSION = regex(r"(?:Apple )?Swift version (?P<swiftc>\d[\d.]*)|^Xcode (?P<xcodebuild>\d[\d.]*)$")


def _quotation(cursor: Cursor, line: int | None) -> str | None:
    """Consume the quoted source, which Swift 6 numbers and earlier releases do not."""
    numbered = cursor.quotation()
    numbered += takewhile(_QUOTED.match, cursor.ahead(len(numbered)))
    if numbered:
        cursor.consume(len(numbered))
        return quoted_source(numbered, line)
    return take_underlined(cursor)


def _read_swift(cursor: Cursor) -> Found | None:
    found = _SWIFT.fullmatch(cursor.line)
    if not found or _PRETTY.match(cursor.line):
        return None
    line = number(found["line"])
    source = _quotation(cursor, line)
    if not (severity := severity_of(found["severity"])):
        return ()
    if not (text := _TARGET.sub("", found["message"])):
        return None
    tool, code, message = _dialect(text)
    return [
        Diagnostic(
            tool=tool,
            severity=severity,
            code=code,
            message=message,
            path=found["path"],
            line=line,
            column=number(found["column"]),
            source=source,
        )
    ]


def _dialect(text: str) -> tuple[str, str | None, str]:
    """The tool, its rule and its message."""
    for tool, dialect in _DIALECTS if "[" in text or " Violation: " in text else ():
        if said := dialect.fullmatch(text):
            return tool, said["code"], said["message"]
    return "swiftc", None, text


def _read_pretty(cursor: Cursor) -> Found | None:
    """xcpretty and xcbeautify put a symbol where the compiler named a severity."""
    found = _PRETTY.fullmatch(cursor.line)
    # Scripts of all kinds print these symbols too, but hardly ever before a line and a column.
    if not found or not found["column"]:
        return None
    severity = Severity.ERROR if found["symbol"] in ("❌", "[x]") else Severity.WARNING
    tool = "swiftc" if found["path"].endswith(".swift") else "xcodebuild"
    below = [line for line in islice(cursor.ahead(), 3) if line.strip()]
    message = found["message"].removeprefix(f"{severity}: ")
    return [from_groups(found, tool, severity, message=message, source=quoted_source(below, None))]


def _read_project(cursor: Cursor) -> Found | None:
    if not (found := _PROJECT.fullmatch(cursor.line)):
        return None
    message = _TARGET.sub("", found["message"])
    return [from_groups(found, "xcodebuild", Severity(found["severity"]), message=message)]


def _read_failure(cursor: Cursor) -> Found | None:
    if _XCODE_FAILURE.match(cursor.line) or cursor.line == "error: fatalError":
        return [Fact(Sign.STOPPED)]
    if not _XCODE_REASONS.match(cursor.line):
        return None
    text = excerpt([cursor.line, *take(cursor, is_indented)])
    is_test = cursor.line.startswith("Testing") and "build failed" not in text
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.TEST if is_test else Cause.BUILD, text)]


def _read_version(cursor: Cursor) -> Found | None:
    if not (found := _VERSION.search(cursor.line)):
        return None
    return [Fact(Sign.VERSION, tool, text) for tool, text in found.groupdict().items() if text]


PARSERS = (
    Parser(triggers=(r"\.swift(?:interface)?:[0-9]", "<unknown>:0: "), read=_read_swift),
    Parser(
        triggers=(r"\xe2(?:\x9d\x8c|\x9a\xa0)[^\n]*:[0-9]+: ", r"\[[x!]\] +/"),
        read=_read_pretty,
        rank=Rank.NARROW,
    ),
    Parser(
        triggers=(r"\.(?:xcodeproj|xcassets|xib|storyboard|plist|entitlements):",),
        read=_read_project,
    ),
    Parser(
        triggers=(
            r" FAILED \*\*",
            "error: fatalError",
            "xcodebuild: error: ",
            "Testing failed:",
            "build commands failed:",
        ),
        read=_read_failure,
    ),
    Parser(triggers=("Swift version [0-9]", "Xcode [0-9]"), read=_read_version),
    FactLine(
        sign=Sign.BUILT,
        triggers=(r"\] Compiling \w+ [^ \n]+\.swift",),
        pattern=r"^\[\d+/\d+\] Compiling \w+ (?P<value>\S+\.swift)$",
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("Done linting!",),
        pattern=r"^Done linting! Found \d+ violation",
        value="swiftlint",
    ),
)
