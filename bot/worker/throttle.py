"""Keeping an installation within GitHub's limits."""

import asyncio
import time

from cachetools import TTLCache

from bot.github.errors import RateLimitedError
from bot.store.database import Database
from bot.store.pacing import Pacing

# A write waits in its task for about one turn of each of the installation's lanes. Beyond that, the task
# gives up its worker and comes back.
_PATIENCE_SECONDS = 10


class Throttle:
    # Lets the tasks under way in this process stop without asking the database before each request.
    _paused_until: TTLCache[int, float] = TTLCache(maxsize=100_000, ttl=3700)

    def __init__(self, database: Database, installation: int, write_interval: float) -> None:
        self._pacing = Pacing(database, installation)
        self._installation = installation
        self._write_interval = write_interval

    async def admit(self) -> None:
        """Called as a task starts, to learn of a pause that another worker, or an earlier process, met."""
        self._stop_until(await self._pacing.paused_until())

    async def before(self, method: str) -> None:
        self._stop_until(self._paused_until.get(self._installation, 0))
        if method == "GET" or not self._write_interval:
            return
        wait = await self._pacing.book_write(
            self._write_interval, creates=method == "POST", patience=_PATIENCE_SECONDS
        )
        if wait > _PATIENCE_SECONDS:
            raise RateLimitedError(wait)
        await asyncio.sleep(wait)
        self._stop_until(self._paused_until.get(self._installation, 0))

    async def limited(self, seconds: float) -> None:
        until = max(time.time() + seconds, self._paused_until.get(self._installation, 0))
        self._paused_until[self._installation] = until
        await self._pacing.pause(until)

    @staticmethod
    def _stop_until(moment: float) -> None:
        if (wait := moment - time.time()) > 0:
            raise RateLimitedError(wait)
