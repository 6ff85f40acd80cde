"""What we remember of a repository's CI: scans, runs, flaky failures, and who waits on which commit."""

import time
import zlib
from collections.abc import Collection, Mapping

import msgspec
import sqlalchemy as sa

from bot.model.github import Repo, Run
from bot.store import tables
from bot.store.database import Database
from bot.store.repo_rows import RepoRows

_FLAKE_SECONDS = 14 * 86400
_KEYS_PER_QUERY = 500


class History:
    def __init__(self, database: Database, repo: Repo) -> None:
        self._database = database
        self._rows = RepoRows(database, repo)

    async def load(self, keys: Collection[str]) -> dict[str, tuple[bytes, float]]:
        """Each known key's value, and when it was stored."""
        wanted, table = list(keys), tables.results

        def read(connection: sa.Connection) -> dict[str, tuple[bytes, float]]:
            found = {}
            for start in range(0, len(wanted), _KEYS_PER_QUERY):
                batch = table.c.key.in_(wanted[start : start + _KEYS_PER_QUERY])
                for row in connection.execute(table.select().where(self._rows.within(table, batch))):
                    found[row.key] = (zlib.decompress(row.value), row.stored_at)
            return found

        return await self._database.transact(read) if wanted else {}

    async def save(self, values: Mapping[str, bytes]) -> None:
        def write(connection: sa.Connection) -> None:
            # In the order of the keys, so that two workers saving one run cannot deadlock.
            rows = [self._rows.row(key=key, value=zlib.compress(values[key], 3)) for key in sorted(values)]
            insert = self._database.insert(tables.results)
            changes = {"value": insert.excluded.value, "stored_at": insert.excluded.stored_at}
            key = list(tables.results.primary_key)
            connection.execute(insert.on_conflict_do_update(index_elements=key, set_=changes), rows)

        if values:
            await self._database.transact(write)

    async def note_run(self, run: Run) -> None:
        """A late delivery never replaces a later state."""
        record = msgspec.json.encode(run).decode()
        row = self._rows.row(id=run.id, commit=run.commit, progress=run.progress, record=record)
        is_news = tables.runs.c.progress <= run.progress
        await self._database.execute(self._database.upsert(tables.runs, row, where=is_news))

    async def runs(self, commits: Collection[str]) -> list[Run]:
        rows = await self._rows.select(tables.runs, tables.runs.c.commit.in_(commits))
        return [msgspec.json.decode(row.record, type=Run) for row in rows]

    async def watch(self, pull: int, commits: Collection[str]) -> None:
        """From now on, a run that ends on one of these commits, and on no other, refreshes `pull`."""
        table = tables.watches
        statements: list[sa.Executable] = [
            table.delete().where(self._rows.within(table, table.c.pull == pull))
        ]
        if commits:
            rows = [self._rows.row(commit=commit, pull=pull) for commit in set(commits)]
            statements.append(self._database.insert(table).values(rows).on_conflict_do_nothing())
        await self._database.execute(*statements)

    async def watchers(self, commit: str) -> list[int]:
        return [
            row.pull for row in await self._rows.select(tables.watches, tables.watches.c.commit == commit)
        ]

    async def pulls_at(self, head: str) -> list[int]:
        return [row.pull for row in await self._rows.select(tables.pulls, tables.pulls.c.head == head)]

    async def note_flakes(self, urls: Mapping[str, str]) -> None:
        rows = [self._rows.row(signature=signature, url=urls[signature]) for signature in sorted(urls)]
        if rows:
            await self._database.execute(
                self._database.insert(tables.flakes).values(rows).on_conflict_do_nothing()
            )

    async def flakes(self) -> dict[str, str]:
        """For each failure that lately came and went on one commit, the job that shows it."""
        recent = tables.flakes.c.stored_at > time.time() - _FLAKE_SECONDS
        return {row.signature: row.url for row in await self._rows.select(tables.flakes, recent)}
