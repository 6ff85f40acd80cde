"""Deleting what is old or no longer ours, and remembering how far catch-up has read."""

import time
from enum import Enum

import sqlalchemy as sa

from bot.store import tables
from bot.store.database import Database
from bot.store.heartbeat import DEAD_AFTER_SECONDS

# A pull request that wakes after its scans are gone still has what its maintainers accepted.
_PULL_RETENTIONS = 3


class Mark(Enum):
    SETTLED = "deliveries"  # The id up to which every delivery is known to be settled.
    LISTENING = "listening"  # When a server last began to take webhooks, in epoch seconds.


async def forget(database: Database, installation: int, repo_id: int | None) -> None:
    statements = []
    for table in (*tables.REPO_TABLES, *([tables.installations] if repo_id is None else [])):
        statement = table.delete().where(table.c.installation == installation)
        statements.append(statement if repo_id is None else statement.where(table.c.repo == repo_id))
    await database.execute(*statements)
    await _release_space(database)


async def prune(database: Database, retention_seconds: float) -> None:
    cutoff = time.time() - retention_seconds
    for table in (tables.results, tables.runs, tables.watches, tables.flakes, tables.orders):
        await database.execute(table.delete().where(table.c.stored_at < cutoff))
    pulls, accepted = tables.pulls, tables.acceptances
    has_pull = sa.exists().where(*(pulls.c[key.name] == accepted.c[key.name] for key in pulls.primary_key))
    await database.execute(
        pulls.delete().where(pulls.c.stored_at < time.time() - _PULL_RETENTIONS * retention_seconds),
        accepted.delete().where(~has_pull),
        tables.workers.delete().where(tables.workers.c.seen_at < database.now() - DEAD_AFTER_SECONDS),
    )
    await _release_space(database)


async def _release_space(database: Database) -> None:
    """PostgreSQL vacuums by itself."""
    # A script, because a statement would free one page each time that it is stepped.
    script = "PRAGMA incremental_vacuum(20000); PRAGMA wal_checkpoint(TRUNCATE)"
    if database.is_sqlite:
        await database.transact(lambda connection: connection.connection.cursor().executescript(script))


async def read_mark(database: Database, mark: Mark) -> int:
    rows = await database.rows(tables.marks.select().where(tables.marks.c.name == mark.value))
    return int(rows[0].value) if rows else 0


async def set_mark(database: Database, mark: Mark, value: int) -> None:
    await database.execute(database.upsert(tables.marks, {"name": mark.value, "value": value}))
