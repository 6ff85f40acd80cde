import asyncio
import logging
import time
from contextlib import asynccontextmanager

import msgspec
import pytest
import sqlalchemy as sa
from dbos import DBOSClient, WorkflowSerializationFormat
from structlog.testing import capture_logs

from bot.model.github import Repo
from bot.model.tasks import Refresh, Ticket
from bot.store import heartbeat
from bot.store.queue import Queue
from bot.store.task_table import ENDED, TaskTable
from tests.store.stored import TICKETS
from tests.support.server import until


def refresh(pull, installation=1, repo=1, **fields):
    repo = Repo(installation=installation, id=repo, name="demo/demo")
    return Ticket(task=Refresh(repo=repo, pull=pull), **fields)


class Handler:
    """Tasks run until `gate` opens."""

    def __init__(self, *, blocked=False):
        self.started = []
        self.gate = asyncio.Event()
        if not blocked:
            self.gate.set()

    async def __call__(self, ticket):
        self.started.append(ticket)
        await self.gate.wait()


@asynccontextmanager
async def running(database, handler, patience=0):
    queue = Queue(database)
    await queue.start(handler)
    try:
        yield queue
    finally:
        await queue.stop(patience)


async def drained(queue):
    async def is_empty():
        return (await queue.backlog()).due == 0

    await until(is_empty)


async def test_a_burst_behind_a_running_task_waits_for_it_and_then_runs_once(database):
    handler = Handler(blocked=True)
    async with running(database, handler) as queue:
        await queue.put(refresh(1, failures=3))
        await until(lambda: handler.started)
        await queue.put(refresh(1, failures=4), delay=600)
        await asyncio.gather(*(queue.put(refresh(1)) for _ in range(30)))
        await queue.put(refresh(10))
        await until(lambda: len(handler.started) > 1)
        assert handler.started[1:] == [refresh(10)]
        handler.gate.set()
        await drained(queue)
        assert handler.started[2:] == [refresh(1)]
        assert (await queue.backlog()).delayed == 0


async def test_one_installations_backlog_leaves_room_for_another(database):
    handler = Handler(blocked=True)
    async with running(database, handler) as queue:
        await asyncio.gather(*(queue.put(refresh(pull)) for pull in range(200)))
        await queue.put(refresh(1, installation=2))
        await until(lambda: refresh(1, installation=2) in handler.started)
        backlog = await queue.backlog()
        assert backlog.due == 201
        assert backlog.oldest_seconds > 0


async def test_a_delayed_task_waits_without_holding_up_its_lane(database):
    handler = Handler()
    async with running(database, handler) as queue:
        put_at = time.time()
        await queue.put(refresh(1), delay=600)
        await queue.put(refresh(9), delay=2)
        await until(lambda: handler.started)
        assert time.time() - put_at >= 2
        assert handler.started == [refresh(9)]


async def test_stopping_lets_a_running_task_end(database):
    handler = Handler(blocked=True)
    async with running(database, handler, patience=60) as queue:
        await queue.put(refresh(1))
        await until(lambda: handler.started)
        asyncio.get_running_loop().call_later(0.3, handler.gate.set)
    assert (await queue.backlog()).due == 0


async def test_a_task_cut_short_by_a_stop_runs_in_the_next_worker(database):
    first, second = Handler(blocked=True), Handler()
    async with running(database, first) as queue:
        await queue.put(refresh(1))
        await until(lambda: first.started)
    async with running(database, second) as queue:
        await queue.take_over()
        await until(lambda: second.started == [refresh(1)])


@pytest.mark.parametrize("database_settings", ["postgresql"], indirect=True)
async def test_a_worker_that_still_beats_keeps_its_tasks(database):
    first, second = Handler(blocked=True), Handler()
    async with running(database, first) as slow:
        await heartbeat.beat(database, slow.worker_id)
        await slow.put(refresh(1))
        await until(lambda: first.started)
    async with running(database, second) as queue:
        await queue.take_over()
        assert await TaskTable(database).holders() == {slow.worker_id}


async def test_a_task_does_not_end_until_its_next_try_is_stored(database):
    schema, tries = "" if database.is_sqlite else "dbos.", []

    async def retry_into_a_broken_table(ticket):
        tries.append(ticket)
        if not ticket.failures:
            await database.execute(sa.text(f"ALTER TABLE {schema}workflow_input RENAME TO away"))
            await queue.insist(refresh(1, failures=1), 0)

    async with running(database, retry_into_a_broken_table) as queue:
        with capture_logs() as logs:
            await queue.put(refresh(1))
            await until(lambda: logs)
        assert (await queue.backlog()).due == 1
        await database.execute(sa.text(f"ALTER TABLE {schema}away RENAME TO workflow_input"))
        await until(lambda: tries == [refresh(1), refresh(1, failures=1)])


@pytest.mark.parametrize("database_settings", ["sqlite"], indirect=True)
async def test_a_task_whose_end_could_not_be_written_does_not_block_its_lane_for_ever(database):
    handler = Handler()
    async with running(database, handler) as queue:
        full_disk = """CREATE TRIGGER full_disk BEFORE UPDATE ON workflow_status
            WHEN new.status IN ('SUCCESS', 'ERROR')
            BEGIN SELECT raise(FAIL, 'database or disk is full'); END"""
        await database.execute(sa.text(full_disk))
        await queue.put(refresh(1))
        await queue.put(refresh(9))

        async def both_ran():
            await queue.take_over()
            return len(handler.started) == 2

        await until(both_ran)


@pytest.mark.parametrize(("repo_id", "left"), [(None, 1), (1, 2)])
async def test_dropping_spares_those_whose_ids_only_start_alike(database, repo_id, left):
    async with running(database, None) as queue:
        for ticket in (refresh(1), refresh(2), refresh(1, repo=12), refresh(1, installation=12)):
            await queue.put(ticket, delay=600 if ticket.task.pull == 2 else 0)
        await queue.drop(1, repo_id)
        backlog = await queue.backlog()
        assert (backlog.due, backlog.delayed) == (left, 0)


async def test_pruning_deletes_ended_tasks_only(database):
    async with running(database, Handler()) as queue:
        await queue.put(refresh(1))
        await queue.put(refresh(2), delay=600)
        await drained(queue)
        assert len(await TaskTable(database).ids("", ENDED)) == 1
        await queue.prune()
        assert await TaskTable(database).ids("", ENDED) == []
        assert (await queue.backlog()).delayed == 1


async def test_tasks_that_an_earlier_release_queued_are_run(database):
    async with running(database, None):
        earlier = DBOSClient(system_database_engine=database.engine, application_name="logscan")
        for index, text in enumerate(TICKETS):
            options = {
                "workflow_name": "task",
                "queue_name": "tasks",
                "queue_partition_key": str(index),
                "app_version": "1",
                "serialization_type": WorkflowSerializationFormat.PORTABLE,
            }
            await earlier.enqueue_async(options, text)
    handler = Handler()
    async with running(database, handler) as queue:
        await drained(queue)
    assert set(handler.started) == {msgspec.json.decode(text, type=Ticket) for text in TICKETS}


async def test_a_task_claimed_just_as_the_worker_stops_is_no_error_and_is_kept(database, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("dbos"), "handlers", [caplog.handler])
    async with running(database, Handler(blocked=True)) as queue:
        await queue.put(refresh(1))
        time.sleep(1.5)  # Holds the loop, so that DBOS's threads claim the task and cannot start it.
    await asyncio.sleep(0.1)
    assert [record.message for record in caplog.records if record.levelno >= logging.ERROR] == []
    assert await TaskTable(database).ids("", ENDED) == []
