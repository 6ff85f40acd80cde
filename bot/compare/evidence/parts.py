"""Which part of the silent side's step does the work of the part that printed a diagnostic."""

from functools import cache
from typing import NamedTuple

from bot.compare import tools
from bot.compare.evidence.step import StepEvidence
from bot.compare.pairing import pair_names
from bot.diff.path_resolution import is_installed
from bot.model.scan import Diagnostic, Outcome, Part, PartState, Severity


class Unseen(NamedTuple):
    """Why a part's output is not there. The reason's subject belongs to the silent side."""

    reason: str
    left_out: bool = False  # It was not run, and not for a cache.
    by_choice: bool = False  # Nothing went wrong: its runner chose other work.


_UNSEEN = {
    PartState.CACHED: Unseen("run took that task from a cache, without its output"),
    PartState.QUIET: Unseen("run shows that task's output only when it fails"),
    PartState.CUT: Unseen("output of that task is cut short"),
    PartState.SKIPPED: Unseen("run skipped that task", left_out=True),
}
_NOT_CHOSEN = Unseen("run did not include that package or task", left_out=True, by_choice=True)
_OF_A_DEPENDENCY = Unseen("run may have installed that dependency without building it")
_NOT_REACHED = Unseen("run stopped before that package or task", left_out=True)


class PartFinder:
    """For one step of each side."""

    def __init__(self, asker: StepEvidence, silent: StepEvidence) -> None:
        self._asker, self._silent = asker, silent
        self._parts = silent.step.parts
        self._by_name = {part.name: at for at, part in enumerate(self._parts)}
        self._same_work = cache(self._find_same_work)
        shown = {each.name for each in asker.step.parts if each.state in (PartState.PASSED, PartState.FAILED)}
        self._unseen_here = [each for each in self._parts if each.state in _UNSEEN and each.name in shown]
        # A quiet runner names its one task only at the end, where that failed there and passed here.
        theirs, own = ([(part.name, part.state) for part in each.step.parts] for each in (asker, silent))
        self._only_names_its_part = (
            len(own) == 1 and own[0][1] is PartState.QUIET and theirs == [(own[0][0], PartState.FAILED)]
        )

    def find(self, diagnostic: Diagnostic, path: str | None) -> tuple[StepEvidence, StepEvidence] | Unseen:
        """The part that printed it and the silent side's, or the whole steps where parts do not tell."""
        asker, silent = self._asker, self._silent
        if diagnostic.part is None or diagnostic.part >= len(asker.step.parts):
            if self._only_names_its_part and tools.would_fail(diagnostic):
                return asker, silent.of_part(0)
            return self._any_unseen(diagnostic, path) or (asker, silent)
        own = asker.step.parts[diagnostic.part]
        if diagnostic.severity is Severity.WARNING and is_installed(f"/{own.folder}/"):
            return _OF_A_DEPENDENCY
        has_moved = own.folder and _holds(own, diagnostic.path) and not _holds(own, path)
        at = (
            self._holding(path, diagnostic.tool)
            if has_moved
            else self._same_work(diagnostic.part, diagnostic.tool)
        )
        if at is not None:
            return _unseen(self._parts[at], diagnostic) or (
                asker.of_part(diagnostic.part),
                silent.of_part(at),
            )
        # A step that does without the wrapper may do all of its work.
        if not self._parts and (asker.script != silent.script or not silent.script):
            return asker, silent
        return _NOT_CHOSEN if silent.outcome is Outcome.PASSED else _NOT_REACHED

    def _find_same_work(self, index: int, tool: str) -> int | None:
        """The part of that name, or else one that only the silent side has and that is like it."""
        own, theirs = self._asker.step.parts[index], {each.name for each in self._asker.step.parts}
        if own.name in self._by_name:
            return self._by_name[own.name]
        spare = [
            at
            for at, part in enumerate(self._parts)
            if part.name not in theirs and tool in part.work.tools and _share_their_code(own, part)
        ]
        alike = pair_names([own.name], [self._parts[at].name for at in spare])[0][1]
        return None if alike is None else spare[alike]

    def _holding(self, path: str | None, tool: str) -> int | None:
        fitting = [
            at for at, part in enumerate(self._parts) if tool in part.work.tools and _holds(part, path)
        ]
        return max(fitting, key=lambda at: len(self._parts[at].folder), default=None)

    def _any_unseen(self, diagnostic: Diagnostic, path: str | None) -> Unseen | None:
        """Where the log does not say which part printed it, any that could have must be there."""
        for part in self._unseen_here:
            may_run_tool = not part.work.tools or diagnostic.tool in part.work.tools
            if may_run_tool and (not part.folder or not path or _holds(part, path)):
                return _unseen(part, diagnostic)
        return None


def _holds(part: Part, path: str | None) -> bool:
    return bool(path and part.folder and path.startswith(f"{part.folder}/"))


def _share_their_code(one: Part, other: Part) -> bool:
    return one.package == other.package or bool(one.folder and one.folder == other.folder)


def _unseen(part: Part, diagnostic: Diagnostic) -> Unseen | None:
    """A part that passed in silence had nothing that would have failed it."""
    return None if part.state is PartState.QUIET and tools.would_fail(diagnostic) else _UNSEEN.get(part.state)
