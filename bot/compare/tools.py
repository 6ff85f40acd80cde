"""What a diagnostic means for the rest of its tool's work, by that tool's declaration."""

import re
from collections.abc import Hashable
from functools import lru_cache

from bot.compare.message_identity import rule
from bot.model.scan import Cause, Diagnostic, Kind, Severity
from bot.parsers import TOOLS, tool_traits
from bot.parsers.general import GENERAL
from bot.parsers.tool import Closes, Tool, Works

# A tool that is known only from a report, a matcher or a shared format may be any linter.
_UNDECLARED = Tool(name="", title="", reads="", cause=Cause.LINT, fatal=tool_traits.ANY_FATAL_CODE.pattern)


def declared(tool: str) -> Tool:
    return _UNDECLARED if tool == GENERAL else TOOLS.get(tool, _UNDECLARED)


@lru_cache(1024)
def compiles(tool: str) -> bool:
    """Whether it works unit by unit, and may stop or be spared some."""
    return declared(tool).compiles


def kind_of(tool: str) -> str:
    """Compilers speak for one another about how far a build got. A linter speaks only for itself."""
    return Cause.BUILD if compiles(tool) else tool


def rivals_of(tool: str) -> set[str]:
    family = declared(tool).family
    return {name for name, other in TOOLS.items() if other.family is family} - {tool} if family else set()


def always_speaks(tool: str) -> bool:
    return declared(tool).closes is Closes.ALWAYS


@lru_cache(4096)
def _has_code(pattern: str, code: str | None) -> bool:
    return bool(pattern and re.fullmatch(pattern, rule(code)))


def would_fail(diagnostic: Diagnostic) -> bool:
    """Whether its tool cannot pass while it has this to say."""
    return diagnostic.severity is Severity.ERROR or declared(diagnostic.tool).fails_on_warnings


def is_fatal(diagnostic: Diagnostic) -> bool:
    """Whether its tool gives up after it."""
    tool, code = declared(diagnostic.tool), diagnostic.code
    if tool_traits.SYNTAX_ERROR_CODE.fullmatch(rule(code)) or _has_code(tool.fatal, code):
        return True
    if diagnostic.severity is not Severity.ERROR:
        return False
    if tool.works is Works.BY_PROGRAM and _is_set_up(diagnostic):
        return True
    # A rule of style may use a parser's words, as in "expected 2 blank lines after class".
    if code and not tool.compiles and not tool_traits.RELAYED_CODE.search(rule(code)):
        return False
    return tool_traits.FATAL_MESSAGE.search(diagnostic.message) is not None


def _is_set_up(diagnostic: Diagnostic) -> bool:
    """Whether it is about a tool's settings or its list of files, and not about the code."""
    return diagnostic.line is None or (diagnostic.path or "").endswith(".json")


def quotas(diagnostic: Diagnostic) -> list[tuple[Hashable, int]]:
    """The groups that it counts towards, each with how many of them its tool prints by default."""
    return [
        ((diagnostic.tool, limit, *(getattr(diagnostic, field) for field in limit.per)), limit.most)
        for limit in declared(diagnostic.tool).limits
    ]


def needs_a_clean_file(diagnostic: Diagnostic) -> bool:
    return _has_code(declared(diagnostic.tool).needs_clean_file, diagnostic.code)


def is_about_many_files(diagnostic: Diagnostic) -> bool:
    """As duplicated code and import cycles are."""
    return _has_code(declared(diagnostic.tool).about_many_files, diagnostic.code)


def fatal_scope(tool: str, path: str | None) -> tuple[str, str | None]:
    """What a fatal error in this file ends."""
    return tool, None if declared(tool).works is Works.BY_PROGRAM else path


def breaks_build(diagnostic: Diagnostic) -> bool:
    if diagnostic.severity is not Severity.ERROR or diagnostic.kind is not Kind.CODE:
        return False
    return compiles(diagnostic.tool) and not tool_traits.PROMOTED_CODE.match(rule(diagnostic.code))


def is_unloaded_file(test: Diagnostic) -> bool:
    """Runners report a file that they cannot load as one failed test, and run none of those in it."""
    return tool_traits.UNLOADED_FILE.search(test.test or "") is not None


def unit_of(diagnostic: Diagnostic) -> str | None:
    """The unit that its tool named, or its folder in a language where each folder is one."""
    path = diagnostic.path
    if diagnostic.unit is None and path and path.endswith(tool_traits.FOLDER_UNIT_SUFFIXES):
        return path.rpartition("/")[0] + "/"
    return diagnostic.unit
