"""What we remember of a repository's CI: scans, runs, and who waits on which commit."""

from collections.abc import Collection, Mapping

import msgspec

from bot.model.github import Awaited, Run
from bot.store import tables
from bot.store.database import in_batches
from bot.store.json_records import as_json, records_in
from bot.store.results import ResultStore


class RunStore(ResultStore):
    async def note_run(self, run: Run) -> None:
        """A late delivery never replaces a later state."""
        row = self._repo_rows.row(id=run.id, commit=run.commit, progress=run.progress, record=as_json(run))
        is_news = tables.runs.c.progress <= run.progress
        await self._database.execute(self._database.upsert(tables.runs, row, where=is_news))

    async def runs(self, commits: Collection[str]) -> list[Run]:
        batches = map(tables.runs.c.commit.in_, in_batches(commits))
        rows = [row for batch in batches for row in await self._repo_rows.select(tables.runs, batch)]
        return records_in(rows, Run)

    async def watch(self, pull: int, commits: Mapping[str, Awaited | None]) -> None:
        """From now on, only the ends of these commits' awaited runs refresh `pull`. None awaits any."""
        table = tables.watches
        records = {commit: each and as_json(each) for commit, each in commits.items()}
        rows = [self._repo_rows.row(commit=each, pull=pull, awaited=records[each]) for each in commits]
        await self._database.add_missing(
            table, rows, table.delete().where(self._repo_rows.within(table, table.c.pull == pull))
        )

    async def watchers(self, run: Run) -> list[int]:
        """The pull requests that wait for this run."""
        rows = await self._repo_rows.select(tables.watches, tables.watches.c.commit == run.commit)
        return [row.pull for row in rows if _awaits(row.awaited, run)]

    async def heads(self, pulls: Collection[int]) -> dict[int, str]:
        """Each one's, as of its last refresh."""
        batches = map(tables.pulls.c.pull.in_, in_batches(pulls))
        rows = [row for batch in batches for row in await self._repo_rows.select(tables.pulls, batch)]
        return {row.pull: row.head for row in rows}


def _awaits(stored: str | None, run: Run) -> bool:
    """A damaged watch waits for any run: a refresh too many does no harm, and writes the watch anew."""
    try:
        return stored is None or msgspec.json.decode(stored, type=Awaited).covers(run)
    except (msgspec.DecodeError, UnicodeError):
        return True
