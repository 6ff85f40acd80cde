"""What went wrong while reading from GitHub. It is returned with what was read."""

from collections.abc import Awaitable
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from bot.github.errors import RefusedError, UnavailableError
from bot.model.verdict import Note

T = TypeVar("T")


class Trouble(IntEnum):
    """Why another look, soon, might see more."""

    NONE = 0
    LATE = 1  # Something is not there, and may be on its way.
    FAULT = 2  # GitHub failed to give something.


@dataclass(frozen=True, slots=True, kw_only=True)
class Setbacks:
    """Notes for the reader, and hints for whoever decides whether to look again. Join two with `|`."""

    notes: tuple[Note, ...] = ()
    trouble: Trouble = Trouble.NONE
    # The base's run has not finished, and its end will change the report.
    awaits_base: bool = False
    # The ids of the workflows that fail on the base too, and whose mending there will change the report.
    awaits_mend: frozenset[int] = frozenset()
    # Jobs and artifacts that could not be fetched again, and whose earlier scans were used.
    not_renewed: frozenset[str] = frozenset()

    def __or__(self, other: "Setbacks") -> "Setbacks":
        return Setbacks(
            notes=tuple(dict.fromkeys((*self.notes, *other.notes))),
            trouble=max(self.trouble, other.trouble),
            awaits_base=self.awaits_base or other.awaits_base,
            awaits_mend=self.awaits_mend | other.awaits_mend,
            not_renewed=self.not_renewed | other.not_renewed,
        )


NO_SETBACKS = Setbacks()
LATE = Setbacks(trouble=Trouble.LATE)
FAULT = Setbacks(trouble=Trouble.FAULT)


async def optional(call: Awaitable[T]) -> tuple[T | None, Setbacks]:
    """A request that the report can do without. A rate limit still stops the whole task."""
    try:
        return await call, NO_SETBACKS
    except RefusedError:
        return None, NO_SETBACKS
    except UnavailableError:
        return None, FAULT
