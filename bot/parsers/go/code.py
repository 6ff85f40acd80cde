"""The compiler, vet and the linters. All print `file.go:line:column: message`, and name no severity."""

import re
from dataclasses import replace
from itertools import islice

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.failure_reasons import explains
from bot.parsers.shapes import NUMBER, PATH, is_carets, number, take
from bot.parsers.tool import Limit, Tool, Units, Works, files

PLACE_TRIGGER = r"\.go:[0-9]+:"
COMPLAINT = regex(
    rf"(?P<vet>vet(?:\.exe)?: )?(?P<path>{PATH}\.go):(?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?: "
    r"(?P<message>.+)"
)
_TABULATED = regex(
    rf"(?P<path>[^\s:]+\.go):(?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?  +(?P<code>[a-z][a-z0-9_]+)  +"
    r"(?P<message>\S.*)"
)
_STYLISH = regex(rf"  \((?P<line>{NUMBER}), (?P<column>{NUMBER})\) +(?P<code>[A-Z]+\d+) +(?P<message>.+)")
_STYLISH_FILE = "staticcheck.file"
_VERSION = regex(r"go version go(?P<version>[\w.]+) ")
_STATICCHECK = regex(r" \((?P<code>(?:S|SA|ST|QF|U)\d{4}|compile|config)\)$")
# The compiler ends some messages with one word in brackets too.
_LINTER = regex(r" \((?!overflows|truncated|untyped)(?P<code>[a-z][a-z0-9_]+)\)$")
_COMPILER = regex(
    r"^(?:undefined|undeclared name|cannot |syntax error|invalid |too many |not enough |assignment mismatch"
    r"|missing (?:return|function body|go\.sum)|no required module|could not import|unknown field|expected )"
    r"|(?:declared|imported)(?: as \w+)? (?:and|but) not used| undefined \(| redeclared|is not in std"
)
_VET = regex(
    r" format %| call (?:has|needs) |^unreachable code|^self-assignment| (?:passes|copies) lock"
    r"|unkeyed fields|^struct field |non-constant format|arg list ends with"
)
_GOLINT = regex(
    r"^(?:exported \w+ \S+ should|should (?:replace|omit|not)|comment on|don't use|receiver name)"
)
# cgo passes on the C compiler's own lines, and `-gcflags=-m` prints the optimiser's remarks.
_NOT_GO = regex(r"(?:fatal error|error|warning|note): ")
_REMARK = regex(
    r"^(?:can inline|inlining call|leaking param|moved to heap)|(?:escapes to heap|does not escape)$"
)
_PACKAGE = regex(r"# (?P<vetted>\[)?\S+(?: \[\S+\])?")
_LOGGED = regex(r"^[\d\[{]\S* |^[A-Z]{4,} |=|\t")
_RUNS_CODE = regex(r"\bgo (?:test|run)\b|\bgotestsum\b")
_COMMANDS = {
    "golangci-lint": r"\bgolangci-lint\b",
    "staticcheck": r"\bstaticcheck\b",
    "golint": r"\b(?:golint|revive)\b",
    "go-vet": r"\bgo vet\b",
    "go": r"\bgo (?:build|install|run|test)\b",
}
_PLAIN_TOOLS = {tool: regex(_COMMANDS[tool]) for tool in ("go-vet", "golint")}
# The compiler gives up on a package after ten errors.
_LINES_UNDER_PACKAGE = 40


def complaint(found: re.Match[str], tool: str) -> Diagnostic:
    return Diagnostic(
        tool=tool,
        severity=Severity.ERROR if tool == "go" else Severity.WARNING,
        message=found["message"],
        path=found["path"],
        line=number(found["line"]),
        column=number(found["column"]),
    )


def _plain_tool(cursor: Cursor, found: re.Match[str]) -> str | None:
    """Who printed a line that bears no mark of its tool. None if it is likely a program's own log."""
    if found["vet"] or (found["column"] and _COMPILER.search(found["message"])):
        return "go"
    above = islice(cursor.behind(), _LINES_UNDER_PACKAGE)
    heading = next((line for line in above if not (line.startswith("\t") or COMPLAINT.fullmatch(line))), "")
    package = _PACKAGE.fullmatch(heading)
    named = next((tool for tool, command in _PLAIN_TOOLS.items() if command.search(cursor.script)), None)
    if package:
        return "go-vet" if package["vetted"] or named == "go-vet" or _VET.search(found["message"]) else "go"
    if not named and _RUNS_CODE.search(cursor.script):
        return None
    # The standard logger prints a file and a line, but never a column.
    if not found["column"] and ("go-test" in cursor.memory or (cursor.script and not named)):
        return None
    return "golint" if _GOLINT.match(found["message"]) else named or "go-vet"


def _read_complaint(cursor: Cursor) -> Found | None:
    found = COMPLAINT.fullmatch(cursor.line)
    if not found or _NOT_GO.match(found["message"]) or _LOGGED.search(found["path"]):
        return None
    if _REMARK.search(found["message"]):
        return []
    # golangci-lint heads a package's compile errors with a place of its own.
    if found["message"] == "too many errors" or found["message"].startswith(": # "):
        return [Fact(Sign.STOPPED)]
    mark = _STATICCHECK.search(found["message"]) or _LINTER.search(found["message"])
    if mark:
        tool: str | None = "staticcheck" if _STATICCHECK.search(mark[0]) else "golangci-lint"
    else:
        tool = _plain_tool(cursor, found)
    if not tool:
        return None
    diagnostic = complaint(found, tool)
    quoted = list(islice(cursor.ahead(), 2))
    if len(quoted) == 2 and is_carets(quoted[1]):
        cursor.consume(2)
        diagnostic = replace(diagnostic, source=quoted[0].strip())
    else:
        take(cursor, lambda line: line.startswith("\t"))
    if mark:
        diagnostic = replace(diagnostic, code=mark["code"], message=found["message"][: mark.start()])
    # Code that does not compile is not analysed, and neither is what imports it.
    if tool == "go" or diagnostic.code in ("compile", "typecheck"):
        return [replace(diagnostic, severity=Severity.ERROR), Fact(Sign.STOPPED)]
    return [diagnostic]


def _read_tabulated(cursor: Cursor) -> Found | None:
    found = _TABULATED.fullmatch(cursor.line)
    return [from_groups(found, "golangci-lint", Severity.WARNING)] if found else None


def _read_stylish(cursor: Cursor) -> Found | None:
    if not (row := _STYLISH.fullmatch(cursor.line)):
        return None
    if (above := next(cursor.behind(), "")).endswith(".go") and not above.startswith(" "):
        cursor.memory[_STYLISH_FILE] = above
    path = cursor.memory.get(_STYLISH_FILE)
    return [from_groups(row, "staticcheck", Severity.WARNING, path=path)] if path else None


def _read_version(cursor: Cursor) -> Found | None:
    match = _VERSION.match(cursor.line)
    return [Fact(Sign.VERSION, "go", match["version"])] if match else None


PARSERS = (
    Parser(triggers=(PLACE_TRIGGER,), read=_read_complaint),
    Parser(triggers=(r"\.go:[0-9:]+  ",), read=_read_tabulated),
    Parser(triggers=(r"  (?:SA|ST|QF|S1|U1)[0-9]{3,4}  ",), read=_read_stylish),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"[0-9] issues[:.]", "golangci-lint found no issues"),
        pattern=r"^(?:\d+ issues:|0 issues\.|golangci-lint found no issues)$",
        value="golangci-lint",
    ),
    Parser(triggers=("go version go",), read=_read_version, evidence_only=True),
    explains(
        Cause.BUILD,
        (
            "go: updates to go",
            "go: errors parsing",
            r"requires go >= ",
            "missing go.sum entry",
            "import cycle not",
        ),
        r"go: (?:updates to go\.mod needed|errors parsing go\.mod|.* requires go >= ).*"
        r"|.*(?:missing go\.sum entry|import cycle not allowed).*",
        continues=r"\t",
    ),
    explains(
        Cause.LINT,
        ("diff current/go",),
        r"diff (?:-u )?current/go\.(?:mod|sum) .+",
        continues=r"[-+@ ]",
    ),
)

TOOLS = (
    Tool(
        name="go",
        title="go build",
        reads="compiler errors",
        cause=Cause.BUILD,
        command=_COMMANDS["go"],
        units=Units(are_folders_of=".go"),
    ),
    Tool(
        name="go-vet",
        title="go vet",
        reads="text",
        cause=Cause.LINT,
        command=_COMMANDS["go-vet"],
        fails_on_warnings=True,
        works=Works.BY_UNIT,
    ),
    Tool(
        name="staticcheck",
        title="Staticcheck",
        reads="text and stylish",
        cause=Cause.LINT,
        command=_COMMANDS["staticcheck"],
        fails_on_warnings=True,
        settings=files("staticcheck.conf"),
    ),
    Tool(
        name="golangci-lint",
        title="golangci-lint",
        reads="text and tab",
        cause=Cause.LINT,
        command=_COMMANDS["golangci-lint"],
        fails_on_warnings=True,
        limits=(Limit(3, per=("code", "message")), Limit(50, per=("code",))),
        settings=files(".golangci*"),
    ),
    Tool(
        name="golint",
        title="golint and revive",
        reads="text",
        cause=Cause.LINT,
        command=_COMMANDS["golint"],
        programs=("revive",),
        settings=files("revive.toml"),
    ),
)
