"""Puts a step together from its record, its parts and its tries, once its outcome is known."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat

from bot.model.scan import INTERRUPTED, Outcome, PartState, Step
from bot.parsers.base import FileResult, Sign, regex
from bot.parsers.formatters.hooks import TOOL as HOOKS
from bot.parsers.wrapper import KILLED_EXITS
from bot.scan.commands import for_each_script
from bot.scan.files_run import FileResults
from bot.scan.findings import Findings
from bot.scan.parts import PartRecord, StepParts
from bot.scan.places import PrintContext
from bot.scan.retries import LastPrinted, RetryPlan, as_one, plan_of_action, plan_of_script
from bot.scan.script_folders import ScriptFolders
from bot.scan.step_record import StepRecord

_KILLED = regex(rf"exit code (?:{'|'.join(KILLED_EXITS)}|-\d+)\b|shutdown signal")
_STOPPED_FROM_OUTSIDE = (*INTERRUPTED, Outcome.CUT)
_folders_in = for_each_script(ScriptFolders)


class StepAssembly:
    def __init__(self, step: StepRecord, parts: StepParts) -> None:
        self.step, self.parts = step, parts
        # Where each tool, under each label, last said that it runs.
        self.said_folders: dict[tuple[str, str], str] = {}
        self._scripted: dict[str, str] = {}
        self._files: defaultdict[PartRecord | None, FileResults] = defaultdict(FileResults)

    @cached_property
    def _script_folders(self) -> ScriptFolders:
        return _folders_in(self.step.commands() if self.step.script else "")

    @cached_property
    def plan(self) -> RetryPlan:
        step = self.step
        return (
            plan_of_action(step.command, step.inputs) if step.is_action else plan_of_script(step.commands())
        )

    def folder_of(self, tool: str, label: str) -> str:
        if tool not in self._scripted:
            self._scripted[tool] = self._script_folders.of(tool)
        return self._scripted[tool] or (self.said_folders.get((tool, label), "") if self.said_folders else "")

    def has_many_folders(self, tool: str) -> bool:
        return self._script_folders.are_many(tool)

    def add_file(self, result: FileResult, origin: PrintContext) -> None:
        for part in (*(origin.part.and_outer() if origin.part else ()), None):
            totals = (part.work if part else self.step).totals
            self._files[part].add(result, origin, totals[-1] if totals else None)

    def _works(self) -> Iterator[tuple[PartRecord | None, list[StepRecord]]]:
        """The step and each part, if it has errors or totals, with its record and those that hold it."""
        if self.step.tries.errors or self.step.tries.totals:
            yield None, [self.step]
        for part in self.parts.all:
            if part.work.tries.errors or part.work.tries.totals:
                yield part, [*(each.work for each in part.and_outer()), self.step]

    def errors(self) -> dict[Hashable, LastPrinted]:
        return {key: seen for _, works in self._works() for key, seen in works[0].tries.errors.items()}

    def files_listed(self, tool: str) -> set[str]:
        return self._files[None].listed_by(tool) if self._files else set()

    def outdone_errors(self) -> Iterator[tuple[Hashable, bool]]:
        """Each error's key, and whether a later try replaced it. Forgets all else of such tries."""
        passed = self.step.outcome is Outcome.PASSED
        for part, works in self._works():
            own = works[0]
            if part and part.failed_before and (part.told or part.implied) is PartState.PASSED:
                own.tries.passed_later.update(seen.test for seen in own.tries.errors.values() if seen.test)
            may_retry = self.plan.tools or (self.plan.is_hidden and passed)
            if not (self.step.attempt or may_retry or own.tries.show_a_retry):
                yield from zip(own.tries.errors, repeat(False))
                continue
            verdicts = {
                key: self._is_outdone(seen, own, passed=passed) for key, seen in own.tries.errors.items()
            }
            gone = {key: own.tries.errors[key] for key, is_outdone in verdicts.items() if is_outdone}
            self._merge_totals(works)
            for work in works if gone else ():
                work.facts[Sign.PASSED_TEST].update(seen.test for seen in gone.values() if seen.test)
                for key, seen in gone.items():
                    (work.failed_tests if seen.test else work.errors).get(seen.tool, {}).pop(key, None)
                # A run of the failed tests alone does not make up for a first try that stopped early.
                if passed and len(gone) == len(verdicts) and not own.tries.reruns:
                    work.stopped &= not any(self.plan.covers(seen.tool) for seen in gone.values())
            if part and passed and gone and len(gone) == len(verdicts) and part.told is PartState.FAILED:
                part.told = PartState.PASSED
            yield from verdicts.items()

    def _is_outdone(self, seen: LastPrinted, work: StepRecord, *, passed: bool) -> bool:
        if seen.attempt < self.step.attempt:
            is_whole = seen.tool in work.values(Sign.FINISHED) and not (work.stopped or work.killed)
            return is_whole or (passed and self.plan.is_strict)
        if self.step.attempt:
            return seen.test in work.tries.passed_again or work.tries.recovered
        return work.tries.is_outdone(seen, self.plan, passed=passed, stopped=work.stopped)

    def _merge_totals(self, works: Sequence[StepRecord]) -> None:
        own = works[0]
        for tool in [tool for tool, totals in own.tries.totals.items() if len(totals) > 1]:
            series = own.tries.last_series(tool, self.plan, stopped=own.stopped)
            tried = {id(total) for total in series}
            for work in works if len(series) > 1 else ():
                work.totals = [*(total for total in work.totals if id(total) not in tried), as_one(series)]
                # The first try ran them all.
                work.selective &= tool not in own.tries.reruns

    def settle(self) -> None:
        step = self.step
        # A wrapper that bails out at a failure may exit as if it had been interrupted.
        has_bailed = self.parts.is_summed_up and "exit code 130" in step.ending
        if step.ending and not has_bailed and _KILLED.search(step.ending):
            step.killed = True
        if not self.parts.all:
            return
        step.killed |= any(part.work.killed for part in self.parts.all)
        ended_by_signal = step.killed and step.outcome is not Outcome.PASSED
        self.parts.settle(step, is_cut=ended_by_signal or step.outcome in _STOPPED_FROM_OUTSIDE)

    def freeze(
        self, parts: Sequence[PartRecord], roots: Sequence[str], *, keep_tail: bool, evidence: bool
    ) -> Step:
        step = self.step
        # The scan has its own excerpt of a failure. Only a comparison draws another from the tail.
        is_wanted = evidence or step.outcome in (Outcome.CUT, Outcome.UNKNOWN)
        evidence = evidence or step.has_fixable
        frozen = step.freeze(
            with_tail=keep_tail or (is_wanted and step.outcome is not Outcome.PASSED),
            evidence=evidence,
            files_run=self._files[None].freeze(step, roots) if self._files else (),
        )
        if not (parts and evidence):
            return frozen
        own = tuple(part.freeze(self._files[part].freeze(part.work, roots)) for part in parts)
        ran = [each.work for each, part in zip(own, parts, strict=True) if part.ran]
        return replace(
            frozen,
            parts=own,
            tools=frozen.tools.union(*(work.tools for work in ran)),
            stopped=frozen.stopped or any(work.stopped for work in ran),
        )


def forget_explained_hooks(steps: Sequence[StepAssembly], findings: Findings) -> None:
    """A failed hook is a diagnostic only if it printed none, and the files that it changed are not known."""
    for step in steps:
        if not step.parts.all:
            continue
        has_files = any(each.path for each in findings.lookup({HOOKS: step.step.errors.get(HOOKS, {})}))
        for work in (part.work for part in step.parts.all if HOOKS in part.work.errors):
            said = sum(
                map(len, (*work.errors.values(), *work.warnings.values(), *work.failed_tests.values()))
            )
            for key in work.errors[HOOKS]:
                hook = findings.get(key)
                if hook and not hook.path and (said > 1 or (hook.fixable and has_files)):
                    findings.withdraw(key)


def forget_earlier_tries(steps: Sequence[StepAssembly], findings: Findings) -> None:
    """Withdraw each error that a later try replaced, in every step and part that printed it."""
    gone: dict[Hashable, bool] = {}
    for step in steps:
        for key, is_outdone in step.outdone_errors():
            gone[key] = is_outdone and gone.get(key, True)
    for key in filter(gone.get, gone):
        findings.withdraw(key)
