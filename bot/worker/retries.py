"""When a task runs again. Pure."""

from typing import NamedTuple

from msgspec.structs import replace

from bot.model.tasks import Ticket

# A report with a gap is held back for this many tries (7 s), then published and corrected later.
PATIENT_TRIES = 3
# Tries after a missing log (a minute), after a bug (half a minute), and while GitHub fails (4 hours).
TRIES_IF_LATE = 6
TRIES_IF_BROKEN = 5
TRIES_IF_UNAVAILABLE = 32
_LONGEST_RETRY_SECONDS = 600
# Second looks at a run that is still going: for 12 hours, and more rarely as they pass.
_LOOKS = 52
_FIRST_LOOK_SECONDS = 30
_LONGEST_LOOK_SECONDS = 900


class Again(NamedTuple):
    ticket: Ticket
    delay: float


def after_failure(ticket: Ticket, most: int) -> Again | None:
    if ticket.failures >= most:
        return None
    return Again(
        replace(ticket, failures=ticket.failures + 1), min(2**ticket.failures, _LONGEST_RETRY_SECONDS)
    )


def second_look(ticket: Ticket) -> Again | None:
    if ticket.looks >= _LOOKS:
        return None
    delay = min(_FIRST_LOOK_SECONDS * 2**ticket.looks, _LONGEST_LOOK_SECONDS)
    return Again(replace(ticket, looks=ticket.looks + 1, failures=0, received_at=None), delay)
