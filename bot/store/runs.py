"""What we remember of a repository's CI: scans, runs, flaky failures, and who waits on which commit."""

import time
from collections.abc import Collection, Mapping

import msgspec
import sqlalchemy as sa

from bot.model.github import Run
from bot.store import tables
from bot.store.results import Results

_FLAKE_SECONDS = 14 * 86400


class RunStore(Results):
    async def note_run(self, run: Run) -> None:
        """A late delivery never replaces a later state."""
        record = msgspec.json.encode(run).decode()
        row = self._repo_rows.row(id=run.id, commit=run.commit, progress=run.progress, record=record)
        is_news = tables.runs.c.progress <= run.progress
        await self._database.execute(self._database.upsert(tables.runs, row, where=is_news))

    async def runs(self, commits: Collection[str]) -> list[Run]:
        rows = await self._repo_rows.select(tables.runs, tables.runs.c.commit.in_(commits))
        return [msgspec.json.decode(row.record, type=Run) for row in rows]

    async def watch(self, pull: int, commits: Collection[str]) -> None:
        """From now on, a run that ends on one of these commits, and on no other, refreshes `pull`."""
        table = tables.watches
        statements: list[sa.Executable] = [
            table.delete().where(self._repo_rows.within(table, table.c.pull == pull))
        ]
        if commits:
            rows = [self._repo_rows.row(commit=commit, pull=pull) for commit in set(commits)]
            statements.append(self._database.insert(table).values(rows).on_conflict_do_nothing())
        await self._database.execute(*statements)

    async def watchers(self, commit: str) -> list[int]:
        return [
            row.pull
            for row in await self._repo_rows.select(tables.watches, tables.watches.c.commit == commit)
        ]

    async def note_flakes(self, urls: Mapping[str, str]) -> None:
        rows = [self._repo_rows.row(signature=signature, url=urls[signature]) for signature in sorted(urls)]
        if rows:
            await self._database.execute(
                self._database.insert(tables.flakes).values(rows).on_conflict_do_nothing()
            )

    async def flakes(self) -> dict[str, str]:
        """For each failure that lately came and went on one commit, the job that shows it."""
        recent = tables.flakes.c.stored_at > time.time() - _FLAKE_SECONDS
        return {row.signature: row.url for row in await self._repo_rows.select(tables.flakes, recent)}
