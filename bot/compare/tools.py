"""What tools do after an error, which decides how much their silence proves."""

import re
from collections.abc import Hashable

from bot.compare.wording import rule
from bot.model.scan import Cause, Diagnostic, Kind, Severity
from bot.parsers import TOOLS

GENERAL = "general"

_FATAL_CODE = re.compile(
    r"invalid-syntax|syntax(?:-?error)?|e999|e902|e0001|ts1\d{3}|sc107[23]|c1\d{3}|lint/syntax|parse"
    r"|unknownmacro|internalasterror"
)
_FATAL_MESSAGE = re.compile(
    r"(?i)syntax ?error|parsing error|parse error|no such file or directory|file not found|too many errors"
    r"|^compilation terminated due to"
    r"|unclosed delimiter|^expected .*(?:before|after|found `)|^'.+' expected$|unterminated"
)
# The codes of warnings that -Werror or `deny` made errors. They stop no compiler from finishing the file.
_PROMOTED = re.compile(r"-w|c[45]\d{3}$|[a-z:-]+$")
# Build tools that check the whole program before they exit, however many errors it has.
_THOROUGH = frozenset({"tsc", "sphinx", "doxygen"})
# Linters that run inside a compiler, and stop where it does.
_IN_A_COMPILER = frozenset({"clippy", "rustdoc", "go-vet"})
# A syntax error in one file ends their checking of every other.
_WHOLE_PROGRAM = frozenset({"tsc", "mypy"})
# They print a total for each test program or module, and a failure there may keep the next from running.
_TOTAL_FOR_EACH_PROGRAM = frozenset(
    {"cargo-test", "junit", "googletest", "catch2", "doctest-cpp", "boost-test", "scalatest", "munit"}
)
# A project that takes up one of these has usually dropped another.
_RIVALS = (
    {"gcc", "clang", "msvc"},
    {"ruff", "flake8", "pylint"},
    {"mypy", "pyright", "ty"},
    {"eslint", "biome", "oxlint"},
    {"jest", "vitest", "mocha", "node-test"},
)
# They print their total when they find nothing, too.
_NEVER_SILENT = frozenset({"mypy", "pyright", "pytest", "unittest", "jest", "vitest", "mocha"})
# A test file that they cannot load does not keep the others from running.
_ISOLATING = frozenset({"jest", "vitest"})
# With these options a runner stops at a failure, and prints its usual total all the same.
_FAIL_FAST = re.compile(r"(?<!\S)--?(?:fail-?fast|bail)\b|\b(?:unittest\b[^\n;&|]* -v?f|mocha\b[^\n;&|]* -b)")
_UNLOADED = re.compile(r"^[^\s:]+\.(?:py|rb|[cm]?[jt]sx?)$|\b_FailedTest\b")
# Cargo names a package once, but builds these after its library, and not if that fails.
_LATER_TARGET = re.compile(r"(?:^|/)(?:(?:tests|examples|benches|src/bin)/.*|src/main)\.rs$")


def cause_of(tool: str) -> Cause:
    """A tool that is known only from a report or a matcher is taken for a linter."""
    return TOOLS[tool].cause if tool in TOOLS and tool != GENERAL else Cause.LINT


def compiles(tool: str) -> bool:
    """Whether it works file by file or unit by unit, and may stop or be spared some."""
    return (cause_of(tool) is Cause.BUILD and tool not in _THOROUGH) or tool in _IN_A_COMPILER


def kind_of(tool: str) -> str:
    """Compilers speak for one another about how far a build got. A linter speaks only for itself."""
    return Cause.BUILD if compiles(tool) else tool


def rivals_of(tool: str) -> set[str]:
    return next((rivals - {tool} for rivals in _RIVALS if tool in rivals), set())


def always_speaks(tool: str) -> bool:
    return tool in _NEVER_SILENT


def isolates_files(tool: str) -> bool:
    return tool in _ISOLATING


def fails_fast(script: str) -> bool:
    return _FAIL_FAST.search(script) is not None


def totals_once(tool: str) -> bool:
    return tool not in _TOTAL_FOR_EACH_PROGRAM and not compiles(tool)


def is_fatal(diagnostic: Diagnostic) -> bool:
    """Whether its tool gives up after it."""
    if _FATAL_CODE.fullmatch(rule(diagnostic.code)):
        return True
    if diagnostic.tool in _WHOLE_PROGRAM and diagnostic.severity is Severity.ERROR and _is_set_up(diagnostic):
        return True
    return diagnostic.severity is Severity.ERROR and _FATAL_MESSAGE.search(diagnostic.message) is not None


def _is_set_up(diagnostic: Diagnostic) -> bool:
    """Whether it is about a tool's settings or its list of files, and not about the code."""
    return diagnostic.line is None or (diagnostic.path or "").endswith(".json")


def quotas(diagnostic: Diagnostic) -> list[tuple[Hashable, int]]:
    """The groups that it counts towards, each with how many of them its tool prints by default."""
    tool = diagnostic.tool
    if tool == "golangci-lint":
        return [((tool, diagnostic.code, diagnostic.message), 3), ((tool, diagnostic.code), 50)]
    if tool == "javac":
        return [((tool, diagnostic.unit, diagnostic.severity), 100)]
    return [(tool, 20)] if tool == "biome" else []


def needs_a_clean_file(diagnostic: Diagnostic) -> bool:
    """Clang seeks unused declarations last, and not after an error, even one that -Werror made."""
    return diagnostic.tool == "clang" and rule(diagnostic.code).startswith(("-wunused-", "-wunneeded-"))


def is_raised_at_run_time(tool: str) -> bool:
    return tool == "python" or cause_of(tool) is Cause.TEST


def fatal_scope(tool: str, path: str | None) -> tuple[str, str | None]:
    """What a fatal error in this file ends."""
    return tool, None if tool in _WHOLE_PROGRAM else path


def breaks_build(diagnostic: Diagnostic) -> bool:
    is_error = diagnostic.severity is Severity.ERROR and diagnostic.kind is Kind.CODE
    return is_error and compiles(diagnostic.tool) and not _PROMOTED.match(rule(diagnostic.code))


def is_unloaded_file(test: Diagnostic) -> bool:
    """Runners report a file that they cannot load as one failed test, and run none of those in it."""
    return _UNLOADED.search(test.test or "") is not None


def unit_of(diagnostic: Diagnostic) -> str | None:
    """Go never names the packages that it compiles, but each is a folder."""
    if diagnostic.unit is None and diagnostic.path and diagnostic.path.endswith(".go"):
        return diagnostic.path.rpartition("/")[0] + "/"
    return diagnostic.unit


def is_built_after_its_unit(path: str) -> bool:
    return _LATER_TARGET.search(path) is not None
