"""A worker's life: starting, showing that it is alive, taking over from the dead, and draining."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import sqlalchemy.exc
import structlog

from bot.github.app import App
from bot.github.transport import Connection
from bot.model.tasks import Ticket, Upkeep
from bot.pipeline.scanner import Scanner, prune_spool
from bot.settings import Credentials, Settings
from bot.store import heartbeat
from bot.store.database import Database
from bot.store.queue import Queue
from bot.worker.tasks import Tasks

log = structlog.get_logger()
# Hosts commonly allow 30 s between SIGTERM and SIGKILL.
DRAIN_SECONDS = 20


@asynccontextmanager
async def running_worker(
    settings: Settings, credentials: Credentials, database: Database, queue: Queue
) -> AsyncIterator[None]:
    prune_spool(settings.spool_dir, everything=database.is_sqlite)
    async with Connection(settings.api_url) as connection, Scanner(settings.spool_dir) as scanner:
        tasks = Tasks(settings, database, queue, App(connection, credentials), scanner)
        watch = _Watch(database, queue)
        # Before the first task, so that no task is ever held by a worker that nobody knows of.
        await heartbeat.beat(database, queue.worker_id)
        await queue.start(tasks.run)
        beating = asyncio.create_task(_every(heartbeat.BEAT_SECONDS, watch.beat))
        upkeep = asyncio.create_task(
            _every(settings.upkeep_interval, lambda: queue.put(Ticket(task=Upkeep())))
        )
        try:
            yield
        finally:
            upkeep.cancel()
            watch.is_leaving = True
            await queue.stop(DRAIN_SECONDS)
            beating.cancel()
            with suppress(sqlalchemy.exc.SQLAlchemyError):
                await heartbeat.retire(database, queue.worker_id)


class _Watch:
    def __init__(self, database: Database, queue: Queue) -> None:
        self._database = database
        self._queue = queue
        self._beat_at = time.monotonic()
        self._trusted_from = 0.0
        self.is_leaving = False

    async def beat(self) -> None:
        await heartbeat.beat(self._database, self._queue.worker_id)
        now = time.monotonic()
        # After an outage of the database every worker looks dead, until each has had time to beat again.
        if now - self._beat_at > heartbeat.DEAD_AFTER_SECONDS / 2:
            self._trusted_from = now + heartbeat.DEAD_AFTER_SECONDS
        self._beat_at = now
        _, dead = await heartbeat.roll_call(self._database)
        if dead and now >= self._trusted_from and not self.is_leaving:
            log.info("taking over the tasks of workers that are gone", workers=dead)
            await self._queue.take_over(dead)
            await heartbeat.bury(self._database, dead)


async def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except Exception as error:
            log.warning("periodic work failed", cause=str(error))
        await asyncio.sleep(seconds)
