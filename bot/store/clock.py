"""Keeping stored waits at their length when the clock is set back."""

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
        self._last_seen: float | None = None

    async def look(self) -> None:
        """The first look compares with the last that any worker took, to see a step during a restart."""
        database = self._database
        last_seen = self._last_seen or await read_mark(database, Mark.CLOCK)
        now = time.time()
        if (step := last_seen - now) > _LEAST_STEP_SECONDS:
            log.warning("the clock was set back", seconds=round(step))
            moments = (
                installations.c.paused_until,
                installations.c.next_write_at,
                installations.c.refilled_at,
            )
            earlier: sa.Executable = installations.update().values({each: each - step for each in moments})
            await database.execute(earlier, TaskTable(database).bring_forward(step))
        self._last_seen = now
        await set_mark(database, Mark.CLOCK, int(now))
