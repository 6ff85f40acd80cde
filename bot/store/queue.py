"""The durable queue. Only this file knows DBOS.

A task runs at least once, and tasks with one key never run at once. Each installation has a few lanes,
which DBOS serves one task at a time and in random order, so a busy installation cannot starve the others.
"""

import asyncio
import contextvars
import time
import uuid
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import msgspec
import sqlalchemy as sa
from dbos import DBOS, EnqueueOptions, WorkflowSerializationFormat

from bot.model.tasks import Forget, Refresh, Resolve, Task, Ticket
from bot.store.database import Database

Handler = Callable[[Ticket], Awaitable[None]]

# Stored with each task. DBOS's default version is a hash of the code, which would strand tasks at a deploy.
_VERSION = "1"
_QUEUE = "tasks"
_WORKFLOW = "task"
# Changing this moves a pull request to another lane, where it could run beside its own queued task.
_LANES = 8
# A task mostly waits on GitHub, so one worker runs many. Scans have their own, smaller pool.
_SLOTS = 48
_POLL_SECONDS = 0.25
# Bounds a task that kills its worker. Restarts for other reasons count too, so it is generous.
_MAX_RECOVERIES = 25
_KEEP_ENDED_SECONDS = 600
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_WAITING = ["ENQUEUED", "DELAYED"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Backlog:
    due: int
    oldest_seconds: float
    delayed: int


def _key_and_lane(task: Task) -> tuple[str, str]:
    match task:
        case Refresh(repo=repo, pull=pull):
            lane = f"{repo.installation}/refresh/{(repo.id + pull) % _LANES}"
            return f"{repo.installation}/{repo.id}/pull/{pull}/", lane
        case Resolve(repo=repo, run=run):
            lane = f"{repo.installation}/resolve/{run.id % _LANES}"
            return f"{repo.installation}/{repo.id}/run/{run.id}/{run.attempt}/", lane
        case Forget():
            return f"forget/{task.installation}/{task.repo_id}/", "forget"
        case _:
            return "upkeep/", "upkeep"


class Queue:
    """DBOS is one to a process, and so is this."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # With one id, SQLite's only process resumes what the last one left. Elsewhere ids must differ.
        self.worker_id = "local" if database.is_sqlite else uuid.uuid4().hex
        self._handler: Handler | None = None
        self._running = 0

    async def start(self, handler: Handler | None) -> None:
        """Without a handler, this process only adds tasks."""
        self._handler = handler
        DBOS(
            config={
                "name": "logscan",
                "system_database_url": self._database.url.render_as_string(hide_password=False),
                "application_version": _VERSION,
                "executor_id": self.worker_id if handler else f"web-{uuid.uuid4().hex}",
                "enable_otlp": False,
                "log_level": "WARNING",
                "sys_db_pool_size": 8,
                "max_executor_threads": 16,
            }
        )

        @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=_MAX_RECOVERIES)
        async def task(ticket: str) -> None:
            # The work is repeatable from its start, so nothing in it is checkpointed. In a context of its
            # own, DBOS does not take the tasks that it queues for steps of this workflow.
            await asyncio.create_task(self._run(ticket), context=contextvars.Context())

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
        """Take no more tasks, and give those that run `patience` seconds. The rest stay stored."""
        self._handler = None
        destroy = partial(DBOS.destroy, workflow_completion_timeout_sec=patience if self._running else 0)
        # Not the loop's default executor, which is DBOS's own and ends with it.
        with ThreadPoolExecutor(1) as thread:
            await asyncio.get_running_loop().run_in_executor(thread, destroy)

    async def put(self, ticket: Ticket, delay: float = 0) -> None:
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
        await DBOS.enqueue_workflow_with_options_async(options, msgspec.json.encode(ticket).decode())
        if not delay:
            self._wake()

    async def take_over(self, worker_ids: list[str]) -> None:
        await DBOS.recover_workflows_async(worker_ids)

    async def drop(self, installation: int, repo_id: int | None) -> None:
        """Delete an installation's tasks, or one repository's, other than those that are running."""
        prefix = f"{installation}/" if repo_id is None else f"{installation}/{repo_id}/"
        await self._delete(status=_WAITING + _ENDED, prefix=prefix)

    async def prune(self) -> None:
        before = datetime.fromtimestamp(time.time() - _KEEP_ENDED_SECONDS, UTC).isoformat()
        await self._delete(status=_ENDED, before=before)

    async def backlog(self) -> Backlog:
        # Counted in DBOS's table, because its API would load every task to do it.
        tasks = sa.table(
            "workflow_status",
            sa.column("status"),
            sa.column("created_at"),
            sa.column("delay_until_epoch_ms"),
            schema=None if self._database.is_sqlite else "dbos",
        )
        due_at = sa.func.min(sa.func.coalesce(tasks.c.delay_until_epoch_ms, tasks.c.created_at))
        query = sa.select(tasks.c.status, sa.func.count().label("tasks"), due_at.label("due_at"))
        rows = await self._database.rows(
            query.where(tasks.c.status.in_([*_WAITING, "PENDING"])).group_by(tasks.c.status)
        )
        due = [row for row in rows if row.status != "DELAYED"]
        return Backlog(
            due=sum(row.tasks for row in due),
            oldest_seconds=max([0, *(time.time() - row.due_at / 1000 for row in due)]),
            delayed=sum(row.tasks for row in rows if row.status == "DELAYED"),
        )

    async def _run(self, text: str) -> None:
        handler = self._handler
        if handler is None:
            await asyncio.Event().wait()  # Stopping. The task stays unfinished, and so is recovered.
            return
        self._running += 1
        try:
            ticket = msgspec.json.decode(text, type=Ticket)
            await handler(await self._absorb_twins(ticket))
        finally:
            self._running -= 1
            # The lane is free only once DBOS has recorded the end.
            asyncio.get_running_loop().call_later(0.02, self._wake)

    async def _absorb_twins(self, ticket: Ticket) -> Ticket:
        """Cancel the waiting tasks with this key: this one is durable, and reads the state they would."""
        twins = await DBOS.list_workflows_async(
            workflow_id_prefix=_key_and_lane(ticket.task)[0], status=_WAITING, load_output=False
        )
        if not twins:
            return ticket
        await DBOS.cancel_workflows_async([twin.workflow_id for twin in twins])
        tickets = [msgspec.json.decode(twin.input["args"][0], type=Ticket) for twin in twins if twin.input]
        # The one with the fewest tries behind it, so that a new event gets a new event's patience.
        return min([ticket, *tickets], key=lambda each: (each.looks, each.failures))

    async def _delete(
        self, *, status: list[str], prefix: str | None = None, before: str | None = None
    ) -> None:
        while found := await DBOS.list_workflows_async(
            status=status,
            workflow_id_prefix=prefix,
            end_time=before,
            limit=500,
            load_input=False,
            load_output=False,
        ):
            await DBOS.delete_workflows_async([each.workflow_id for each in found])

    def _wake(self) -> None:
        if self._handler:
            DBOS.wake_queue(_QUEUE)
