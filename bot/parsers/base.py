"""What a parser is: a declaration of the lines that it wants, and how it reads them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple, Protocol, cast

from bot.model.scan import Diagnostic, Kind, PartState, Severity, Total

# How far a reader may look from its line. The scanner holds this much across chunk boundaries.
LINES_AHEAD = 400
LINES_BEHIND = 60
# The key in `Cursor.memory` of the last command that was echoed.
ECHOED = "echoed"


class Cursor(Protocol):
    """A line that a trigger hit, and its neighbours within the step.

    Lines are clean: no timestamp, colour, `##[error]` marker, line end or wrapper's prefix.
    """

    @property
    def line(self) -> str: ...

    @property
    def marker(self) -> Severity | None:
        """The level of the `##[error]` or `##[warning]` that stood before the line."""

    @property
    def script(self) -> str:
        """The step's echoed script, or "" in bare output."""

    @property
    def in_action(self) -> bool:
        """Whether the step is an action's, and so neither a script's nor bare output."""

    @property
    def memory(self) -> dict[str, Any]:
        """Where readers keep what they learn from line to line. Emptied at each step."""

    def ahead(self, skipped: int = 0) -> Iterator[str]:
        """The lines after this one, lazily, but for the first `skipped`."""

    def quotation(self) -> list[str]:
        """The lines after this one for as long as they have a gutter, as `12 | int n;` has."""

    def untrimmed(self) -> Iterator[str]:
        """The same with their trailing blanks, which matter in a diff."""

    def behind(self) -> Iterator[str]:
        """The lines before this one, nearest first, lazily."""

    def consume(self, count: int) -> None:
        """Claim the next `count` lines, so that no parser is offered them."""


class Sign(IntEnum):
    """What a line shows about the step, other than a complaint. Most fill the `Step` field so named."""

    RAN = auto()  # value: a tool
    FINISHED = auto()  # value: a tool
    STOPPED = auto()
    BUILT = auto()  # value: a source file or a unit
    REUSED = auto()  # value: the same, or EVERYTHING
    PASSED_TEST = auto()  # value: a test's id
    SKIPPED_TEST = auto()  # value: a test's id
    RECOVERED = auto()  # value: the id of a test that failed, and then passed when its runner tried again
    PASSED_LATER = auto()  # value: the id of a test that failed, and then passed in what may be another run
    RERUNS = auto()  # value: a tool that is running only those tests that failed the last time
    RETRIED = auto()  # All of the step's work so far was an attempt that failed, and another begins.
    KILLED = auto()
    CRASHED = auto()
    SELECTIVE = auto()
    RUNS_IN = auto()  # value: a tool; detail: the folder that its relative paths start from
    ECHOED = auto()  # value: a command that is about to be run
    VERSION = auto()  # value: a tool; detail: its version
    ENTERED = auto()  # value: the folder that relative paths start from, until it is LEFT
    LEFT = auto()  # value: that folder
    # The line explains a failure but is no diagnostic, such as "would reformat a.py".
    # value: a `Cause`; detail: the lines to quote, if more than this one.
    EXPLAINS = auto()


# What only a comparison needs, and `ScanOptions.evidence` can leave out.
EVIDENCE = (Sign.BUILT, Sign.REUSED, Sign.PASSED_TEST, Sign.SKIPPED_TEST)


class Fact(NamedTuple):
    sign: Sign
    value: str = ""
    detail: str = ""


class FileResult(NamedTuple):
    """What a test runner said of one file, or of one package."""

    tool: str
    path: str
    # A mark for each test, or one for all: "." passed, "F" failed, and any other is neither.
    marks: str
    in_order: bool = False  # Its tests ran from the file's top to its bottom.
    is_partial: bool = False  # Other lines tell of the file's other tests.


class Effect(Enum):
    """What a wrapper's line does to the lines after it."""

    TELLS = auto()  # Nothing.
    OPENS = auto()  # They are this part's.
    LABELS = auto()  # Those that begin with the label are this part's.
    CLOSES = auto()  # They are no longer the open part's.
    ENDS_RUN = auto()  # The same. And the state is that of each part whose own end was not told.


class PartNews(NamedTuple):
    """What a wrapper's line says of a part. A field that is left out keeps what earlier lines said."""

    wrapper: str
    effect: Effect = Effect.TELLS
    name: str = ""  # Without one, it is this wrapper's part that the label or the line is in.
    state: PartState | None = None
    package: str = ""
    folder: str = ""
    command: str = ""
    runs: str = ""  # Words that may name its tool, where its command is not shown.
    tools: tuple[str, ...] = ()
    label: str = ""
    stage: str = ""  # Added to its name only where another part has that name too.
    killed: bool = False
    clipped: bool = False
    retried: bool = False  # It failed, and then passed.
    # With ENDS_RUN: how many parts ran, and those that may be among them if fewer were named.
    planned: tuple[int, tuple["PartNews", ...]] = (0, ())


class Rank(IntEnum):
    """Parsers that want one line are asked in this order, and the first to claim it wins."""

    NARROW = 0  # Only this tool prints such a line.
    USUAL = 1
    BROAD = 2  # A shape that many tools share, such as gcc's.
    FALLBACK = 3


Found = Iterable[Diagnostic | Fact | PartNews]


@dataclass(frozen=True, slots=True, kw_only=True)
class Parser:
    """A format that needs code to read it."""

    # Patterns for both Hyperscan and RE2, searched for in bytes that have lost their colour but not
    # their timestamps or prefixes. So: no anchors, groups that capture or look-around. Every hit costs
    # Python time, and a trigger without three literal characters in a row slows the whole search.
    triggers: tuple[str, ...]
    # Returns None to pass the line on to the next parser. Anything else, even empty, claims it.
    # Paths are given as printed. `Diagnostic.text` defaults to the line and those consumed.
    read: Callable[[Cursor], Found | None]
    rank: Rank = Rank.USUAL
    # True if its lines serve only a comparison, so that a scan which wants no evidence can pass over them.
    evidence_only: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class LineParser:
    """A format of one line."""

    tool: str
    triggers: tuple[str, ...]
    # Must match the whole clean line. Each named group fills the `Diagnostic` field of that name.
    # A `severity` group that says note, info, hint or help claims the line and reports nothing.
    pattern: str
    severity: Severity = Severity.WARNING  # Where the line names none.
    kind: Kind = Kind.CODE
    rank: Rank = Rank.USUAL


@dataclass(frozen=True, slots=True, kw_only=True)
class FactLine:
    """Lines that each state one fact, and may come by the thousand: files compiled, tests passed."""

    sign: Sign
    triggers: tuple[str, ...]
    # Searched for in the clean line. Its group `value` is the fact's; without one, `value` is.
    pattern: str
    value: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Watcher:
    """Takes evidence from lines and leaves them to the parsers."""

    triggers: tuple[str, ...]
    read: Callable[[Cursor], Iterable[Fact | Total | FileResult]]
    # False if what it finds can change the diagnostics, so that every scan needs it.
    evidence_only: bool = True
    # It is evidence only, except in a step that plans to try again. There it shows which try came last.
    tells_of_tries: bool = False
    # Fewer triggers, which are enough for a scan without evidence.
    lean_triggers: tuple[str, ...] = ()


Declaration = Parser | LineParser | FactLine | Watcher


class _CompiledPattern:
    """Holds a pattern's methods. A class with `__getattr__` would slow every use of them."""


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._arguments = pattern, flags

    def __getattr__(self, name: str) -> object:
        compiled = re.compile(*self._arguments)
        self.__dict__.update({each: getattr(compiled, each) for each in _PATTERN_NAMES})
        self.__class__ = _CompiledPattern  # type: ignore[assignment]
        return getattr(self, name)


_PATTERN_NAMES = [name for name in dir(re.Pattern) if not name.startswith("_")]


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that is compiled at its first use. Most logs need few of them, and start-up counts."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
