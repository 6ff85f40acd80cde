"""Whether a patch silences a diagnostic by changing its tool's settings."""

import re
from functools import cache, partial

from bot.compare.evidence.scope import CommandScope, covers
from bot.compare.steps import called_in
from bot.compare.tools import declared
from bot.compare.wording import rule
from bot.diff.changes import Changes
from bot.model.scan import Diagnostic
from bot.parsers.conventions import CHECK_SETTINGS, RULE_SETS

_SETTING = re.compile(r"[\w@./*:+-]+")
_EXCLUDES = re.compile(r"(?i)exclude|ignore")
_TURNED_OFF = re.compile(r"""(?<![\w@/-])([\w@/-]+)["']? ?[:=][ \["']{0,3}(?:off|allow|false|0)\b""")
_RUNS = re.compile(r'\t|\s*"[\w:-]+": "[a-z]')
_LONGEST = 1000
_PUNCTUATION = re.compile(r"""["',]""")


class _Lines:
    """One side's changed lines, in the files that hold settings."""

    def __init__(self, changes: Changes) -> None:
        self.lines: list[str] = []
        self.words: set[str] = set()
        self.exclusions: set[str] = set()
        for path in filter(CHECK_SETTINGS.search, changes.paths):
            for _, lines in changes.excerpts(path):
                excluding = is_list = path.endswith("ignore")
                for line, code in lines:
                    if "=" in code or ":" in code:
                        excluding = is_list or _EXCLUDES.search(code) is not None
                    if changes.touches(path, line):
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


class SettingsChange:
    def __init__(self, forward: Changes, backward: Changes) -> None:
        old, new = _Lines(forward), _Lines(backward)
        self._removed, added = set(map(rule, old.words - new.words)), set(map(rule, new.words - old.words))
        self._named = added.union(map(rule, _TURNED_OFF.findall("\n".join(new.lines))))
        self._drops_many = "-w" in new.words - old.words or not RULE_SETS.isdisjoint(self._removed)
        self._is_excluded = cache(partial(covers, new.exclusions - old.words))
        self._scope = cache(lambda tool: CommandScope(old.calls(tool), new.calls(tool), tool))

    def may_silence(self, diagnostic: Diagnostic, path: str | None) -> bool:
        """For a diagnostic of the base, whose file the head calls `path`."""
        code, scope = rule(diagnostic.code), self._scope(diagnostic.tool)
        names = code, code.replace("-w", "-wno-", 1), code.rpartition("::")[2]
        if code and (code in self._removed or not self._named.isdisjoint(names)):
            return True
        if scope.mutes_rules or (self._drops_many and declared(diagnostic.tool).flags.rule_sets):
            return True
        return path is not None and (self._is_excluded(path) or scope.leaves_out(diagnostic.path or "", path))
