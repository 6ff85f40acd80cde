"""What a side is asked about a diagnostic that only the other side printed."""

from enum import IntEnum, auto
from typing import NamedTuple

from bot.compare import tools
from bot.compare.evidence.step import StepEvidence
from bot.diff.path_resolution import basename
from bot.model.scan import Diagnostic


class Edit(IntEnum):
    """What the patch did to a diagnostic's code."""

    NONE = auto()
    FILE = auto()  # Changed its file, elsewhere.
    NEARBY = auto()  # Changed its line or one beside it, or may have.
    ABSENT = auto()  # The silent side has neither its line nor one in its place.


class Question(NamedTuple):
    """Would the silent step have printed the diagnostic?"""

    diagnostic: Diagnostic
    path: str | None  # Its file, as the silent side names it.
    edit: Edit
    asker: StepEvidence  # The step that printed it.
    silent: StepEvidence
    of_head: bool  # The silent side is the head.

    @property
    def tool(self) -> str:
        return self.diagnostic.tool

    @property
    def unit(self) -> str | None:
        """A unit that is the diagnostic's own file says nothing of another that its code has moved to."""
        unit = tools.unit_of(self.diagnostic)
        return None if unit and basename(unit) == basename(self.diagnostic.path or "") else unit

    @property
    def names(self) -> list[str]:
        return [name for name in (self.path, self.unit) if name]
