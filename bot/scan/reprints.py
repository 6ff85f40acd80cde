"""How often a log repeats a diagnostic that may be another folder's each time, with nothing to say which."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from bot.model.scan import Diagnostic
from bot.parsers import TOOLS
from bot.parsers.tool import Family
from bot.scan.places import relative
from bot.scan.step_assembly import StepAssembly


class Reprints:
    def __init__(self, steps: Sequence[StepAssembly]) -> None:
        """`steps` grows as the log is read."""
        self._steps = steps
        self._counts: Counter[Hashable] = Counter()
        self._last_run: dict[Hashable, tuple[StepAssembly, int]] = {}

    def note_repeat(self, found: Diagnostic, key: Hashable) -> None:
        """Headers and running code repeat themselves anyway."""
        tool = TOOLS.get(found.tool)
        repeats = tool is not None and (tool.runs_the_code or tool.family is Family.C_COMPILERS)
        if not repeats and found.line and relative(found.tool, found.path):
            self._counts[key] += 1

    def note_test(self, found: Diagnostic, key: Hashable) -> None:
        """A runner tells of one failure several times, so only a later run counts."""
        step = self._steps[-1]
        run = step, len(step.step.totals)
        before, self._last_run[key] = self._last_run.get(key, run), run
        if before == run or step.plan.tools:
            return
        # No log shows a `working-directory`, which is all that two steps with one script can differ in.
        if (
            step.has_many_folders(found.tool)
            if before[0] is step
            else before[0].step.script == step.step.script
        ):
            self._counts[key] += 1

    def printings(self) -> Iterator[tuple[Hashable, int]]:
        return ((key, count + 1) for key, count in self._counts.items())
