"""What a wrapper is: a program that runs others, and whose lines cut a step into parts."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from bot.model.scan import Diagnostic, PartState
from bot.parsers.base import Cursor, Effect, PartNews

# What a shell reports of `timeout`, and of SIGINT, SIGABRT, SIGKILL, SIGSEGV and SIGTERM.
KILLED_EXITS = ("124", "130", "134", "137", "139", "143")
# A key in `Cursor.memory`: tasks run side by side with no labels, so a heading says nothing of what follows.
MINGLED = "wrappers.mingled"


@dataclass(frozen=True, slots=True, kw_only=True)
class PartLine:
    """A wrapper's line about a part."""

    trigger: str
    # Matched at the start of the clean line. The groups `package`, `folder`, `command`, `runs` and `label`
    # fill those fields of the news. `exit` is the part's exit status, and `status` a key of `state`.
    pattern: str
    effect: Effect = Effect.TELLS
    # The part's name, made of the groups. Without one, it is the part that the line or its label is in.
    name: str = ""
    state: PartState | Mapping[str, PartState] | None = None
    # For a line that takes code to read: gives its news, from what the fields above make of it.
    read: Callable[[PartNews, re.Match[str], Cursor], Iterable[PartNews]] | None = None

    def news(self, wrapper: str, line: re.Match[str], cursor: Cursor) -> Iterable[PartNews]:
        groups = line.groupdict("")
        state = self.state
        if not (state is None or isinstance(state, PartState)):
            state = state.get(groups["status"])
        if status := groups.get("exit"):
            state = PartState.PASSED if status == "0" else PartState.FAILED
        news = PartNews(
            wrapper,
            self.effect,
            self.name.format_map(groups),
            state,
            package=groups.get("package", ""),
            folder=groups.get("folder", ""),
            command=groups.get("command", ""),
            runs=groups.get("runs", ""),
            label=groups.get("label", ""),
            killed=status is not None and (status in KILLED_EXITS or status.startswith(("-", "SIG"))),
        )
        return self.read(news, line, cursor) if self.read else (news,)


@dataclass(frozen=True, slots=True, kw_only=True)
class Wrapper:
    name: str
    title: str
    part: str  # What one of its parts is, for the manual.
    lines: tuple[PartLine, ...] = ()
    # A trigger that is also a pattern, for the commands that run it. Only `prefix` and `guesses` need one.
    command: str = ""
    # A label that it puts before a part's lines without announcing it. Its groups are as in `PartLine`.
    prefix: str = ""
    prefix_name: str = "{package}"
    # It runs one part at a time, so a part is over when the next begins.
    in_turn: bool = False
    # Its heading is also what a lone project prints, or a part of another wrapper. It counts as a part only
    # with a folder of its own, under `command`, or in a job that shows several packages.
    guesses: bool = False
    # It can be set to hide all output while still naming each part.
    may_hide: bool = False
    # It hands each part the files to check.
    runs_hooks: bool = False
    # A part's name is also that of a unit in `Step.built` and `Step.reused`.
    parts_are_units: bool = False
    # Where its parts' lines land under one another's headings: the name of the part that printed a
    # diagnostic, given the part under whose heading it stands, and all that ran.
    attribute: Callable[[Diagnostic, str, Sequence[str]], str | None] | None = None
