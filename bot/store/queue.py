"""The durable queue, on DBOS.

A task runs at least once, and tasks with one key never run at once. Each installation has a few lanes,
which DBOS serves one task at a time and in random order, so a busy installation cannot starve the others.
"""

import asyncio
import contextvars
import uuid
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import msgspec
import sqlalchemy.exc
import structlog
from dbos import DBOS, DBOSClient, EnqueueOptions, WorkflowSerializationFormat

from bot.model.tasks import (
    Forget,
    ReadBack,
    Refresh,
    RefreshGroup,
    Resolve,
    ResolveEarly,
    ScanRun,
    Task,
    Ticket,
)
from bot.store import heartbeat
from bot.store.database import Database
from bot.store.task_table import ENDED, QUEUED, RUNNING, WAITING, Backlog, TaskTable

log = structlog.get_logger()
Handler = Callable[[Ticket], Awaitable[None]]

# These four are stored with each task. DBOS's default version, a hash of the code, strands tasks at a deploy.
_APPLICATION = "logscan"
_VERSION = "1"
_QUEUE = "tasks"
_WORKFLOW = "task"
# Changing this moves a pull request to another lane, where it could run beside its own queued task.
_LANES = 8
# A task mostly waits on GitHub or for its turn to write, so a worker runs many. Scans have their own pool.
_SLOTS = 96
_POLL_SECONDS = 0.25
# A poll costs as much as a small task, so an early one waits this long for each task that is running.
_WAKE_SECONDS = 0.003
# Bounds a task that kills its worker even when it reads no logs. Others' deaths count too, so it is generous.
_MAX_RECOVERIES = 25
_INSIST_SECONDS = 2


def _key_and_lane(task: Task) -> tuple[str, str]:
    match task:
        case Refresh(repo=repo, pull=pull):
            lane = f"{repo.installation}/refresh/{(repo.id + pull) % _LANES}"
            return f"{repo.installation}/{repo.id}/pull/{pull}/", lane
        case RefreshGroup(repo=repo, group=group):
            _, lane = _key_and_lane(Refresh(repo=repo, pull=group.pull))
            return f"{repo.installation}/{repo.id}/group/{group.commit}/", lane
        case Resolve(repo=repo, run=run):
            lane = f"{repo.installation}/resolve/{run.id % _LANES}"
            return f"{repo.installation}/{repo.id}/run/{run.id}/{run.attempt}/", lane
        case ScanRun(repo=repo, run=run):
            return f"{repo.installation}/{repo.id}/scan/{run.id}/{run.attempt}/", f"{repo.installation}/scan"
        case ReadBack(repo=repo, writes_check=writes_check):
            kind = "read-back" if writes_check else "dating"
            return f"{repo.installation}/{repo.id}/{kind}/", f"{repo.installation}/scan"
        case ResolveEarly(repo=repo, run_id=run_id, turn=turn):
            lane = f"{repo.installation}/resolve/{run_id % _LANES}"
            return f"{repo.installation}/{repo.id}/early/{run_id}/{turn}/", lane
        case Forget():
            return f"forget/{task.installation}/{task.repo_id}/", "forget"
        case _:
            return "upkeep/", "upkeep"


class Queue:
    """DBOS is one to a process, and so is this."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._table = TaskTable(database)
        # DBOS's own calls outwait any outage, and a webhook cannot. A client joins a transaction of ours.
        self._client = DBOSClient(
            system_database_engine=database.engine, application_name=_APPLICATION, lazy=True
        )
        # With one id, SQLite's only process resumes what the last one left. Elsewhere ids must differ.
        self.worker_id = "local" if database.is_sqlite else uuid.uuid4().hex
        self._handler: Handler | None = None
        self._running: dict[asyncio.Task[None], str] = {}  # With each one's id.
        self._unrecorded: set[str] = set()
        self._is_waking = False

    async def start(self, handler: Handler | None) -> None:
        """Without a handler, this process only adds tasks."""
        self._handler = handler
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_engine": self._database.engine,
                "application_version": _VERSION,
                "executor_id": self.worker_id if handler else f"web-{uuid.uuid4().hex}",
                "enable_otlp": False,
                "log_level": "WARNING",
                "max_executor_threads": 16,
                "use_listen_notify": False,
            }
        )

        @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=_MAX_RECOVERIES)
        async def task(ticket: str) -> None:
            await self._host(str(DBOS.workflow_id), ticket)

        DBOS.listen_queues([_QUEUE] if handler else [])
        DBOS.launch()  # Called inside the running loop, so that tasks run on it.
        await DBOS.register_queue_async(
            _QUEUE,
            partition_concurrency=1,
            worker_concurrency=_SLOTS,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update",
        )

    async def stop(self, patience: int) -> None:
        """Take no more tasks, and give those that run `patience` seconds. A cancelled one stays stored."""
        # A worker waits even with nothing running: DBOS may have claimed a task that has not yet reached us.
        wait = patience + 1 if self._handler else 0
        self._handler = None
        loop = asyncio.get_running_loop()
        # The loop's default executor is DBOS's own, and ends with it.
        threads = ThreadPoolExecutor()
        destroyed = loop.run_in_executor(
            threads, partial(DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=wait)
        )
        if self._running:
            _, unfinished = await asyncio.wait(self._running, timeout=patience)
            stopped = [task_id for work, task_id in self._running.items() if work in unfinished]
            for work in unfinished:
                work.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)
            if stopped:
                with suppress(sqlalchemy.exc.SQLAlchemyError):
                    await self._table.excuse(stopped)
        await destroyed
        loop.set_default_executor(threads)

    async def put(self, ticket: Ticket, delay: float = 0) -> None:
        """Returns once the task is on disk."""
        key, lane = _key_and_lane(ticket.task)
        options: EnqueueOptions = {
            "workflow_name": _WORKFLOW,
            "queue_name": _QUEUE,
            "workflow_id": key + uuid.uuid4().hex,
            "queue_partition_key": lane,
            "app_version": _VERSION,
            "serialization_type": WorkflowSerializationFormat.PORTABLE,
        }
        if delay:
            options["delay_seconds"] = delay
        text = msgspec.json.encode(ticket).decode()
        await self._database.commit_durably(
            lambda connection: self._client.enqueue_in_transaction(connection, options, text)
        )
        if not delay:
            self._wake_soon()

    async def insist(self, ticket: Ticket, delay: float) -> None:
        """Put a running task's next try. Until that is stored the task does not end, and so is not lost."""
        while True:
            try:
                return await self.put(ticket, delay)
            except sqlalchemy.exc.SQLAlchemyError as error:
                log.warning("could not queue the task's next try", cause=str(error))
                await asyncio.sleep(_INSIST_SECONDS)

    async def take_over(self) -> None:
        """Queue again the tasks of every worker that has stopped beating, and clear our own that ended."""
        if ended := list(self._unrecorded):
            await DBOS.delete_workflows_async(ended)
            self._unrecorded.difference_update(ended)
        # In this order: a worker beats before it takes a task, so a new one is never taken for dead.
        holders = await self._table.holders()
        if dead := sorted(holders - await heartbeat.living(self._database) - {self.worker_id}):
            log.info("taking over the tasks of workers that are gone", workers=dead)
            await DBOS.recover_workflows_async(dead)

    async def drop(self, installation: int, repo_id: int | None) -> None:
        """Delete an installation's tasks, or one repository's, other than those that are running."""
        prefix = f"{installation}/" if repo_id is None else f"{installation}/{repo_id}/"
        await self._delete(prefix, WAITING + ENDED)

    async def prune(self) -> None:
        await self._delete("", ENDED)

    async def has_pull_work(self, installation: int) -> bool:
        """Whether a refresh is under way for the installation, or waits for a worker for anyone."""
        own = await self._table.ids(f"{installation}/%/pull/", (QUEUED, RUNNING))
        return bool(own or await self._table.ids("%/pull/", (QUEUED,)))

    async def backlog(self) -> Backlog:
        return await self._table.backlog()

    async def _host(self, task_id: str, ticket: str) -> None:
        """The workflow's body. The work is repeatable from its start, so nothing in it is checkpointed."""

        def note_end(workflow: asyncio.Future[object]) -> None:
            # DBOS gives up on a write that a full disk refuses, and the task would hold its lane for ever.
            if not workflow.cancelled() and workflow.exception():
                self._unrecorded.add(task_id)
            self._wake_soon()

        if workflow := asyncio.current_task():
            workflow.add_done_callback(note_end)
        # In a context of its own, DBOS does not take the calls that it makes for steps of this workflow.
        work = asyncio.create_task(self._run(task_id, ticket), context=contextvars.Context())
        self._running[work] = task_id
        work.add_done_callback(self._running.pop)
        await work

    async def _run(self, task_id: str, text: str) -> None:
        if (handler := self._handler) is None:
            raise asyncio.CancelledError  # Claimed just as this worker began to stop.
        ticket = msgspec.json.decode(text, type=Ticket)
        deaths = 0
        # Twins that remain only repeat the work, and a damaged one fails by itself.
        with suppress(sqlalchemy.exc.SQLAlchemyError, msgspec.DecodeError):
            deaths = await self._table.deaths(task_id)
            ticket = await self._absorb_twins(task_id, ticket)
        await handler(msgspec.structs.replace(ticket, deaths=ticket.deaths + deaths))

    async def _absorb_twins(self, task_id: str, ticket: Ticket) -> Ticket:
        """Delete the waiting tasks with this key: this one is durable, and reads the state they would."""
        # A worker that was wrongly taken for dead finds its own task waiting.
        ids = [i for i in await self._table.ids(_key_and_lane(ticket.task)[0], WAITING) if i != task_id]
        if not ids:
            return ticket
        twins = await DBOS.list_workflows_async(workflow_ids=ids, load_output=False)
        tickets = [msgspec.json.decode(twin.input["args"][0], type=Ticket) for twin in twins if twin.input]
        await DBOS.delete_workflows_async(ids)
        # The one with the fewest tries behind it, so that a new event gets a new event's patience.
        return min([ticket, *tickets], key=lambda each: (each.looks, each.failures, each.deaths))

    async def _delete(self, prefix: str, statuses: Collection[str]) -> None:
        while ids := await self._table.ids(prefix, statuses):
            await DBOS.delete_workflows_async(ids)

    def _wake_soon(self) -> None:
        def wake() -> None:
            self._is_waking = False
            if self._handler:
                DBOS.wake_queue(_QUEUE)

        if not self._is_waking:
            self._is_waking = True
            asyncio.get_running_loop().call_later(_WAKE_SECONDS * len(self._running), wake)
