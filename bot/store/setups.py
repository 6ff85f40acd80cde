"""Set-ups that are under way or have just ended. A `state` or a code is kept only as its hash."""

import hashlib
import time
from dataclasses import dataclass

from bot.store.database import Database
from bot.store.tables import setups

# GitHub's own hour starts only when the browser leaves our page, which may stand open for long.
PLAN_SECONDS = 24 * 3600
PAGE_SECONDS = 15 * 60


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredSetup:
    plan: str
    ended_by: str | None  # The hash of the code that made the App, whichever tab it came to.
    page: bytes | None


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


async def add_setup(database: Database, state: str, plan: str) -> None:
    await prune_setups(database)
    await database.execute(setups.insert().values(state=digest(state), plan=plan, stored_at=time.time()))


async def find_setup(database: Database, state: str) -> StoredSetup | None:
    for row in await database.rows(setups.select().where(setups.c.state == digest(state))):
        if (age := time.time() - row.stored_at) < PLAN_SECONDS:
            page = row.page if age < PAGE_SECONDS else None
            return StoredSetup(plan=row.plan, ended_by=row.ended_by, page=page)
    return None


async def end_setups(database: Database, state: str, code: str, page: bytes) -> None:
    """Ends every open one, so that no old tab can tie the server to an App once credentials are deleted."""
    ended = setups.update().values(ended_by=digest(code), stored_at=time.time())
    await database.execute(
        ended.where(setups.c.ended_by.is_(None)),
        ended.where(setups.c.state == digest(state)).values(page=page),
    )


async def prune_setups(database: Database) -> None:
    now = time.time()
    await database.execute(
        setups.delete().where(setups.c.stored_at < now - PLAN_SECONDS),
        setups.update().where(setups.c.stored_at < now - PAGE_SECONDS).values(page=None),
    )
