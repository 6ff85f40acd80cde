"""What holds for any tool: the habits that many share, joined with what each declares.

A script or a patch seldom shows which tool a word is meant for, so every tool's words count for all.
"""

import re
from collections.abc import Callable, Iterable

from bot.parsers import TOOLS
from bot.parsers.base import regex
from bot.parsers.launchers import TASK_RUNNERS
from bot.parsers.tool import SettingsFile, Tool


def _any_of(declared: Callable[[Tool], str], *shared: str) -> re.Pattern[str]:
    return regex("|".join(dict.fromkeys(filter(None, (*shared, *map(declared, TOOLS.values()))))))


def _paths_of(settings: Iterable[SettingsFile], *shared: str) -> re.Pattern[str]:
    names = dict.fromkeys(re.escape(file.name).replace(r"\*", "[^/]*") for file in settings)
    return regex(rf"(?:^|/)(?:{'|'.join((*shared, *names))})$")


SYNTAX_ERROR_CODE = regex(r"invalid-syntax|syntax(?:-?error)?")
ANY_FATAL_CODE = _any_of(lambda tool: tool.fatal)
# The codes under which a linter passes on its parser's or a compiler's complaint.
RELAYED_CODE = regex(r"syntax|pars|error|compile|typecheck")
FATAL_MESSAGE = regex(
    r"(?i)syntax ?error|parsing error|parse error|no such file or directory|file not found|too many errors"
    r"|^compilation terminated due to"
    r"|unclosed delimiter|^expected .*(?:before|after|found `)|^'.+' expected$|unterminated"
)
# Code that was never run, though a test runner or a script may be the one to say so.
DOES_NOT_COMPILE = regex(
    r"(?i)syntax ?error|indentationerror|parse error|compil(?:ation|e) (?:error|fail)|\[build failed\]"
)
# The codes of warnings that -Werror or `deny` made errors. They stop no compiler from finishing the file.
PROMOTED_CODE = regex(r"-w|c[45]\d{3}$|[a-z:-]+$")
# What stands in place of the `-w` of a warning's code, once it is an error or another tool reports it.
WARNING_ALIAS = regex(r"^-werror(?:=|,-w)|^clang-diagnostic-")

NARROWING_FLAG = _any_of(
    lambda tool: tool.flags.narrow, r"--?(?:\w+-)?(?:exclude|ignore|skip|deselect|disable|filter|quiet|allow)"
)
WIDENING_FLAG = _any_of(lambda tool: tool.flags.widen, r"--strict|--all-|--(?:\w+-)?(?:select|enable)")
HARMLESS_FLAG = _any_of(
    lambda tool: tool.flags.harmless, r"-(?:v+|q+)$|--(?:verbose|(?:no-)?colou?r|output-format|pretty|show-)"
)
STOP_FLAG = regex(r"(?<!\S)--?(?:fail-?fast|bail)\b")
RULE_SETS = frozenset(word for tool in TOOLS.values() for word in tool.flags.rule_sets)

FOLDER_UNIT_SUFFIXES = tuple(filter(None, (tool.units.are_folders_of for tool in TOOLS.values())))
OBJECT_SOURCES = (".c", ".cc", ".cpp", ".cxx")  # Each is compiled to an object of its own name.
BUILT_LAST = _any_of(lambda tool: tool.units.built_last)

SKIP_MARK = _any_of(lambda tool: tool.suite.skip, r"[.@](?:skip|todo|only)\b|\bx(?:it|test|describe)\(")
SKIPS_MANY = _any_of(lambda tool: tool.suite.skip_many, r"describe|\.only")
FOCUS_MARK = regex(r"\b(?:(?:it|test|describe|context)\.only|f(?:it|describe))\(['\"`]")
SELECTS_TESTS = _any_of(lambda tool: tool.suite.select, r"[.]skip\b")
HOLDS_CASES = _any_of(lambda tool: tool.suite.cases, r"""^\s*[(\[{"'\d-]|^\w+ *=""")
TITLED_CASE_SUFFIXES = tuple(filter(None, (tool.suite.titled_cases_in for tool in TOOLS.values())))
INLINE_TEST_SUFFIXES = (".rs", ".zig", ".d")
UNLOADED_FILE = _any_of(lambda tool: tool.suite.unloaded, r"^[^\s:]+\.(?:py|rb|[cm]?[jt]sx?)$")

_TASK_FILES = [file for runner in TASK_RUNNERS for file in runner.files]
# A build may start any tool, and hold its settings.
BUILD_FILES = (
    *_TASK_FILES,
    *(file for tool in TOOLS.values() if tool.compiles for file in tool.settings if not file.section),
)
CHECK_SETTINGS = _paths_of(
    [*_TASK_FILES, *(file for tool in TOOLS.values() if not tool.runs_the_code for file in tool.settings)],
    r"\.(?:\w+rc(?:\.\w+)?|\w*lintignore)|[^/]+\.(?:toml|ini|cfg)",
)
TEST_SETTINGS = _paths_of(
    [*_TASK_FILES, *(file for tool in TOOLS.values() if tool.runs_the_code for file in tool.settings)]
)
