"""A step's parts, as its wrappers tell of them, and which part each line is in."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from bot.model.scan import FilesRun, Outcome, Part, PartState
from bot.parsers import TOOLS
from bot.parsers.base import Effect, PartNews
from bot.parsers.wrapper import Wrapper
from bot.parsers.wrappers import WRAPPERS
from bot.scan.commands import tools_in_script, tools_run_by
from bot.scan.step_record import StepRecord

_NAME_CHARS = 500
_DEEPEST = 4
NOT_RUN = (PartState.CACHED, PartState.SKIPPED)
_OUTCOMES = {
    PartState.PASSED: Outcome.PASSED,
    PartState.QUIET: Outcome.PASSED,
    PartState.FAILED: Outcome.FAILED,
    PartState.CACHED: Outcome.SKIPPED,
    PartState.SKIPPED: Outcome.SKIPPED,
    PartState.CUT: Outcome.CUT,
}


@dataclass(slots=True, kw_only=True, eq=False)
class PartRecord:
    wrapper: Wrapper
    own_name: str
    parent: "PartRecord | None"
    label: str = ""
    package: str = ""
    folder: str = ""
    runs: str = ""
    stage: str = ""
    tools: tuple[str, ...] = ()
    told: PartState | None = None  # What a line said of this very part.
    implied: PartState | None = None  # What follows from its wrapper's later lines.
    failed_before: bool = False  # It failed, and was started again.
    clipped: bool = False
    is_guess: bool = False
    state: PartState = PartState.CUT  # Settled once the log is read.
    work: StepRecord = field(default_factory=StepRecord)

    def and_outer(self) -> Iterator["PartRecord"]:
        part: PartRecord | None = self
        while part:
            yield part
            part = part.parent

    def in_package(self) -> "PartRecord | None":
        return self if self.package else self.parent and self.parent.in_package()

    @property
    def ran(self) -> bool:
        return self.state not in NOT_RUN

    def named_tools(self) -> frozenset[str]:
        """Those that its command, its echoes or its name show."""
        runs = self.runs.lower()
        texts = "\n".join(filter(None, (self.work.commands(), runs, *self.work.echoes)))
        by_name = (name for name in runs.split("\n") if name in TOOLS)
        return frozenset((*self.tools, *by_name, *(tools_run_by(texts) if texts else ())))

    def runs_tool(self, tool: str) -> bool:
        return tool in tools_in_script(self.work.script)

    def freeze(self, files_run: tuple[FilesRun, ...]) -> Part:
        work, home = (
            self.work.freeze(with_tail=False, evidence=True, files_run=files_run),
            self.in_package() or self,
        )
        return Part(
            name=" > ".join(
                reversed([part.own_name for part in self.and_outer() if part.package or not part.is_guess])
            ),
            package=home.package,
            folder=home.folder,
            state=self.state,
            is_hook=self.wrapper.runs_hooks,
            work=replace(work, tools=work.tools | self.named_tools()),
        )


@cache
def prefix_of(wrapper: str) -> re.Pattern[str]:
    return re.compile(rf"(?P<label>{WRAPPERS[wrapper].prefix})(?: |$)")


class StepParts:
    """A line's label says whose it is. Among the lines of one label, or of none, headings do."""

    def __init__(self, room: int, *, is_scripted: bool = False) -> None:
        """`is_scripted` says that the step runs a script, which may choose among packages."""
        self.is_scripted = is_scripted
        self.all: list[PartRecord] = []
        self.expected: dict[str, Wrapper] = {}  # Those that a command has shown to be running.
        self.is_summed_up = False  # A wrapper has ended its run, and no part has started since.
        self._room = room
        self._open: dict[str, PartRecord | None] = {}
        self._named: dict[tuple[PartRecord | None, str], PartRecord] = {}
        self._unended: dict[str, dict[PartRecord, None]] = {}

    def room_left(self) -> int:
        return self._room - len(self.all)

    def at(self, label: str, outer: str = "") -> PartRecord | None:
        """The innermost part of a line with this label, which stands behind the label `outer`."""
        if label not in self._open and label != outer:
            for wrapper in self.expected.values():
                if wrapper.prefix and (found := prefix_of(wrapper.name).match(label)):
                    name, package = (
                        wrapper.prefix_name.format_map(found.groupdict()),
                        found.groupdict().get("package"),
                    )
                    self.take(
                        PartNews(wrapper.name, Effect.LABELS, name, package=package or "", label=label),
                        outer,
                        outer,
                    )
                    break
        return self._open.get(label) or self._open.get(outer)

    def take(self, news: PartNews, label: str, outer: str) -> None:
        """Take the news from a line with these labels."""
        wrapper, here = WRAPPERS[news.wrapper], self.at(label, outer)
        own = here
        while own and own.wrapper is not wrapper:
            own = own.parent
        parent = own.parent if own else here
        if parent:
            # A guess holds nothing: a script that starts another wrapper is the workspace's own.
            around = list(parent.and_outer())[-_DEEPEST:]
            parent = next((part for part in around if not part.wrapper.guesses), None)
        if wrapper.guesses and parent and parent.package:
            # A package manager reports a cancelled script as failed, so only the outer wrapper can tell.
            self._tell(parent, news._replace(package="", state=None))
        elif news.effect is Effect.ENDS_RUN:
            self._end_run(news, parent)
            self._close(own, label)
        elif part := self._find(news, parent, own):
            if news.effect in (Effect.OPENS, Effect.LABELS):
                self._start(part, news, label, here)
            self._tell(part, news)
            if news.effect is Effect.CLOSES:
                self._close(own, label)
        elif news.name:
            self._close(own, label)

    def _find(self, news: PartNews, parent: PartRecord | None, own: PartRecord | None) -> PartRecord | None:
        if not news.name:
            labelled = self._open.get(news.label) if news.label else own
            outer = labelled.and_outer() if labelled else ()
            return next((part for part in outer if part.wrapper.name == news.wrapper), None)
        name = news.name[:_NAME_CHARS]
        part = self._named.get((parent, name))
        # Two stages of an image may have layers of one name.
        if part and not (news.effect is Effect.LABELS and part.label not in ("", news.label)):
            return part
        if len(self.all) >= self._room:
            return None
        wrapper = WRAPPERS[news.wrapper]
        is_guess = wrapper.guesses and not news.folder and wrapper.name not in self.expected
        part = self._named[parent, name] = PartRecord(
            wrapper=wrapper, own_name=name, parent=parent, is_guess=is_guess
        )
        self.all.append(part)
        self._unended.setdefault(wrapper.name, {})[part] = None
        return part

    def _start(self, part: PartRecord, news: PartNews, label: str, here: PartRecord | None) -> None:
        part.failed_before |= part.told is PartState.FAILED
        part.told = part.implied = None
        self.is_summed_up = False
        self._unended.setdefault(news.wrapper, {})[part] = None
        if news.label:
            part.label, self._open[news.label] = news.label, part
        if here and here.wrapper is part.wrapper and part.wrapper.in_turn:
            if here is not part and news.effect is Effect.OPENS:
                here.implied = PartState.PASSED
        elif here and here.wrapper.guesses and not here.folder:
            here.package, here.is_guess = "", True
        if news.effect is Effect.OPENS:
            self._open[label] = part

    def _tell(self, part: PartRecord, news: PartNews) -> None:
        part.package = part.package or news.package[:_NAME_CHARS]
        if not part.folder and news.folder:
            part.folder, part.is_guess = news.folder, False
        part.runs = part.runs or news.runs[:_NAME_CHARS]
        part.work.script = part.work.script or news.command[:_NAME_CHARS]
        part.stage = part.stage or news.stage[:_NAME_CHARS]
        part.tools = part.tools or news.tools
        part.told = news.state or part.told
        part.clipped |= news.clipped
        part.work.killed |= news.killed
        part.work.tries.recovered |= news.retried

    def _close(self, part: PartRecord | None, label: str) -> None:
        if part and (not label or part.label != label):
            self._open[label] = part.parent

    def _end_run(self, news: PartNews, parent: PartRecord | None) -> None:
        started, self.is_summed_up = self._unended.pop(news.wrapper, {}), True
        for part in started:
            part.implied = news.state
        count, planned = news.planned
        for unnamed in planned if count > len(started) else ():
            if (parent, unnamed.name) not in self._named and (found := self._find(unnamed, parent, None)):
                self._tell(found, unnamed)
        self._unended.pop(news.wrapper, None)

    def settle(self, step: StepRecord, *, is_cut: bool) -> None:
        """Give each part its state, now that the step has its outcome."""
        any_failed = any(part.told is PartState.FAILED for part in self.all)
        if step.outcome is Outcome.UNKNOWN:
            ending = PartState.CUT if any_failed or is_cut else PartState.PASSED
        else:
            ending = PartState.CUT if is_cut else PartState(step.outcome.value)
        heard = {
            part.wrapper.name for part in self.all if part.work.script or part.work.facts or part.work.echoes
        }
        namesakes = Counter((part.parent, part.own_name) for part in self.all)
        for part in self.all:
            if part.stage and namesakes[part.parent, part.own_name] > 1:
                part.own_name += f" [{part.stage}]"
            state = part.told or part.implied or _unshown_end(part, ending, any_failed=any_failed)
            is_cancelled = state is PartState.FAILED and part.parent and part.parent.work.killed
            if part.clipped or part.work.killed or is_cancelled:
                state = PartState.CUT
            elif state is PartState.PASSED and part.wrapper.may_hide and part.wrapper.name not in heard:
                state = PartState.QUIET
            part.state, part.work.outcome = state, _OUTCOMES[state]


def _unshown_end(part: PartRecord, ending: PartState, *, any_failed: bool) -> PartState:
    """What became of a part, by what became of the part or the step that holds it."""
    outer = part.parent.state if part.parent else ending
    if part.wrapper.in_turn and not part.label:
        # Nothing ran beside it, so it came to its own end if what holds it did.
        if outer is PartState.FAILED:
            return PartState.PASSED if any_failed and not part.parent else PartState.FAILED
        return PartState.PASSED if outer is PartState.PASSED else PartState.CUT
    return PartState.PASSED if outer is PartState.PASSED and not any_failed else PartState.CUT
