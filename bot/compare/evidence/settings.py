"""Whether a patch silences a diagnostic by changing its tool's settings."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial

from bot.compare.evidence.command_scope import CommandScope, covers
from bot.compare.message_identity import rule
from bot.compare.steps import called_in
from bot.compare.tools import declared
from bot.diff.changes import Changes
from bot.diff.path_resolution import basename
from bot.model.scan import Diagnostic
from bot.parsers import TOOLS
from bot.parsers.general import GENERAL
from bot.parsers.tool_traits import BUILD_FILES, CHECK_SETTINGS, RULE_SETS

_SETTING = re.compile(r"[\w@./*:+-]+")
_EXCLUDES = re.compile(r"(?i)exclude|ignore")
_TURNED_OFF = re.compile(r"""(?<![\w@/-])([\w@/-]+)["']? ?[:=][ \["']{0,3}(?:off|allow|false|0)\b""")
_RUNS = re.compile(r'\t|\s*"[\w:-]+": "[a-z]')
_SECTION = re.compile(r"\[{1,2}(?P<name>[\w.:*, -]{1,200})\]{1,2}")
_LONGEST = 1000
_PUNCTUATION = re.compile(r"""["',]""")


class _Lines:
    """One side's changed lines, in the settings that a tool may read."""

    def __init__(self, changes: Changes, tool: str) -> None:
        self.lines: list[str] = []
        self.words: set[str] = set()
        self.exclusions: set[str] = set()
        for path in filter(CHECK_SETTINGS.search, changes.paths):
            for heading, lines in changes.excerpts(path):
                excluding = is_list = path.endswith("ignore")
                section = _section(heading)
                for line, code in lines:
                    section = _section(code) or section
                    if "=" in code or ":" in code:
                        excluding = is_list or _EXCLUDES.search(code) is not None
                    if changes.touches(path, line) and not _is_another_tools(path, section, code, tool):
                        self._add(code[:_LONGEST], excluding)

    def _add(self, code: str, excluding: bool) -> None:
        words = {word.strip(":") for word in _SETTING.findall(code)}
        words |= {word.rpartition(":")[2] for word in words}
        self.lines.append(code)
        self.words |= words
        self.exclusions |= words - {"", "."} if excluding else set()

    def calls(self, tool: str) -> str:
        """The lines that run the tool, as in a Makefile or among npm's scripts."""
        lines = [_PUNCTUATION.sub(" ", line) for line in self.lines if _RUNS.match(line)]
        return "\n".join(line for line in lines if called_in(line, tool) is not None)


def _section(line: str) -> str | None:
    header = _SECTION.fullmatch(line.strip())
    return header["name"] if header else None


def _is_another_tools(path: str, section: str | None, code: str, tool: str) -> bool:
    """Whether the file, the section or a task's command is known to be for other tools only."""
    if _RUNS.match(code) and called_in(code, tool) is None:
        return any(called_in(code, name) is not None for name, each in TOOLS.items() if not each.compiles)
    owners = _owners(basename(path), section)
    return bool(owners) and tool in TOOLS and tool != GENERAL and tool not in owners


@lru_cache(1024)
def _owners(name: str, section: str | None) -> frozenset[str]:
    """The tools that read this file, or this section of it. Empty where any tool might."""
    if any(fnmatchcase(name, file.name) and file.section in (None, section) for file in BUILD_FILES):
        return frozenset()
    readers = [
        (tool, file) for tool in TOOLS.values() for file in tool.settings if fnmatchcase(name, file.name)
    ]
    owners = {tool.name for tool, file in readers if _is_within(section, file.section)}
    # A table such as `[tool.black]` is some other tool's, though we may not know that tool.
    is_shared = any(file.section for _, file in readers)
    return frozenset(owners or ([section] if section and is_shared else []))


def _is_within(section: str | None, own: str | None) -> bool:
    return own is None or (
        section is not None and re.match(rf"{re.escape(own)}(?:$|[.:-])", section) is not None
    )


class SettingsChange:
    """What the patch does to one tool's settings."""

    def __init__(self, forward: Changes, backward: Changes, tool: str) -> None:
        old, new = _Lines(forward, tool), _Lines(backward, tool)
        self._removed, added = set(map(rule, old.words - new.words)), set(map(rule, new.words - old.words))
        self._named = added.union(map(rule, _TURNED_OFF.findall("\n".join(new.lines))))
        drops_many = "-w" in new.words - old.words or not RULE_SETS.isdisjoint(self._removed)
        self._is_excluded = cache(partial(covers, new.exclusions - old.words))
        self._scope = CommandScope(old.calls(tool), new.calls(tool), tool)
        self._mutes_rules = self._scope.mutes_rules or (drops_many and bool(declared(tool).flags.rule_sets))

    def may_silence(self, diagnostic: Diagnostic, path: str | None) -> bool:
        """For a diagnostic of the base, whose file the head calls `path`."""
        code = rule(diagnostic.code)
        names = code, code.replace("-w", "-wno-", 1), code.rpartition("::")[2]
        if self._mutes_rules or (code and (code in self._removed or not self._named.isdisjoint(names))):
            return True
        return path is not None and (
            self._is_excluded(path) or self._scope.leaves_out(diagnostic.path or "", path)
        )
