"""What we read straight from DBOS's table of tasks, because its API would load every task to answer."""

import time
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from bot.store.database import Database

RUNNING = "PENDING"
_DELAYED = "DELAYED"
QUEUED = "ENQUEUED"
WAITING = (QUEUED, _DELAYED)
ENDED = ("SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED")
_COLUMNS = (
    "workflow_uuid",
    "status",
    "executor_id",
    "created_at",
    "delay_until_epoch_ms",
    "recovery_attempts",
)
_IDS_AT_ONCE = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class Backlog:
    due: int
    oldest_seconds: float
    delayed: int


class TaskTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        schema = None if database.is_sqlite else "dbos"
        self._table = sa.table("workflow_status", *map(sa.column, _COLUMNS), schema=schema)
        self._task = self._table.c

    async def ids(self, prefix: str, statuses: Collection[str]) -> list[str]:
        """The oldest few hundred. In the prefix, `%` stands for any text."""
        task = self._task
        query = sa.select(task.workflow_uuid).where(
            task.workflow_uuid.like(f"{prefix}%"), task.status.in_(statuses)
        )
        rows = await self._database.rows(query.order_by(task.created_at).limit(_IDS_AT_ONCE))
        return [row.workflow_uuid for row in rows]

    async def deaths(self, task_id: str) -> int:
        """How many workers started this task before the present one, and were never heard of again."""
        query = sa.select(self._task.recovery_attempts).where(self._task.workflow_uuid == task_id)
        return sum(max(starts - 1, 0) for (starts,) in await self._database.rows(query))

    async def excuse(self, task_ids: Collection[str]) -> None:
        """These were stopped on purpose, which is no death."""
        fewer = self._table.update().values(recovery_attempts=self._task.recovery_attempts - 1)
        await self._database.execute(fewer.where(self._task.workflow_uuid.in_(task_ids)))

    def bring_forward(self, seconds: float) -> sa.Executable:
        """Moves every delayed task."""
        earlier = self._task.delay_until_epoch_ms - sa.literal(round(seconds * 1000), sa.BigInteger)
        return self._table.update().where(self._task.status == _DELAYED).values(delay_until_epoch_ms=earlier)

    async def holders(self) -> set[str]:
        """The workers that have started a task and not ended it."""
        query = sa.select(self._task.executor_id).where(self._task.status == RUNNING).distinct()
        return {row.executor_id for row in await self._database.rows(query)}

    async def backlog(self) -> Backlog:
        task = self._task
        due_at = sa.func.min(sa.func.coalesce(task.delay_until_epoch_ms, task.created_at))
        query = sa.select(task.status, sa.func.count().label("tasks"), due_at.label("due_at"))
        rows = await self._database.rows(
            query.where(task.status.in_([*WAITING, RUNNING])).group_by(task.status)
        )
        due = [row for row in rows if row.status != _DELAYED]
        return Backlog(
            due=sum(row.tasks for row in due),
            oldest_seconds=max([0, *(time.time() - row.due_at / 1000 for row in due)]),
            delayed=sum(row.tasks for row in rows if row.status == _DELAYED),
        )
