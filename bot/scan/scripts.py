"""A shell script as its commands, read well enough to tell where each runs and whether it is repeated.

It keeps the keywords and brackets between commands. For a command's words, see `compare.evidence.shell`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.parsers.base import regex
from bot.parsers.launchers import TASK_RUNNERS
from bot.scan.commands import tools_run_by

# Stands for the tools of a command such as `npm test`, which could start any.
ANY_TOOL = ""

_RUNNERS = frozenset(("pre-commit", *(runner.name for runner in TASK_RUNNERS)))
_MARKS = regex(r"&&|\|\||[;|\n()]")
# The marks in these cut no command, as in `-run 'A|B'` and `-j$(nproc)`, unless a whole script is quoted.
_ARGUMENT = regex(r"""'[^'\n]{0,500}'|"[^"\n]{0,500}"|(?<!=)\$\(\w++\)""")
_HOLDS_COMMANDS = regex(r"&&|\|\||;| \| |\$\((?!\w++\))")
_KEYWORDS = regex(r"^\s*(?:(?:if|then|else|do|until|while|time|sudo|[{!]|\w+=\S*)(?:\s+|$))*")
# These run no checker, or, as Docker does, run it in a folder of their own.
_IDLE = regex(
    r"(?:set|export|source|\.|cd|pushd|popd|mkdir|rm|cp|mv|ln|ls|cat|tee|pwd|chmod|git|curl|wget|tar|sleep|seq"
    r"|echo|printf|true|:|exit|fi|done|for|break|test|\[+|\}|docker|\w+=\S*"
    r"|(?:p?npm|yarn|bun|uv|poetry|bundle|composer) (?:ci|install|sync))(?:\s|$)|$"
)


class ShellCommand(NamedTuple):
    text: str  # Without the keywords and variables before it.
    then: str  # The mark that follows it, such as "&&" or "(".
    keywords: str

    def tools(self) -> list[str]:
        if _IDLE.match(self.text):
            return []
        named = tools_run_by(self.text)
        return named if named and _RUNNERS.isdisjoint(named) else [*named, ANY_TOOL]


def commands_of(script: str) -> Iterator[ShellCommand]:
    start = 0
    for mark in _MARKS.finditer(_ARGUMENT.sub(_blanked, script)):
        yield _command(script[start : mark.start()], mark[0])
        start = mark.end()
    yield _command(script[start:], "")


def _blanked(argument: re.Match[str]) -> str:
    return argument[0] if _HOLDS_COMMANDS.search(argument[0]) else " " * len(argument[0])


def _command(piece: str, then: str) -> ShellCommand:
    text = _KEYWORDS.sub("", piece, count=1)
    return ShellCommand(text.strip(), then, piece.removesuffix(text))
