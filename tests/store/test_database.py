import asyncio

import alembic.command
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from bot.github import payloads
from bot.model.github import Awaited, Repo
from bot.settings import SettingsError, load_settings
from bot.store import tables
from bot.store.database import SQLITE_FILE, open_database
from bot.store.runs import RunStore
from tests.support.server import free_port


def test_the_migrations_give_exactly_the_declared_tables(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        inspector = sa.inspect(connection)
        # Alembic's comparison leaves out primary keys.
        for table in tables.metadata.sorted_tables:
            key = inspector.get_pk_constraint(table.name)["constrained_columns"]
            assert key == [column.name for column in table.primary_key]


async def test_a_watch_of_the_first_release_still_waits_for_any_run(settings, monkeypatch):
    upgrade, watch = alembic.command.upgrade, "INSERT INTO watches VALUES (1, 2, 'base', 7, 0)"
    with monkeypatch.context() as patch:
        patch.setattr(alembic.command, "upgrade", lambda config, _: upgrade(config, "0001"))
        with open_database(settings) as database:
            await database.execute(sa.text(watch))
    run = payloads.run({"id": 3, "workflow_id": 4, "event": "push", "head_sha": "base"}, 2)
    with open_database(settings) as database:
        store = RunStore(database, Repo(installation=1, id=2, name="demo/demo"))
        assert await store.watchers(run) == [7]
        await store.watch(7, {"base": Awaited(workflows=frozenset({5}))})
        assert await store.watchers(run) == []


async def test_a_damaged_watch_waits_for_any_run_and_silences_no_other(settings):
    run = payloads.run({"id": 3, "workflow_id": 4, "event": "push", "head_sha": "base"}, 2)
    with open_database(settings) as database:
        store = RunStore(database, Repo(installation=1, id=2, name="demo/demo"))
        for pull, workflow in ((7, 5), (8, 4), (9, 5)):
            await store.watch(pull, {"base": Awaited(workflows=frozenset({workflow}))})
        await database.execute(sa.text("UPDATE watches SET awaited = '[1,' WHERE pull = 7"))
        assert sorted(await store.watchers(run)) == [7, 8]


async def test_a_database_from_a_newer_release_is_refused(settings):
    with open_database(settings) as database:
        await database.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SettingsError, match="written by a newer logscan"), open_database(settings):
        pass


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    (file := tmp_path / SQLITE_FILE).write_text("notes\n" * 1000)
    settings = load_settings({"LOGSCAN_DATA_DIR": str(tmp_path)})
    with pytest.raises(SettingsError, match="LOGSCAN_DATA_DIR cannot be opened"), open_database(settings):
        pass
    assert file.read_text() == "notes\n" * 1000


def test_a_server_that_is_away_is_named_without_its_password(tmp_path):
    url = f"postgres://logscan:hunter2@127.0.0.1:{free_port()}/logscan"
    settings = load_settings({"LOGSCAN_DATA_DIR": str(tmp_path), "DATABASE_URL": url})
    with (
        pytest.raises(SettingsError, match="DATABASE_URL cannot be opened") as raised,
        open_database(settings),
    ):
        pass
    assert "hunter2" not in str(raised.value)


def mark(name):
    return lambda connection: connection.execute(tables.marks.insert().values(name=name, value=1))


async def test_a_burst_is_stored_in_one_commit(database):
    commits = []
    sa.event.listen(database.engine, "commit", commits.append)
    await asyncio.gather(*(database.commit_durably(mark(str(number))) for number in range(50)))
    assert len(commits) == 1
    assert len(await database.rows(tables.marks.select())) == 50


async def test_a_failed_commit_fails_all_who_shared_it_and_nobody_after(database):
    shared = [database.commit_durably(mark(name)) for name in ("a", "b", "b")]
    assert {type(each) for each in await asyncio.gather(*shared, return_exceptions=True)} == {
        sa.exc.IntegrityError
    }
    await database.commit_durably(mark("c"))
    assert [row.name for row in await database.rows(tables.marks.select())] == ["c"]


async def test_one_who_stops_waiting_does_not_spoil_the_commit_for_the_others(database):
    leaves, stays = (asyncio.create_task(database.commit_durably(mark(name))) for name in "ab")
    await asyncio.sleep(0)
    leaves.cancel()
    await stays
    assert "b" in [row.name for row in await database.rows(tables.marks.select())]
