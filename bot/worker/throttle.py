"""Keeping an installation within GitHub's limits."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.github.errors import RateLimitedError
from bot.store.clock_steps import ClockWatch
from bot.store.database import Database
from bot.store.pacing import Pacing
from bot.worker.retries import pause_for_limit

# A write waits in its task for about one turn of each of the installation's lanes. Beyond that, the task
# gives up its worker and comes back.
_PATIENCE_SECONDS = 10


class Throttle:
    """One installation's, in one process. Processes agree with each other through `Pacing`."""

    def __init__(
        self, database: Database, clock: ClockWatch, installation: int, write_interval: float
    ) -> None:
        self._pacing = Pacing(database, installation)
        self._clock = clock
        self._write_interval = write_interval
        self._paused_until = 0.0  # By the monotonic clock, which cannot be set back.
        self._last_pause = 0.0
        self._writing = asyncio.Lock()
        self._wrote_at = 0.0

    async def admit(self) -> None:
        """Called as a task starts, to learn of a pause that another worker, or an earlier process, met."""
        await self._clock.mend()
        wait = await self._pacing.paused_until() - time.time()
        if wait > 0:
            self._paused_until = max(time.monotonic() + wait, self._paused_until)
        self._stop_if_paused()

    @asynccontextmanager
    async def turn(self, method: str) -> AsyncIterator[None]:
        self._stop_if_paused()
        if method == "GET" or not self._write_interval:
            yield
            return
        async with self._writing:
            await self._clock.mend()
            wait = await self._pacing.book_write(
                self._write_interval, creates=method == "POST", patience=_PATIENCE_SECONDS
            )
            if wait > _PATIENCE_SECONDS:
                raise RateLimitedError(wait)
            # Counted from the last write's answer too, since that write may have left after its turn.
            await asyncio.sleep(max(wait, self._wrote_at + self._write_interval - time.monotonic()))
            self._stop_if_paused()
            try:
                yield
            finally:
                self._wrote_at = time.monotonic()

    async def limited(self, seconds: float) -> None:
        now = time.monotonic()
        until = now + pause_for_limit(seconds, self._last_pause, now - self._paused_until)
        if until > self._paused_until:
            self._paused_until, self._last_pause = until, until - now
        await self._pacing.pause(time.time() + self._paused_until - now)

    def _stop_if_paused(self) -> None:
        if (wait := self._paused_until - time.monotonic()) > 0:
            raise RateLimitedError(wait)
