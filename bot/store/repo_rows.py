"""One repository's rows in a shared table."""

import time
from typing import Any

import sqlalchemy as sa

from bot.model.github import Repo
from bot.store.database import Database


class RepoRows:
    """Adds the same key columns to every query and row, so that no query can forget them."""

    def __init__(self, database: Database, repo: Repo, **more: int) -> None:
        self._database = database
        self._key = {"installation": repo.installation, "repo": repo.id} | more

    def within(self, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
        return sa.and_(*(table.c[name] == value for name, value in self._key.items()), *conditions)

    def row(self, **values: object) -> dict[str, Any]:
        return self._key | {"stored_at": time.time()} | values

    async def select(self, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> list[Any]:
        return await self._database.rows(table.select().where(self.within(table, *conditions)))
