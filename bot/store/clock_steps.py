"""Keeping stored waits at their length when the clock is set back."""

import asyncio
import time

import sqlalchemy as sa
import structlog

from bot.store.database import Database
from bot.store.tables import installations
from bot.store.task_table import TaskTable
from bot.store.upkeep import Mark, read_mark, set_mark

log = structlog.get_logger()
# A smaller step costs less than a retry does.
_LEAST_STEP_SECONDS = 5


class ClockWatch:
    """One worker's. If several mend one step, a wait ends early, and GitHub at worst asks for it again."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = asyncio.Lock()
        self._epoch = _monotonic_epoch()

    async def start(self) -> None:
        """See a step that came while no worker ran."""
        await self._bring_forward(await read_mark(self._database, Mark.CLOCK) - time.time())
        await self.keep_up()

    async def keep_up(self) -> None:
        await self.mend()
        await set_mark(self._database, Mark.CLOCK, int(time.time()))

    async def mend(self) -> None:
        """Call before a stored wait is read. Unless the clock was set back, it costs no query."""
        async with self._lock:
            epoch = _monotonic_epoch()
            await self._bring_forward(self._epoch - epoch)
            self._epoch = epoch

    async def _bring_forward(self, step: float) -> None:
        if step > _LEAST_STEP_SECONDS:
            log.warning("the clock was set back", seconds=round(step))
            moments = (
                installations.c.paused_until,
                installations.c.next_write_at,
                installations.c.refilled_at,
            )
            earlier: sa.Executable = installations.update().values({each: each - step for each in moments})
            await self._database.execute(earlier, TaskTable(self._database).bring_forward(step))


def _monotonic_epoch() -> float:
    """When the monotonic clock began, by the wall clock. It changes only when that is set."""
    return time.time() - time.monotonic()
