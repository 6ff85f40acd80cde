"""What a job checked out, gathered from the lines of the step that did it."""

from dataclasses import dataclass, field, replace

from bot.model.scan import Checkout
from bot.scan.step_record import StepRecord

_MOST_HEADS = 20


@dataclass(slots=True, kw_only=True)
class CheckoutRecord:
    # The checkout action's step and folder. Without one, any step may be doing its work.
    step: StepRecord | None = None
    folder: str | None = None
    commit: str | None = None
    pull: int | None = None
    # Each "HEAD is now at", with the commit abbreviated.
    _heads: list[Checkout] = field(default_factory=list)

    def is_open_to(self, step: StepRecord) -> bool:
        return self.step is step or (self.step is None and self.commit is None)

    def note_head(self, head: Checkout) -> None:
        self._heads = [*self._heads[-_MOST_HEADS:], head]

    def result(self) -> Checkout:
        """A reused workspace is reset to an earlier job's commit, so a merge counts only if it is the one."""
        fitting = [head for head in self._heads if self.commit is None or head.names(self.commit)]
        return replace(fitting[-1] if fitting else Checkout(), commit=self.commit, pull=self.pull)
