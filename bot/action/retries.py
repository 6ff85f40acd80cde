"""Trying again within one run of the Action, which has no queue to leave a task in."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from typing import Protocol, TypeVar

from bot.github.errors import RateLimitedError, UnavailableError
from bot.publish.comment import InDoubtError
from bot.publish.refresh import Refreshed
from bot.runs.reader import RunReader
from bot.runs.setbacks import Trouble

T = TypeVar("T")
# A report with a gap is held back over the first pauses. Under `fail-on`, its check waits over the others.
_PATIENT_PAUSES = (2, 6)
_GATED_PAUSES = (15, 30)
_FAULT_PAUSES = (1, 4, 10)
# A runner is paid for while it waits.
_LONGEST_WAIT_SECONDS = 90


async def persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Ride out a fault, a brief rate limit, or doubt over a comment that was posted."""
    pauses, waited = iter(_FAULT_PAUSES), 0.0
    while True:
        try:
            return await attempt()
        except (InDoubtError, RateLimitedError, UnavailableError) as error:
            pause = next(pauses, None) if isinstance(error, UnavailableError) else error.seconds
            if pause is None or waited + pause > _LONGEST_WAIT_SECONDS:
                raise
        waited += pause
        await asyncio.sleep(pause)


class RefreshCall(Protocol):
    async def __call__(self, reader: RunReader, *, retried: Collection[Trouble]) -> Refreshed: ...


async def until_read(reader: RunReader, refresh: RefreshCall) -> Refreshed:
    """Refresh until nothing is late. What GitHub fails to give never lets a required check pass."""

    async def attempt(*retried: Trouble, patient: bool) -> Refreshed:
        own = replace(reader, patient=patient)
        return await persist(lambda: refresh(own, retried=(*retried, Trouble.FAULT)))

    for at, pause in enumerate((*_PATIENT_PAUSES, *(_GATED_PAUSES if reader.config.fail_on else ()))):
        done = await attempt(Trouble.LATE, patient=at < len(_PATIENT_PAUSES))
        if not done.trouble:
            return done
        await asyncio.sleep(pause)
    return await attempt(patient=False)
