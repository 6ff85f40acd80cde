"""When a task runs again. Pure."""

from typing import NamedTuple

from msgspec.structs import replace

from bot.limits import MAX_DEATHS
from bot.model.tasks import Ticket

# A report with a gap is held back for this many tries, or this long, then published and corrected later.
_PATIENT_TRIES = 3
_PATIENT_SECONDS = 25
# Tries after a 404 that may be GitHub's own lag (3 s), after a missing log (a minute), after a bug (half a
# minute), and while GitHub, the database or the disk fails (4 hours).
TRIES_IF_NOT_FOUND = 2
TRIES_IF_LATE = 6
TRIES_IF_BROKEN = 5
TRIES_IF_UNAVAILABLE = 32
_LONGEST_RETRY_SECONDS = 600
# Second looks at a run that is still going: for 12 hours, and more rarely as they pass.
_LOOKS = 52
_FIRST_LOOK_SECONDS = 30
_LONGEST_LOOK_SECONDS = 900
# A rate limit of a minute or more, met within a minute of the last one's end.
_REPEAT_SECONDS = 60
# The longest waits before a task that was running at several deaths may read logs again.
_RETRIAL_SECONDS = (20, 600)


class Again(NamedTuple):
    ticket: Ticket
    delay: float


def is_patient(ticket: Ticket, now: float) -> bool:
    """The first try always is, however long it was queued. Stalled downloads make the later ones slow."""
    is_recent = now - (ticket.received_at or now) < _PATIENT_SECONDS
    return ticket.failures == 0 or (ticket.failures < _PATIENT_TRIES and is_recent)


def after_failure(ticket: Ticket, most: int) -> Again | None:
    if ticket.failures >= most:
        return None
    return Again(
        replace(ticket, failures=ticket.failures + 1), min(2**ticket.failures, _LONGEST_RETRY_SECONDS)
    )


def is_suspect(ticket: Ticket) -> bool:
    """Whether it may be what kills its workers."""
    return ticket.deaths >= MAX_DEATHS


def retrial(ticket: Ticket, chance: float) -> Again | None:
    """A suspect may only have run beside the culprit. `chance`, from 0 to 1, sets the two apart."""
    if ticket.retrials >= len(_RETRIAL_SECONDS):
        return None
    on_probation = replace(ticket, deaths=MAX_DEATHS - 1, retrials=ticket.retrials + 1, received_at=None)
    return Again(on_probation, _RETRIAL_SECONDS[ticket.retrials] * (1 + 3 * chance) / 4)


def second_look(ticket: Ticket) -> Again | None:
    if ticket.looks >= _LOOKS:
        return None
    delay = min(_FIRST_LOOK_SECONDS * 2**ticket.looks, _LONGEST_LOOK_SECONDS)
    return Again(replace(ticket, looks=ticket.looks + 1, failures=0, received_at=None), delay)


def give_way(ticket: Ticket) -> Again | None:
    """To more urgent work: for a moment at first, and then as for a second look."""
    again = second_look(ticket)
    return again and again._replace(delay=min(again.delay, 2**ticket.looks))


def pause_for_limit(asked: float, last_pause: float, since_it_ended: float) -> float:
    """GitHub asks for ever longer waits of one who keeps meeting a secondary limit."""
    is_repeat = asked >= _REPEAT_SECONDS and 0 <= since_it_ended < _REPEAT_SECONDS
    return max(asked, min(2 * last_pause, _LONGEST_RETRY_SECONDS)) if is_repeat else asked
