"""Which workers are alive. DBOS leaves a dead worker's tasks alone until it is told of the death."""

import sqlalchemy as sa

from bot.store.database import Database
from bot.store.tables import workers

BEAT_SECONDS = 3
DEAD_AFTER_SECONDS = 20


async def beat(database: Database, worker_id: str) -> None:
    await database.execute(database.upsert(workers, {"id": worker_id, "seen_at": database.now()}))


async def retire(database: Database, worker_id: str) -> None:
    """Count as dead at once, so that what this worker leaves unfinished is taken over without a wait."""
    await database.execute(workers.delete().where(workers.c.id == worker_id))


def is_alive(database: Database) -> sa.ColumnElement[bool]:
    """A beat in the future is from before the clock was set back. A living worker soon replaces it."""
    return sa.func.abs(workers.c.seen_at - database.now()) <= DEAD_AFTER_SECONDS


async def living(database: Database) -> set[str]:
    return {row.id for row in await database.rows(workers.select().where(is_alive(database)))}
