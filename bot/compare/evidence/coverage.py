"""The proofs that a tool's run took in a file, where the log does not name that file as checked."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from bot.compare import tools
from bot.compare.evidence.changed_only import Selection
from bot.compare.evidence.command_scope import covers
from bot.compare.evidence.proofs import Answer, Checked, Proof, Unchecked
from bot.compare.evidence.question import Question
from bot.compare.evidence.step import StepEvidence
from bot.compare.steps import called_in, script_of
from bot.diff.changes import Changes
from bot.diff.path_resolution import is_foreign
from bot.model.scan import Outcome
from bot.parsers.launchers import INCREMENTAL_BUILD, starts_others
from bot.parsers.selection_words import CHECKS_NOTHING

# The folders of a workspace's packages, such as `packages/cart`, lie this deep.
_PACKAGE_DEPTH = 2
# After a `cd`, these do not say which files were meant.
_EVERYWHERE = frozenset({".", "./", "./..."})
_CHOSEN = {
    Selection.OTHER_SHARDS: "other shards did not all finish",
    Selection.FILES: "command checks only some files, such as those that changed",
    Selection.LINES: "command reports only on what changed or failed before",
}


class Coverage:
    """One side's runs. `changes` is the patch as seen from it.

    Each reason is a clause whose subject belongs to that side.
    """

    def __init__(
        self, changes: Changes, writers: Callable[[StepEvidence, str], Sequence[StepEvidence]]
    ) -> None:
        """`writers` gives the steps that may have written a report."""
        self._changes, self._writers = changes, writers
        self.selection = cache(self._selection)
        self.runner = cache(self._runner)
        self._witnesses = cache(self._find_witnesses)
        self._has_hidden_writer = cache(_has_hidden_writer)
        self._keeps_to_changes = cache(self._reports_only_on_changes)
        self._order = cache(_order_of_files)
        self._last_call = cache(_last_call_heard)
        self._reached = cache(self._furthest_file)

    def _selection(self, step: StepEvidence, tool: str) -> Selection:
        """A report holds no more than the step that wrote it took in."""
        steps = self._writers(step, tool) if step.is_report else [step]
        return max((each.command(tool).selection for each in steps), default=Selection.NOTHING)

    def _runner(self, step: StepEvidence, tool: str) -> StepEvidence:
        """The step whose command counts for a report: the one in its own job that ran the tool."""
        steps = self._writers(step, tool) if step.is_report and not step.job.artifact_only else ()
        return steps[0] if len(steps) == 1 and tool in steps[0].step.tools else step

    def answer(self, question: Question, *, shards_are_whole: bool = False) -> Answer:
        silent, tool = question.silent, question.tool
        command, selection = silent.command(tool), self.selection(silent, tool)
        if selection is not Selection.NOTHING and not (
            selection is Selection.OTHER_SHARDS and shards_are_whole
        ):
            if selection is Selection.FILES and any(question.path in paths for paths in command.paths):
                return Checked(Proof.NAME)
            return Unchecked(_CHOSEN[selection], left_out=True)
        if self._picks_other_work(question):
            return Unchecked("command picks other packages or tests", left_out=True)
        if _may_be_passed_by(question):
            return Unchecked("script may have passed the tool by", left_out=True)
        if (
            silent.outcome is Outcome.FAILED
            and self._may_hold_back(question)
            and not self._got_past(question)
        ):
            return Unchecked("step failed, perhaps before it got this far")
        if command.may_time_out_unseen and tool not in silent.step.finished:
            return Unchecked("tool may have run out of time, in a script that hides its failure")
        if _is_called_less(question):
            return Unchecked("run called that tool fewer times, and does not name that file")
        may_be_cached = tools.compiles(tool) and silent.may_reuse_objects
        is_hidden = silent.is_report and self._may_be_of_changed_files(question)
        if (command.is_unknown or command.is_shown) and not (may_be_cached or is_hidden):
            return Checked(Proof.WHOLE)
        if self._has_witness(question):
            return Checked(Proof.WITNESS)
        if may_be_cached:
            return Unchecked("build may have taken that file from a cache")
        return Unchecked("log does not show what its script checked")

    def _may_be_of_changed_files(self, question: Question) -> bool:
        """Whether a hidden script wrote the report, and the head's speaks only of files that changed."""
        head = question.silent if question.of_head else question.asker
        is_hidden = not question.diagnostic.test and self._has_hidden_writer(question.silent, question.tool)
        return is_hidden and self._keeps_to_changes(head)

    def _reports_only_on_changes(self, step: StepEvidence) -> bool:
        paths = {each.path or "" for each in step.diagnostics}
        return bool(paths) and all(map(self._changes.lists, paths))

    def _picks_other_work(self, question: Question) -> bool:
        """Whether a folder, or a flag or an input that picks the work, has another value on this side."""
        tool = question.tool
        own, theirs = (self.runner(each, tool).command(tool) for each in (question.silent, question.asker))
        if own.is_unknown or theirs.is_unknown:
            return False
        if own.folders and theirs.folders - own.folders and not covers(own.folders, question.path or ""):
            return True
        if not (extra := own.filters - theirs.filters):
            return False
        flags = {flag for flag, _ in extra}
        asked = {each for each in theirs.filters if each[0] in flags}
        if asked and asked <= own.filters:
            return False
        return not (
            question.path and covers({word for _, value in extra for word in value.split()}, question.path)
        )

    def _may_hold_back(self, question: Question) -> bool:
        """Whether the failure may have kept a later run of the tool from starting."""
        command = question.silent.command(question.tool)
        if command.is_unknown or tools.compiles(question.tool) or question.silent.is_bare:
            return False
        if command.goes_on and question.tool in question.silent.heard:
            return False
        if command.repeats or question.asker.command(question.tool).repeats:
            return True
        # A script that fails at the same file on both sides has got as far on both.
        return not command.is_shown and not question.silent.fails_like(question.asker)

    def _got_past(self, question: Question) -> bool:
        """Whether the tool reported on a file that came as late on the other side, or on one beside it."""
        asker, silent, tool = question.asker, question.silent, question.tool
        if question.diagnostic.test:
            return 0 < len(asker.step.totals) <= len(silent.step.totals)
        calls = silent.command(tool).paths
        first = next(
            (at for at, paths in enumerate(calls) if covers(paths - _EVERYWHERE, question.path or "")), None
        )
        if first is not None and first <= self._last_call(silent, tool):
            return True
        place = self._order(asker, tool).get(question.diagnostic.path, 0)
        furthest, folders = self._reached(asker, silent, tool)
        return place <= furthest or _package_of(question.path or "") in folders

    def _furthest_file(self, asker: StepEvidence, silent: StepEvidence, tool: str) -> tuple[int, set[str]]:
        paths = [each.path for each in silent.diagnostics if each.tool == tool and each.path]
        order = self._order(asker, tool)
        return max((order.get(path, -1) for path in paths), default=-1), set(map(_package_of, paths))

    def _find_witnesses(self, asker: StepEvidence, silent: StepEvidence, tool: str) -> set[str]:
        """The packages in which both sides report on a file that the pull request left alone.

        One side is not enough: the base's run may have checked just what its own commit changed.
        """
        paths = {each.path for each in silent.diagnostics if each.path}
        paths = {path for path in paths if silent.reports_on(tool, path) and asker.reports_on(tool, path)}
        return {_package_of(path) for path in paths if not self._changes.lists(path) and not is_foreign(path)}

    @cached_property
    def _changed_packages(self) -> set[str]:
        return {_package_of(path) for path in self._changes.paths if path.count("/") >= _PACKAGE_DEPTH}

    def _has_witness(self, question: Question) -> bool:
        """A witness in a changed package says nothing of its siblings, which a script may leave out."""
        witnesses = self._witnesses(question.asker, question.silent, question.tool)
        package = _package_of(question.path or "")
        if package in witnesses or package in self._changed_packages:
            return bool(witnesses)
        return any(
            each not in self._changed_packages or not _are_siblings(each, package) for each in witnesses
        )


def _has_hidden_writer(report: StepEvidence, tool: str) -> bool:
    """Whether its job's log shows a script or a task at work, and nothing that starts the tool."""
    steps = report.job.scan.steps if report.job.scan and not report.job.scan.is_report else ()
    commands = [line for step in steps for line in (*script_of(step).splitlines(), *step.echoes)]
    name = tool.lower().partition(" ")[0]
    if any(name in line.lower() or called_in(line, tool) is not None for line in commands):
        return False
    if tools.compiles(tool) and any(re.search(INCREMENTAL_BUILD, line) for line in commands):
        return False
    return any(starts_others(line) and not CHECKS_NOTHING.match(line) for line in commands)


def _is_called_less(question: Question) -> bool:
    """Whether a runner left out a call, as it does for a task that is up to date."""
    own, theirs = (each.command(question.tool) for each in (question.silent, question.asker))
    if tools.compiles(question.tool) or not 0 < own.echoed_calls < theirs.echoed_calls:
        return False
    return not any(covers(paths - _EVERYWHERE, question.path or "") for paths in own.paths)


def _may_be_passed_by(question: Question) -> bool:
    """Whether a tool that printed nothing stands behind a condition with other values on this side."""
    silent, tool = question.silent, question.tool
    if tool in silent.heard or tool in silent.step.finished:
        return False
    return not silent.command(tool).conditions <= question.asker.command(tool).conditions


def _package_of(path: str) -> str:
    return "/".join(path.split("/")[:-1][:_PACKAGE_DEPTH])


def _are_siblings(one: str, other: str) -> bool:
    return "/" in one and "/" in other and one.partition("/")[0] == other.partition("/")[0]


def _last_call_heard(step: StepEvidence, tool: str) -> int:
    """The latest of the tool's calls that is the first to name a file on which it reported, or -1."""
    calls, files = step.command(tool).paths, {each.path for each in step.diagnostics if each.tool == tool}
    naming = (
        [at for at, paths in enumerate(calls) if covers(paths - _EVERYWHERE, file or "")] for file in files
    )
    return max((each[0] for each in naming if each), default=-1)


def _order_of_files(step: StepEvidence, tool: str) -> dict[str | None, int]:
    paths = dict.fromkeys(each.path for each in step.diagnostics if each.tool == tool)
    return {path: place for place, path in enumerate(paths)}
