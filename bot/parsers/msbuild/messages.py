"""MSBuild's canonical format: `origin(place): category code: text [project]`."""

import ntpath
import re
from itertools import takewhile

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.c.codes import split_code
from bot.parsers.c.compilers import BUILD_FILES
from bot.parsers.shapes import LABELS, NUMBER, SEVERITY_AFTER_COLON, WHOLE_PATH, number, without_label
from bot.parsers.tool import Family, Flags, Tool, files

# The compilers translate the category when they run outside MSBuild.
_WARNING = "warning|warnung|avertissement|advertencia|avviso|aviso|предупреждение|警告|경고"
_ERROR = "error|fehler|erreur|errore|erro|ошибка|错误|エラー|오류"
# Each word goes without its first letter, which may be a capital.
_CODE_TRIGGER = "(?:{}|ARNING|RROR) [A-Za-z]+[0-9][0-9A-Za-z_.-]* ? ?:".format(
    "|".join(word[1:] for word in f"{_WARNING}|{_ERROR}".split("|"))
)
_CANONICAL = regex(
    rf"{LABELS}(?:(?P<origin>{WHOLE_PATH}): {{1,2}})??(?P<subcategory>(?:[A-Za-z]+  ?){{0,2}}?)"
    rf"(?i:(?P<warning>{_WARNING})|{_ERROR})(?: #?(?P<code>\w[\w.-]*))? {{0,2}}:(?P<text>.*)"
)
_PLACE = regex(rf"\((?P<line>{NUMBER})(?:-\d+)?(?:, ?(?P<column>{NUMBER})(?:-\d+|,\d+,\d+)?)?\)$")
_PROJECT = regex(r" \[(?P<project>[^\[\]]+\.(?:\w{0,8}proj|slnx?|targets))(?:::[^\[\]:]*)?\]$")
_COMPILING = regex(r" \(compiling source file [^()]*\)$")
# With /MP, one compiler's message can begin before another has ended its line.
_RUN_ON = regex(r"(?<=\))[A-Za-z]:\\[^:]{1,300}\(\d[\d,]*\): (?:warning|error) C\d{4}: ")
_NOTE = regex(r"\) ?: (?:note|message) ?:|^ {6,}[^ ]")
_CODE = regex(r"(?P<family>[A-Za-z]+)\d+")
_MICROSOFT_CODE = regex(r"(?:C|CS|FS|BC|LNK|MSB|NU|NETSDK)\d{4}")
_FILE = regex(r"\.\w+$")
_BINARY = regex(r"(?i)\.(?:obj|o|lib|exe|dll|exp|res)\)?$")
_TOOL_BY_FAMILY = {"C": "msvc", "D": "msvc", "LNK": "msvc", "RC": "msvc", "NU": "nuget"}
_TOOL_BY_SUFFIX = {".cs": "csc", ".razor": "csc", ".cshtml": "csc", ".fs": "fsc", ".fsi": "fsc", ".vb": "vbc"}
_FORMAT_CODES = ("WHITESPACE", "IMPORTS", "FINALNEWLINE", "ENDOFLINE", "CHARSET")


def _tool(code: str | None, path: str) -> str:
    if code in _FORMAT_CODES:
        return "dotnet-format"
    family = match["family"] if (match := _CODE.fullmatch(code or "")) else ""
    return _TOOL_BY_FAMILY.get(family) or _TOOL_BY_SUFFIX.get(ntpath.splitext(path)[1], "msbuild")


def _is_canonical(match: re.Match[str], placed: bool) -> bool:
    """Prose has this shape too. With no place, it takes a real code or MSBuild's own spacing."""
    origin, code = match["origin"] or "", match["code"] or ""
    if _MICROSOFT_CODE.fullmatch(code):
        return True
    is_code = bool(_CODE.fullmatch(code))
    if code.startswith("TS") and is_code:
        return False
    if not is_code and match["subcategory"].lower() not in ("", "fatal "):
        return False
    if placed:
        return True
    names_file = bool(_FILE.search(origin.rstrip()))
    if code:
        return is_code and (origin.endswith(" ") or names_file)
    return origin.endswith(" ") and (origin.isupper() or names_file)


def _continues(match: re.Match[str], previous: str) -> bool:
    """MSBuild repeats the origin and code before every line of a long message."""
    head = match.string[: match.start("text")].lstrip()
    return head in previous and (match["text"].startswith("  ") or not match["code"])


def _text(cursor: Cursor) -> str:
    notes = takewhile(lambda line: _NOTE.search(line) and not _CANONICAL.match(line), cursor.ahead())
    return "\n".join([cursor.line.strip(), *notes])


def read_message(cursor: Cursor) -> Found | None:
    if "(compiling source" not in cursor.line or not (second := _RUN_ON.search(cursor.line)):
        return _read_one(cursor, cursor.line)
    parts = cursor.line[: second.start()], cursor.line[second.start() :]
    return [found for part in parts for found in _read_one(cursor, part) or ()]


def _read_one(cursor: Cursor, line: str) -> Found | None:
    if not (match := _CANONICAL.match(line)):
        return None
    origin, code = (match["origin"] or "").rstrip(), match["code"]
    place = _PLACE.search(origin)
    if not _is_canonical(match, bool(place)):
        return None
    path = without_label(origin[: place.start()].rstrip() if place else origin)
    is_file = bool(_FILE.search(path) or (place and ntpath.dirname(path))) and not _BINARY.search(path)
    if place and not (is_file or code):
        return None
    message, project = match["text"].rstrip(), ""
    if suffix := _PROJECT.search(message):
        message, project = message[: suffix.start()], suffix["project"]
    message = _COMPILING.sub("", message).strip()
    may_continue = match["text"].startswith("  ") or not (code or place)
    if not message or (may_continue and _continues(match, next(cursor.behind(), ""))):
        return []
    tool = _tool(code, path)
    if not code and (flagged := split_code(message)).code and flagged.tool != "cppcheck":
        message, code, tool = flagged.message, flagged.code, flagged.tool or "clang"
    if project and not ntpath.isabs(path):
        path = ntpath.join(ntpath.dirname(project), path)
    return [
        Diagnostic(
            tool=tool,
            severity=Severity.WARNING if match["warning"] else Severity.ERROR,
            code=code,
            message=message,
            path=path if is_file else None,
            line=number(place["line"]) if place and is_file else None,
            column=number(place["column"]) if place and is_file else None,
            unit=ntpath.splitext(ntpath.basename(project))[0] or None,
            text=_text(cursor),
        )
    ]


def read_result(cursor: Cursor) -> Found | None:
    line = cursor.line.strip()
    if line == "Build FAILED.":
        return [Fact(Sign.STOPPED)]
    return [Fact(Sign.FINISHED, "msbuild")] if line == "Build succeeded." else None


PARSERS = (
    Parser(
        triggers=(f"[^0-9]{SEVERITY_AFTER_COLON}", _CODE_TRIGGER, r"\) ?: +(?:Warning|Error)"),
        read=read_message,
        rank=Rank.BROAD,
    ),
    Parser(triggers=(r"Build (?:FAILED|succeeded)\.",), read=read_result),
    FactLine(
        sign=Sign.BUILT,
        triggers=(" -> (?:[A-Z]:|/home/|/Users/|/src/|/app/|/__w/)",),
        pattern=r"^\s*(?P<value>[^\s>]+?)(?:\.vcxproj)? -> .+\.(?:dll|exe|lib|pyd)$",
    ),
    FactLine(
        sign=Sign.RAN,
        triggers=("Optimizing Compiler Version",),
        pattern=r"Microsoft \(R\) C/C\+\+ Optimizing",
        value="msvc",
    ),
)

_DOTNET_BUILD = r"(?i:\bmsbuild\b|\bdotnet (?:build|publish|pack|test|run)\b)"
TOOLS = (
    Tool(
        name="msbuild",
        title="MSBuild",
        reads="Its canonical format, whichever task prints it",
        cause=Cause.BUILD,
        command=_DOTNET_BUILD,
        fatal=r"ts1\d{3}",
        settings=files("*.props", "*.targets", "*.csproj", "*.fsproj", "*.vbproj", "*.vcxproj"),
    ),
    Tool(
        name="msvc",
        title="MSVC",
        reads="cl, link and rc, alone or under MSBuild",
        cause=Cause.BUILD,
        command=r"(?i:\bmsbuild\b|(?<![\w.-])cl(?:\.exe)?\s)",
        family=Family.C_COMPILERS,
        fatal=r"c1\d{3}",
        settings=(*BUILD_FILES, *files("*.vcxproj", "*.props")),
        flags=Flags(widen="/W[34a]", rule_sets=("/w4",)),
    ),
    Tool(
        name="csc",
        title="C#",
        reads="The compiler and analysers",
        cause=Cause.BUILD,
        command=_DOTNET_BUILD,
        settings=files("*.csproj", "*.props", ".editorconfig", "*.globalconfig"),
    ),
    Tool(
        name="fsc",
        title="F#",
        reads="The compiler",
        cause=Cause.BUILD,
        command=_DOTNET_BUILD,
        settings=files("*.fsproj", "*.props"),
    ),
    Tool(
        name="vbc",
        title="Visual Basic",
        reads="The compiler",
        cause=Cause.BUILD,
        command=_DOTNET_BUILD,
        settings=files("*.vbproj", "*.props", ".editorconfig"),
    ),
    Tool(
        name="nuget",
        title="NuGet",
        reads="Warnings and errors while restoring",
        cause=Cause.BUILD,
        command=r"\bnuget\b|\bdotnet (?:restore|build)\b",
        settings=files("*.csproj", "*.props", "nuget.config", "NuGet.Config"),
    ),
    Tool(
        name="dotnet-format",
        title="dotnet format",
        reads="`--verify-no-changes`",
        cause=Cause.LINT,
        command=r"\bdotnet[ -]format\b",
        settings=files(".editorconfig"),
    ),
)
