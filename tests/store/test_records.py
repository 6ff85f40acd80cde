import asyncio
import os
import time
from dataclasses import replace

import pytest
import sqlalchemy as sa

from bot.model.github import Repo
from bot.model.history import CommitRecord, Trail
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance
from bot.store import heartbeat, tables, upkeep
from bot.store.history import HistoryStore
from bot.store.pacing import Pacing
from bot.store.pulls import PullStore
from bot.store.runs import RunStore
from tests.store.stored import FLAKE, RUN, RUN_RECORD, TRAIL

DAY = 86400
REPO = Repo(installation=2**40, id=2**41, name="demo/demo")
SIBLING = replace(REPO, id=7)
# The same repository, after it has changed hands.
STRANGER = replace(REPO, installation=9)
ORDER = QueuedCommand(key="comment/1/0", comment_id=1, user="maintainer", verb="ignore", received_at=1)


async def fill_history(store):
    await store.note_flakes({"key": FLAKE})
    await store.note_commits([CommitRecord(sha=RUN.commit, parent=None)])
    await store.note_record(RUN_RECORD)
    await store.note_trail(1, TRAIL)


async def fill(database, repo):
    """One row in each of the repository's tables."""
    history, pull = RunStore(database, repo), PullStore(database, repo, 1)
    await history.save({"scan": b"secret"})
    await history.note_run(RUN)
    await history.watch(1, {RUN.commit: None})
    await fill_history(HistoryStore(database, repo))
    await pull.visit("head")
    await pull.add_commands([ORDER])
    await pull.update_command(ORDER, accept=[Acceptance(target="E501", user="maintainer", reason="a\0b")])
    await Pacing(database, repo.installation).pause(5)


async def owners(database):
    """By table, the installation and repository of each row."""
    return {
        table.name: sorted((row.installation, row.repo) for row in await database.rows(table.select()))
        for table in tables.metadata.sorted_tables
        if "repo" in table.c
    }


async def age(database, days):
    for table in tables.REPO_TABLES:
        await database.execute(table.update().values(stored_at=time.time() - days * DAY))


@pytest.mark.parametrize("other", [SIBLING, STRANGER])
async def test_nothing_stored_for_one_is_seen_by_another(database, other):
    await fill(database, REPO)
    history = RunStore(database, other)
    assert await history.load(["scan"]) == {}
    theirs = HistoryStore(database, other)
    assert await theirs.flakes(["key"]) == await theirs.latest_flakes(9) == await theirs.waiting() == {}
    assert (await theirs.line(RUN.commit, 9), await theirs.trail(1)) == ([], Trail())
    assert await history.runs([RUN.commit]) == await history.watchers(RUN) == []
    assert await history.pulls_at("head") == []
    state = await PullStore(database, other, 1).visit("head")
    assert state.commands == state.acceptances == ()


async def test_more_results_than_one_query_holds_come_back_as_last_saved(database):
    history, values = RunStore(database, REPO), {f"log/{n}": b"\0%d" % n for n in range(1200)}
    await history.save(dict.fromkeys(values, b"older"))
    await history.save(values)
    assert {key: value for key, (value, _) in (await history.load([*values, "other"])).items()} == values


async def test_a_late_delivery_does_not_replace_a_later_state_of_the_run(database):
    history, again = RunStore(database, REPO), replace(RUN, attempt=RUN.attempt + 1, finished=False)
    for run in (RUN, again, RUN, replace(RUN, finished=False)):
        await history.note_run(run)
    assert await history.runs([RUN.commit]) == [again]


async def test_of_workers_that_saw_no_comment_only_one_may_post(database):
    store = PullStore(database, REPO, 1)
    seen = await store.visit("head")
    assert sum(await asyncio.gather(*(store.claim_post(seen) for _ in range(4)))) == 1
    await store.note_comment(77)
    assert not await store.claim_post(seen)
    assert (await store.visit("head")).comment_id == 77


@pytest.mark.parametrize(("repo_id", "left"), [(None, [STRANGER]), (REPO.id, [STRANGER, SIBLING])])
async def test_forgetting_deletes_from_every_table_and_spares_the_others(database, repo_id, left):
    for repo in (REPO, SIBLING, STRANGER):
        await fill(database, repo)
    await upkeep.forget(database, REPO.installation, repo_id)
    for rows in (await owners(database)).values():
        assert rows == [(repo.installation, repo.id) for repo in left]
    assert len(await database.rows(tables.installations.select())) == len(left)


@pytest.mark.parametrize(("days", "kept"), [(9, 10), (11, 2), (31, 0)])
async def test_pruning_keeps_a_pull_request_and_what_it_accepted_three_times_as_long(database, days, kept):
    await fill(database, REPO)
    await age(database, days)
    await upkeep.prune(database, 10 * DAY)
    left = {name for name, rows in (await owners(database)).items() if rows}
    assert len(left) == kept
    assert not left or left >= {"pulls", "acceptances"}


@pytest.mark.parametrize("database_settings", ["sqlite"], indirect=True)
async def test_pruning_gives_the_space_back(database, settings):
    await RunStore(database, REPO).save({str(number): os.urandom(100_000) for number in range(50)})
    await age(database, 2)
    await upkeep.prune(database, DAY)
    assert sum(file.stat().st_size for file in settings.data_dir.iterdir()) < 500_000


async def test_a_worker_lives_until_it_retires_or_stops_beating(database):
    for name in ("beats", "retires", "silent"):
        await heartbeat.beat(database, name)
    await heartbeat.retire(database, "retires")
    workers = tables.workers
    earlier = workers.c.seen_at - heartbeat.DEAD_AFTER_SECONDS - 1
    await database.execute(workers.update().where(workers.c.id == "silent").values(seen_at=earlier))
    assert await heartbeat.living(database) == {"beats"}
    await upkeep.prune(database, DAY)
    assert await database.rows(sa.select(workers.c.id)) == [("beats",)]


async def test_workers_that_book_writes_at_once_get_turns_an_interval_apart(database):
    bookings = [Pacing(database, 1).book_write(1000, creates=False, patience=2500) for _ in range(5)]
    # Those past their patience take no turn, so both are told of the same one.
    assert sorted(round(wait / 1000) for wait in await asyncio.gather(*bookings)) == [0, 1, 2, 3, 3]
    assert await Pacing(database, 2).book_write(1000, creates=False, patience=0) == 0


async def test_a_pause_is_never_shortened_and_holds_back_writes(database):
    pacing, until = Pacing(database, 1), time.time() + 1000
    await pacing.pause(until)
    await pacing.pause(until - 900)
    assert await pacing.paused_until() == until
    assert await pacing.book_write(1, creates=False, patience=0) > 500


async def test_no_statement_grows_with_its_input(database):
    history, many = RunStore(database, REPO), [str(number) for number in range(14_000)]
    await HistoryStore(database, REPO).note_flakes(dict.fromkeys(many, FLAKE))
    await history.watch(1, dict.fromkeys(many))
    await history.note_run(RUN)
    assert len(await HistoryStore(database, REPO).flakes(many)) == len(many)
    assert await history.watchers(replace(RUN, commit=many[-1])) == [1]
    assert await history.runs([*map(str, range(70_000)), RUN.commit]) == [RUN]


@pytest.mark.parametrize(
    "clear", [lambda db: upkeep.prune(db, DAY), lambda db: upkeep.forget(db, REPO.installation, None)]
)
async def test_many_rows_are_deleted_a_few_at_a_time(database, clear):
    await RunStore(database, REPO).save({str(number): b"" for number in range(1001)})
    await age(database, 2)
    deleted = []
    sa.event.listen(
        database.engine, "after_cursor_execute", lambda _, cursor, *rest: deleted.append(cursor.rowcount)
    )
    await clear(database)
    assert max(deleted) == 200
    assert await database.rows(tables.results.select()) == []


async def test_times_from_before_the_clock_was_set_back_hold_nothing_up(database):
    await fill(database, REPO)
    await heartbeat.beat(database, "dead")
    later, pull = time.time() + 1800, PullStore(database, REPO, 1)
    await database.execute(
        tables.installations.update().values(next_write_at=later, refilled_at=later + 3000),
        tables.workers.update().values(seen_at=later),
        tables.pulls.update().values(posted_at=later),
        tables.orders.update().values(stored_at=later),
    )
    assert await Pacing(database, REPO.installation).book_write(1, creates=True, patience=10) <= 11
    assert await heartbeat.living(database) == set()
    assert (await pull.visit("head")).posted_at <= time.time()
    assert await pull.commands_since(time.time() - 60) == []
