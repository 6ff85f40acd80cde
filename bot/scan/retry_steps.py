"""A step that may fail, followed by one that tries its tests again."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from bot.model.scan import Outcome, Total
from bot.parsers.base import Sign
from bot.scan.retries import LastPrinted, runs_only_failures
from bot.scan.step_assembly import StepAssembly

# Two folders may well have as few tests as each other.
_FEW_TESTS = 5
_STEPS_APART = 4


class _Run(NamedTuple):
    """One tool's tests in one step."""

    assembly: StepAssembly
    tool: str

    @property
    def total(self) -> Total:
        totals = [each for each in self.assembly.step.totals if each.tool == self.tool]
        return Total(tool=self.tool, run=sum(t.run for t in totals), failed=sum(t.failed for t in totals))

    @property
    def place(self) -> Hashable:
        """All that the log shows of where and how it ran. It does not show a `working-directory`."""
        assembly = self.assembly
        packages = frozenset(part.package for part in assembly.parts.all)
        return assembly.folder_of(self.tool, ""), packages, assembly.step.inputs

    def is_repeated_by(self, later: "_Run") -> bool:
        own, theirs = self.assembly.step, later.assembly.step
        if self.tool not in theirs.values(Sign.FINISHED) or theirs.stopped or theirs.killed:
            return False
        if self.place != later.place or theirs.outcome not in (Outcome.PASSED, Outcome.FAILED):
            return False
        if runs_only_failures(theirs.script):
            return later.total.run >= self.total.failed
        files = self.assembly.files_listed(self.tool)
        is_same_suite = later.total.run == self.total.run and files == later.assembly.files_listed(self.tool)
        return own.script == theirs.script and is_same_suite and (bool(files) or self.total.run >= _FEW_TESTS)


def passed_in_a_later_step(steps: Sequence[StepAssembly]) -> Iterator[Hashable]:
    """The keys of the failed tests that did. A step whose failures all did counts as passed."""
    for at, first in enumerate(steps):
        if first.step.outcome is not Outcome.FAILED or not first.step.script:
            continue
        errors = first.errors()
        following = steps[at + 1 : at + 1 + _STEPS_APART]
        mended = _mended(first, errors, following)
        if mended and len(mended) == len(errors) and not first.step.stopped:
            first.step.outcome = Outcome.PASSED
        for key, seen in mended.items():
            first.step.facts[Sign.PASSED_TEST].add(seen.test or "")
            first.step.failed_tests.get(seen.tool, {}).pop(key, None)
            yield key


def _mended(
    first: StepAssembly, errors: dict[Hashable, LastPrinted], following: Sequence[StepAssembly]
) -> dict[Hashable, LastPrinted]:
    mended: dict[Hashable, LastPrinted] = {}
    for tool in {seen.tool for seen in errors.values() if seen.test}:
        tries = [each for each in following if _Run(first, tool).is_repeated_by(_Run(each, tool))]
        if tries:
            still_failing = {seen.test for seen in tries[-1].errors().values()}
            own = ((key, seen) for key, seen in errors.items() if seen.tool == tool and seen.test)
            mended |= {key: seen for key, seen in own if seen.test not in still_failing}
    return mended
