"""Whether one side's command asks its tool for less than the other's."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import PurePosixPath

from bot.compare.evidence.command import ToolCommand
from bot.compare.steps import called_in
from bot.compare.tools import declared
from bot.parsers.launchers import LAUNCHER
from bot.parsers.tool_traits import HARMLESS_FLAG, NARROWING_FLAG, WIDENING_FLAG

_DIGIT = re.compile(r"\d")
_LAUNCHER = re.compile(LAUNCHER)
_END_OF_CALL = re.compile(r"[\n;&|<>]")
_SUBCOMMANDS = ("check", "run", "test")
_SWITCH = re.compile(r"-[vqsx]+|-r\w|--[\w-]+=.*")
_PATH = re.compile(r"[\w*][\w*-]*[/.][\w*/.-]*")


class CommandScope:
    """How much less than one script another may check."""

    def __init__(self, own: str, other: str, tool: str) -> None:
        own_words, self._other = _words(own), _words(other)
        self._lost = own_words - self._other if self._other else set()
        gained = self._other - own_words if own_words else set()
        self.mutes_rules = any(map(WIDENING_FLAG.match, self._lost)) or any(map(NARROWING_FLAG.match, gained))
        # Words with digits are versions and hashes, which differ on every run.
        self._dropped = {word for word in self._lost if not _DIGIT.search(word)}
        own_call, other_call = _arguments(own, tool), _arguments(other, tool)
        self._other_takes_all = _takes_all(other_call)
        self._names_files = _takes_all(own_call) and _names_files(other_call or [])

    def is_narrower(self, own_path: str | None) -> bool:
        """Whether it lost a word, apart from the name of a file or folder that `leaves_out` judges."""
        return self.mutes_rules or not all(own_path and covers({word}, own_path) for word in self._dropped)

    @property
    def loses_a_package(self) -> bool:
        """Whether only the first script names some folder or target, such as `./cart/...`."""
        return not self._other_takes_all and any(
            word.startswith(("./", "//")) and not covers(self._other, word.removeprefix("./"))
            for word in self._lost
        )

    def leaves_out(self, own_path: str, other_path: str) -> bool:
        """Whether only the first script's arguments take in the file."""
        takes_it_in = self._names_files or (not self._other_takes_all and covers(self._lost, own_path))
        return takes_it_in and not covers(self._other, other_path)


def scope_of(own: ToolCommand, other: ToolCommand, tool: str) -> CommandScope:
    """A call that one side echoes and the other hides has not lost its words."""
    if own.is_shown != other.is_shown:
        return CommandScope(own.written_text, other.written_text, tool)
    return CommandScope(own.text, other.text, tool)


def _words(script: str) -> set[str]:
    return {word for word in _LAUNCHER.sub("", script).split() if not HARMLESS_FLAG.match(word)}


def _arguments(script: str, tool: str) -> list[str] | None:
    """The words that follow the tool's name, if the script calls it by name."""
    start = called_in(script, tool)
    if start is None:
        return None
    call = _END_OF_CALL.split(script[start:].replace("\\\n", " "), maxsplit=1)[0]
    return [word for word in call.split()[1:] if word not in _SUBCOMMANDS]


def _takes_all(arguments: list[str] | None) -> bool:
    """Given no files, a tool finds its own."""
    return arguments is not None and all(word.startswith("-") for word in arguments)


def _names_files(arguments: list[str]) -> bool:
    """Whether one is a path, and not the value of an option."""
    return any(
        _PATH.fullmatch(word) and (not before.startswith("-") or _SWITCH.fullmatch(before))
        for before, word in pairwise(["", *arguments])
    )


def covers(words: Iterable[str], path: str) -> bool:
    arguments = (word.strip("\"'").removeprefix("./").removesuffix("...").rstrip("/") for word in words)
    return any(
        each in ("", ".") or path.startswith(f"{each}/") or fnmatchcase(path, each) for each in arguments
    )


def compiled_together(script: str, tool: str, one: str, other: str) -> bool:
    """Whether one command gave both files to a compiler that goes on after one has failed."""
    arguments = _arguments(script, tool) if declared(tool).units.are_arguments else None
    files = list(filter(_PATH.fullmatch, arguments or ()))
    return all(any(map(PurePosixPath(path).match, files)) for path in (one, other))
