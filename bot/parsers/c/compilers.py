"""gcc and clang, and the analysers that print as they do."""

import posixpath
from collections.abc import Iterable
from itertools import chain, islice, pairwise

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, Found, LineParser, Parser, Rank, Sign, regex
from bot.parsers.c.codes import split_code
from bot.parsers.c.fixits import fixits
from bot.parsers.shapes import (
    LABELS,
    NUMBER,
    PLACE,
    SEVERITY_AFTER_COLON,
    WHOLE_PATH,
    in_gutter,
    is_carets,
    is_indented,
    number,
    quoted_source,
    severity_of,
    without_label,
)
from bot.parsers.tool import Family, Flags, Tool, Units, files

# Keys in `Cursor.memory` that the readers of build tools fill.
COMPILER = "c.compiler"
NINJA_FOLDER = "c.ninja_folder"
_UNIT = "c.unit"

SOURCE_SUFFIX = r"\.(?:c|cc|cp|cpp|cxx|c\+\+|C|cppm|ixx|m|mm|cu|hip|S)"
_SOURCE = regex(rf"{SOURCE_SUFFIX}$")
# The standard library's headers have no suffix.
C_FAMILY = regex(
    rf".*{SOURCE_SUFFIX}|.*\.(?:h|hh|hp|hpp|hxx|h\+\+|H|cuh|inc|inl|ipp|tpp|tcc|txx|def|ino|pch|s|l|ll|y|yy)"
    r"|.*[\\/]c\+\+[\\/].*|<[\w -]+>"
)
_HEADLINE = regex(
    rf"{LABELS}{PLACE}(?::(?:\{{[\d:-]+\}})+)?: "
    r"(?P<severity>warning|(?:fatal |internal compiler )?error|sorry, unimplemented"
    r"|style|performance|portability): +(?P<message>\S.*)"
)
_WRAPPED = regex(r"   [^ ]")
_MOST_WRAPPED_LINES = 10
_NOTE = regex(rf"\s*+{WHOLE_PATH}(?::{NUMBER}){{0,2}}+: note: ")
_INCLUDED = regex(rf"(?:\s*+In file included|\s*) from (?P<path>{WHOLE_PATH}):\d[\d:]*[,:]$")
_SCOPE = regex(
    rf"\s*+(?P<path>{WHOLE_PATH}): (?:In [a-z]|At (?:global scope|top level))|In function |\s+inlined from "
)
_LINKER_SCOPE = regex(r": in function `[^'`]+':$")
_REQUIRED = regex(rf"\s*{PLACE}:  +(?:recursively )?(?:required|instantiated|in) ")
_CLANG_TOTAL = regex(r"\s*\d+ (?:warning|error)s?(?: and \d+ errors?)? generated")
_DRIVER = regex(
    r"\s*(?P<driver>(?:[\w./+-]*[/-])?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+|clang-cl|cc1|cc1plus|lto1)"
    r"(?:-[\d.]+)?(?:\.exe)?|<command[ -]line>|<built-in>): "
    r"(?P<severity>warning|(?:fatal )?error): (?P<message>.+)"
)


def is_aside(line: str) -> bool:
    """Whether a compiler's line only places the next message, or counts those before it."""
    return any(form.match(line) for form in (_INCLUDED, _SCOPE, _CLANG_TOTAL))


def _unwrapped(message: str, following: Iterable[str]) -> tuple[str, int]:
    """The message that `-fmessage-length` has wrapped, and how many more lines it took."""
    if not message.endswith("]"):
        whole = message
        for count, line in enumerate(islice(following, _MOST_WRAPPED_LINES)):
            # An old gcc quotes source with such an indent, so it takes a gutter or a code to be sure.
            if in_gutter(line):
                return whole, count
            if not _WRAPPED.match(line):
                break
            whole += line.strip() if whole.endswith("[") else f" {line.strip()}"
            if (split_code(whole).code or "").startswith("-W"):
                return whole, count + 1
    return message, 0


def explanation(following: Iterable[str]) -> list[str]:
    """The quotations and notes under a message. An include chain is one's only if a note ends it."""
    lines: list[str] = []
    kept = 0
    after_carets = False
    for line, below in pairwise(chain(following, [""])):
        after_carets, was_after_carets = is_carets(line), after_carets
        if after_carets or in_gutter(line) or _NOTE.match(line):
            kept = len(lines) + 1
        elif _HEADLINE.match(line):
            break
        elif is_carets(below) or (was_after_carets and is_indented(line) and _NOTE.match(below)):
            kept = len(lines) + 1
        elif not _INCLUDED.match(line):
            break
        lines.append(line)
    return lines[:kept]


def _lead_in(preceding: Iterable[str]) -> tuple[list[str], list[str]]:
    """The include chain, scope and template backtrace above a message, and the files that they name."""
    lines: list[str] = []
    paths: list[str] = []
    quoted = 0
    for line in preceding:
        # Since version 14, gcc quotes a line and its carets under "required from here".
        if in_gutter(line) and quoted < 2:
            quoted += 1
            continue
        match = _REQUIRED.match(line) if ":  " in line else None
        match = match or (None if quoted else _INCLUDED.match(line) or _SCOPE.match(line))
        if not match:
            break
        quoted = 0
        lines.append(line)
        paths.append(match["path"] or "")
    return lines[::-1], paths


def _rejects_a_candidate(preceding: Iterable[str]) -> bool:
    """Whether an error only says why an overload did not fit, and so belongs to the error about the call."""
    for line in preceding:
        if not (in_gutter(line) or _REQUIRED.match(line) or _INCLUDED.match(line) or _SCOPE.match(line)):
            return line.endswith("template argument deduction/substitution failed:")
    return False


def _compiler(cursor: Cursor, message: str, lead_in: list[str]) -> str:
    """Whether gcc or clang printed a message that either could have."""
    if "‘" in message or any(_SCOPE.match(line) for line in lead_in):
        return "gcc"
    if COMPILER not in cursor.memory:
        counted = any(_CLANG_TOTAL.match(line) for line in cursor.ahead())
        cursor.memory[COMPILER] = "clang" if counted else "gcc"
    return str(cursor.memory[COMPILER])


def _unit(cursor: Cursor, paths: Iterable[str]) -> str | None:
    """The translation unit. A compiler names it for the first message in a header, and not again."""
    if unit := next(filter(_SOURCE.search, paths), None):
        cursor.memory[_UNIT] = _from_ninja_folder(cursor, unit)
    return cursor.memory.get(_UNIT)


def _from_ninja_folder(cursor: Cursor, path: str) -> str:
    # Ninja never says that it left its folder, so only the paths that climb out of it are taken as its own.
    if path.startswith("../") and NINJA_FOLDER in cursor.memory:
        return posixpath.normpath(f"{cursor.memory[NINJA_FOLDER]}/{path}")
    return path


def read_message(cursor: Cursor) -> Found | None:
    headline = _HEADLINE.match(cursor.line)
    if not headline:
        return None
    path = without_label(headline["path"])
    said, wrapped = _unwrapped(headline["message"].rstrip(), cursor.ahead())
    message, code, tool = split_code(said)
    above, named = _lead_in(cursor.behind())
    # An included file may have any name.
    is_c = (code or "").startswith("-W") or C_FAMILY.fullmatch(path) or any(map(_SOURCE.search, named))
    # A quote shows source code that only holds such a message in a string.
    if '"' in path or not is_c:
        return None
    below = [] if wrapped else cursor.quotation()
    below += explanation(cursor.ahead(wrapped + len(below)))
    cursor.consume(wrapped + len(below))
    if headline["severity"] == "error" and _rejects_a_candidate(cursor.behind()):
        return []
    if not headline["column"] and _LINKER_SCOPE.search(next(cursor.behind(), "")):
        tool = "ld"
    tool = tool or _compiler(cursor, message, above)
    is_error = "error" in headline["severity"] or headline["severity"].startswith("sorry")
    in_file = not path.startswith("<") and path != "nofile"
    line = number(headline["line"]) if in_file else None
    column = number(headline["column"]) if in_file else None
    after = cursor.ahead(wrapped + len(below))
    diagnostic = Diagnostic(
        tool=tool,
        severity=Severity.ERROR if is_error else Severity.WARNING,
        code=code,
        message=message,
        path=_from_ninja_folder(cursor, path) if in_file else None,
        line=line,
        column=column,
        fix=fixits(path, line, column, message, below, after) if below and line and column else (),
        source=quoted_source(below, line),
        unit=_unit(cursor, [path, *named]) if tool in ("gcc", "clang") else None,
        # A long backtrace would push the message itself out of an excerpt.
        text="\n".join([*above[-5:], cursor.line[: headline.start("message")] + said, *below]),
    )
    return [diagnostic, Fact(Sign.STOPPED)] if headline["severity"] == "fatal error" else [diagnostic]


def read_driver_message(cursor: Cursor) -> Found | None:
    match = _DRIVER.match(cursor.line)
    if not match:
        return None
    message, code, _ = split_code(match["message"].rstrip())
    if "Killed" in message:
        return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.INFRASTRUCTURE)]
    if "command failed" in message:
        return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.BUILD)]
    return [
        Diagnostic(
            tool="clang" if "clang" in match["driver"] else "gcc",
            severity=severity_of(match["severity"]) or Severity.ERROR,
            code=code,
            message=message,
        )
    ]


PARSERS = (
    Parser(
        triggers=(
            SEVERITY_AFTER_COLON,
            r"(?:style|performance|portability|compiler error|unimplemented): ",
        ),
        read=read_message,
        rank=Rank.BROAD,
    ),
    LineParser(
        tool="clang",
        triggers=("errors emitted",),
        pattern=r"fatal error: (?P<message>too many errors emitted), stopping now.*",
        severity=Severity.ERROR,
    ),
    LineParser(
        tool="gcc",
        triggers=("terminated due to -",),
        pattern=r"(?P<message>compilation terminated due to -\S+)\.",
        severity=Severity.ERROR,
    ),
    Parser(triggers=(SEVERITY_AFTER_COLON,), read=read_driver_message, rank=Rank.BROAD),
)

# The files in which a build gives a compiler its flags.
BUILD_FILES = files(
    "Makefile",
    "makefile",
    "GNUmakefile",
    "*.mk",
    "CMakeLists.txt",
    "*.cmake",
    "CMakePresets.json",
    "meson.build",
)
_FLAGS = Flags(
    narrow="-w$|-Wno-(?!error)",
    widen=r"-W(?!error|no-|l,)\w|--?pedantic",
    harmless="-Werror$",
    rule_sets=("-wall", "-wextra", "-wpedantic", "-pedantic"),
)

TOOLS = (
    Tool(
        name="gcc",
        title="GCC",
        reads="Warnings and errors, with include chains and template backtraces, in any of its languages",
        cause=Cause.BUILD,
        command=r"(?<![\w.-])(?:gcc|g\+\+|cc|c\+\+)(?:-\d+)?\s",
        programs=("cc", "g++", "c++"),
        family=Family.C_COMPILERS,
        settings=BUILD_FILES,
        flags=_FLAGS,
        units=Units(are_arguments=True),
    ),
    Tool(
        name="clang",
        title="Clang",
        reads="Warnings and errors, also from clang-cl and the static analyser",
        cause=Cause.BUILD,
        command=r"\bclang(?:\+\+|-cl)?(?:-\d+)?\s",
        family=Family.C_COMPILERS,
        needs_clean_file=r"-w(?:unused|unneeded)-.*",
        settings=BUILD_FILES,
        flags=_FLAGS,
        units=Units(are_arguments=True),
    ),
    Tool(
        name="clang-tidy",
        title="clang-tidy",
        reads="Text",
        cause=Cause.LINT,
        command=r"\bclang-tidy\b",
        settings=files(".clang-tidy"),
    ),
)
