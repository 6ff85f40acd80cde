"""A shell script as its commands, read well enough to tell where each runs and whether it is repeated.

It keeps the keywords and brackets, and ignores quotes. For a command's words, see `compare.evidence.shell`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from bot.parsers.base import regex
from bot.parsers.launchers import TASK_RUNNERS
from bot.scan.commands import tools_run_by

# Stands for the tools of a command such as `npm test`, which could start any.
ANY_TOOL = ""

_RUNNERS = frozenset(("pre-commit", *(runner.name for runner in TASK_RUNNERS)))
_MARKS = regex(r"&&|\|\||[;|\n()]")
_KEYWORDS = regex(r"^\s*(?:(?:if|then|else|do|until|while|time|sudo|[{!]|\w+=\S*)(?:\s+|$))*")
# These run no checker, or, as Docker does, run it in a folder of their own.
_IDLE = regex(
    r"(?:set|export|source|\.|cd|pushd|popd|mkdir|rm|cp|mv|ln|ls|cat|tee|pwd|chmod|git|curl|wget|tar|sleep|seq"
    r"|echo|printf|true|:|exit|fi|done|for|break|test|\[+|\}|docker|\w+=\S*"
    r"|(?:p?npm|yarn|bun|uv|poetry|bundle|composer) (?:ci|install|sync))(?:\s|$)|$"
)


class Command(NamedTuple):
    text: str  # Without the keywords and variables before it.
    then: str  # The mark that follows it, such as "&&" or "(".
    keywords: str

    def tools(self) -> list[str]:
        if _IDLE.match(self.text):
            return []
        named = tools_run_by(self.text)
        return named if named and _RUNNERS.isdisjoint(named) else [*named, ANY_TOOL]


def commands_of(script: str) -> Iterator[Command]:
    for piece, mark in zip(_MARKS.split(script), [*_MARKS.findall(script), ""], strict=True):
        text = _KEYWORDS.sub("", piece, count=1)
        yield Command(text.strip(), mark, piece.removesuffix(text))
