"""Which workers are alive. DBOS leaves a dead worker's tasks alone until it is told of the death."""

import time

from bot.store.database import Database
from bot.store.tables import workers

BEAT_SECONDS = 3
DEAD_AFTER_SECONDS = 20


async def beat(database: Database, worker_id: str) -> None:
    await database.execute(database.upsert(workers, {"id": worker_id, "seen_at": time.time()}))


async def retire(database: Database, worker_id: str) -> None:
    """Count as dead at once, so that what this worker leaves unfinished is taken over without a wait."""
    await database.execute(workers.update().where(workers.c.id == worker_id).values(seen_at=0))


async def roll_call(database: Database) -> tuple[list[str], list[str]]:
    """The ids of the living, and of the dead."""
    rows = await database.rows(workers.select())
    limit = time.time() - DEAD_AFTER_SECONDS
    return [row.id for row in rows if row.seen_at >= limit], [row.id for row in rows if row.seen_at < limit]


async def bury(database: Database, worker_ids: list[str]) -> None:
    still_dead = workers.c.seen_at < time.time() - DEAD_AFTER_SECONDS
    await database.execute(workers.delete().where(workers.c.id.in_(worker_ids), still_dead))
