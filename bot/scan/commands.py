"""Which tools and wrappers a script runs, by the patterns in their declarations."""

import re
from functools import cache, lru_cache

from bot.parsers import TOOLS
from bot.parsers.base import regex
from bot.parsers.wrapper import Wrapper
from bot.parsers.wrappers import WRAPPERS

# The jobs of a matrix run the same scripts, so what follows from a script's text is worked out once.
for_each_script = lru_cache(maxsize=512)
_STARTED_BY = [(wrapper, regex(wrapper.command)) for wrapper in WRAPPERS.values() if wrapper.command]


def tools_run_by(script: str) -> list[str]:
    return _commands().search(script)


@for_each_script
def tools_in_script(script: str) -> tuple[str, ...]:
    """The same for a step's or a part's own text, which is short and comes again."""
    return tuple(tools_run_by(script))


@for_each_script
def wrappers_started_by(script: str) -> tuple[Wrapper, ...]:
    return tuple(wrapper for wrapper, command in _STARTED_BY if command.search(script))


@for_each_script
def names_a_mending_tool(command: str) -> bool:
    return any(name in command for name, tool in TOOLS.items() if tool.remedies)


class _Commands:
    """RE2 tries all of its patterns in one pass. Those that look around are left to `re`, one by one."""

    def __init__(self) -> None:
        import re2

        options = re2.Options()
        options.log_errors = False
        self._together = re2.Set.SearchSet(options)
        self._names: dict[int, str] = {}
        self._apart: dict[str, re.Pattern[str]] = {}
        for tool in TOOLS.values():
            if tool.command:
                try:
                    self._names[self._together.Add(tool.command)] = tool.name
                except re2.error:
                    self._apart[tool.name] = re.compile(tool.command)
        self._together.Compile()

    def search(self, script: str) -> list[str]:
        found = {self._names[index] for index in self._together.Match(script) or ()}
        found.update(name for name, command in self._apart.items() if command.search(script))
        return [name for name in TOOLS if name in found]


_commands = cache(_Commands)
