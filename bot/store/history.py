"""A repository's history: its default branch's commits and runs, its flakes, and who waits for a mend."""

import time
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
import structlog

from bot.model.github import Repo
from bot.model.history import CommitRecord, FlakeRecord, Point, RunRecord, Sighting, Trail
from bot.store import tables
from bot.store.database import Database, in_batches
from bot.store.json_records import as_json, records_in
from bot.store.repo_rows import RepoRows

log = structlog.get_logger()
_FLAKE_SECONDS = 14 * 86400
_MOST_WAITING = 1000


class HistoryStore:
    is_kept_up = True

    def __init__(self, database: Database, repo: Repo) -> None:
        self._database = database
        self._rows = RepoRows(database, repo)

    async def note_commits(self, commits: Sequence[CommitRecord], *, overwrite: bool = False) -> None:
        rows = [
            self._rows.row(sha=each.sha, parent=each.parent, record=as_json(each))
            for each in sorted(commits, key=lambda each: each.sha)
        ]
        if overwrite:
            await self._database.replace_all(tables.commits, rows)
        else:
            await self._database.add_missing(tables.commits, rows)

    async def note_record(self, record: RunRecord) -> None:
        """It replaces its workflow's on that commit."""
        run, value = record.run, zlib.compress(msgspec.json.encode(record))
        row = self._rows.row(sha=run.commit, workflow=run.workflow_id, value=value)
        await self._database.execute(self._database.upsert(tables.commit_runs, row))

    async def line(self, commit: str, most: int, workflow_id: int | None = None) -> list[Point]:
        """The commit and its first parents, as far as they are stored, with one workflow's runs or all."""
        commits, runs, within = tables.commits, tables.commit_runs, self._rows.within
        columns = commits.c.sha, commits.c.parent, commits.c.record
        start = sa.select(*columns, sa.literal(1).label("depth")).where(
            within(commits, commits.c.sha == commit)
        )
        walk = start.cte(recursive=True)
        step = within(commits, commits.c.sha == walk.c.parent, walk.c.depth < most)
        walk = walk.union_all(sa.select(*columns, walk.c.depth + 1).where(step))
        wanted = [] if workflow_id is None else [runs.c.workflow == workflow_id]
        # SQLite lets a damaged row hold a value of any type.
        values = sa.select(runs.c.sha, sa.cast(runs.c.value, sa.LargeBinary).label("value"))

        def read(connection: sa.Connection) -> list[Point]:
            found = records_in(connection.execute(sa.select(walk).order_by(walk.c.depth)), CommitRecord)
            by_commit: dict[str, dict[int, RunRecord]] = {each.sha: {} for each in found}
            for batch in map(runs.c.sha.in_, in_batches(by_commit)):
                for row in connection.execute(values.where(within(runs, batch, *wanted))):
                    if record := _run_record(row.value):
                        by_commit[row.sha][record.run.workflow_id] = record
            line: list[Point] = []
            for each in found:
                if each.sha != (line[-1].commit.parent if line else commit):
                    break  # A damaged row must not make neighbours of two commits.
                line.append(Point(commit=each, runs=by_commit[each.sha]))
            return line

        return await self._database.transact(read)

    async def flakes(self, keys: Collection[str]) -> dict[str, FlakeRecord]:
        """Those that were last seen in the past two weeks."""
        found: dict[str, FlakeRecord] = {}
        for batch in map(tables.flakes.c.signature.in_, in_batches(keys)):
            found |= _flake_records(await self._rows.select(tables.flakes, batch, _is_recent()))
        return found

    async def latest_flakes(self, most: int) -> dict[str, FlakeRecord]:
        table = tables.flakes
        query = table.select().where(self._rows.within(table, _is_recent()))
        return _flake_records(await self._database.rows(query.order_by(table.c.stored_at.desc()).limit(most)))

    async def note_flakes(self, records: Mapping[str, FlakeRecord]) -> None:
        """Each replaces what was stored, and is dated now."""
        rows = [
            self._rows.row(signature=key, url=records[key].sightings[-1].url, record=as_json(records[key]))
            for key in sorted(records)
        ]
        await self._database.replace_all(tables.flakes, rows)

    async def trail(self, pull: int) -> Trail:
        rows = await self._rows.select(tables.trails, tables.trails.c.pull == pull)
        return next(iter(records_in(rows, Trail)), Trail())

    async def note_trail(self, pull: int, trail: Trail) -> None:
        row = self._rows.row(pull=pull, waits=bool(trail.waits), record=as_json(trail))
        await self._database.execute(self._database.upsert(tables.trails, row))

    async def waiting(self) -> dict[int, Trail]:
        """The pull requests that fail as the default branch does, or did, or may."""
        table = tables.trails
        query = table.select().where(self._rows.within(table, table.c.waits == sa.true()))
        rows = await self._database.rows(query.order_by(table.c.pull.desc()).limit(_MOST_WAITING))
        return {row.pull: trail for row in rows for trail in records_in([row], Trail)}


def _run_record(value: bytes) -> RunRecord | None:
    try:
        return msgspec.json.decode(zlib.decompress(value), type=RunRecord)
    except (zlib.error, msgspec.DecodeError, UnicodeError) as error:
        log.warning("passed over a damaged record", kind=RunRecord.__name__, cause=str(error))
        return None


def _is_recent() -> sa.ColumnElement[bool]:
    return tables.flakes.c.stored_at > time.time() - _FLAKE_SECONDS


def _flake_records(rows: Iterable[Any]) -> dict[str, FlakeRecord]:
    """The first release stored only the address of one sighting."""
    return {
        row.signature: record
        for row in rows
        for record in (
            records_in([row], FlakeRecord)
            if row.record
            else [FlakeRecord(sightings=(Sighting(url=row.url),))]
        )
    }
