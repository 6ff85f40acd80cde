"""A repository's scans, listings and other records, by key."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from bot.model.github import Repo
from bot.store import tables
from bot.store.database import Database, in_batches
from bot.store.repo_rows import RepoRows


class ResultStore:
    def __init__(self, database: Database, repo: Repo) -> None:
        self._database = database
        self._repo_rows = RepoRows(database, repo)

    async def pulls_at(self, head: str) -> list[int]:
        return [row.pull for row in await self._repo_rows.select(tables.pulls, tables.pulls.c.head == head)]

    async def load(self, keys: Collection[str]) -> dict[str, tuple[bytes, float]]:
        """Each known key's value, and when it was stored."""
        table = tables.results
        # SQLite lets a damaged row hold a value of any type.
        query = sa.select(
            table.c.key, sa.cast(table.c.value, sa.LargeBinary).label("value"), table.c.stored_at
        )

        def read(connection: sa.Connection) -> dict[str, tuple[bytes, float]]:
            found = {}
            for batch in map(table.c.key.in_, in_batches(keys)):
                for row in connection.execute(query.where(self._repo_rows.within(table, batch))):
                    found[row.key] = (row.value, row.stored_at)
            return found

        return await self._database.transact(read) if keys else {}

    async def save(self, values: Mapping[str, bytes]) -> None:
        # In the order of the keys, so that two workers saving one run cannot deadlock.
        rows = [self._repo_rows.row(key=key, value=values[key]) for key in sorted(values)]
        await self._database.replace_all(tables.results, rows)
