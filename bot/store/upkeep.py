"""Deleting what is old or no longer ours, and remembering how far catch-up has read."""

import asyncio
import time
from enum import Enum

import sqlalchemy as sa

from bot.store import tables
from bot.store.database import Database
from bot.store.heartbeat import is_alive
from bot.store.setups import prune_setups

# A pull request that wakes after its scans are gone still has what its maintainers accepted.
_PULL_RETENTIONS = 3
_ROWS_AT_ONCE = 200


class Mark(Enum):
    SETTLED = "deliveries"  # The id up to which every delivery is known to be settled.
    LISTENING = "listening"  # When a server last began to take webhooks, in epoch seconds.
    CLOCK = "clock"  # When a worker last looked at the clock, in epoch seconds.


async def forget(database: Database, installation: int, repo_id: int | None) -> None:
    for table in (*tables.REPO_TABLES, *([tables.installations] if repo_id is None else [])):
        of_repo = [] if repo_id is None else [table.c.repo == repo_id]
        await _delete(database, table, table.c.installation == installation, *of_repo)
    await _release_space(database)


async def prune(database: Database, retention_seconds: float) -> None:
    cutoff = time.time() - retention_seconds
    for table in (tables.results, tables.runs, tables.watches, *tables.HISTORY_TABLES, tables.orders):
        await _delete(database, table, table.c.stored_at < cutoff)
    pulls, accepted = tables.pulls, tables.acceptances
    await _delete(database, pulls, pulls.c.stored_at < time.time() - _PULL_RETENTIONS * retention_seconds)
    has_pull = sa.exists().where(*(pulls.c[key.name] == accepted.c[key.name] for key in pulls.primary_key))
    await _delete(database, accepted, ~has_pull)
    await _delete(database, tables.workers, ~is_alive(database))
    await prune_setups(database)
    await _release_space(database)


async def _delete(database: Database, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> None:
    """A few rows in each transaction, so that webhooks are stored in between and the journal stays small."""
    some = sa.select(*table.primary_key).where(*conditions).limit(_ROWS_AT_ONCE).correlate(None)
    # The conditions are repeated for a row that another worker renews meanwhile.
    statement = table.delete().where(sa.tuple_(*table.primary_key).in_(some), *conditions)
    while True:
        started = time.monotonic()
        if await database.transact(lambda connection: connection.execute(statement).rowcount) < _ROWS_AT_ONCE:
            return
        # SQLite's other writers poll for the lock, and would seldom find it free.
        await asyncio.sleep(time.monotonic() - started)


async def _release_space(database: Database) -> None:
    """PostgreSQL vacuums by itself."""
    # A script, because a statement would free one page each time that it is stepped.
    script = "PRAGMA incremental_vacuum(5000); PRAGMA wal_checkpoint(TRUNCATE)"
    if database.is_sqlite:
        await database.transact(lambda connection: connection.connection.cursor().executescript(script))


async def read_mark(database: Database, mark: Mark) -> int:
    rows = await database.rows(tables.marks.select().where(tables.marks.c.name == mark.value))
    return int(rows[0].value) if rows else 0


async def set_mark(database: Database, mark: Mark, value: int) -> None:
    await database.execute(database.upsert(tables.marks, {"name": mark.value, "value": value}))
