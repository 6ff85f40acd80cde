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
from bot.runs.scanner_pool import ScannerPool, prune_spool
from bot.settings import Credentials, Settings
from bot.store import heartbeat
from bot.store.clock_steps import ClockWatch
from bot.store.database import Database
from bot.store.queue import Queue
from bot.worker.tasks import Tasks

log = structlog.get_logger()
# Docker allows 10 s between SIGTERM and SIGKILL. A task that takes longer starts again in the next process.
DRAIN_SECONDS = 6


@asynccontextmanager
async def running_worker(
    settings: Settings, credentials: Credentials, database: Database, queue: Queue
) -> AsyncIterator[None]:
    prune_spool(settings.spool_dir, everything=database.is_sqlite)
    async with Connection(settings.api_url) as connection, ScannerPool(settings.spool_dir) as scanner:
        clock = ClockWatch(database)
        tasks = Tasks(settings, database, queue, App(connection, credentials), scanner, clock)
        pulse = _Pulse(database, queue)
        # Before the first task, so that no other worker takes this one for dead.
        await pulse.beat()
        await clock.start()
        await queue.start(tasks.run)
        beating = _every(heartbeat.BEAT_SECONDS, pulse.beat)
        chores = [
            _every(heartbeat.BEAT_SECONDS, pulse.take_over),
            _every(heartbeat.BEAT_SECONDS, clock.keep_up),
            _every(settings.upkeep_interval, lambda: queue.put(Ticket(task=Upkeep()))),
        ]
        try:
            yield
        finally:
            for chore in chores:
                chore.cancel()
            await queue.stop(DRAIN_SECONDS)
            beating.cancel()
            with suppress(sqlalchemy.exc.SQLAlchemyError):
                await heartbeat.retire(database, queue.worker_id)


class _Pulse:
    """After an outage of the database every worker looks dead, until each has had time to beat again."""

    def __init__(self, database: Database, queue: Queue) -> None:
        self._database = database
        self._queue = queue
        self._beat_at = time.monotonic()
        self._trusted_from = 0.0

    async def beat(self) -> None:
        await heartbeat.beat(self._database, self._queue.worker_id)
        if self._has_lapsed():
            self._trusted_from = time.monotonic() + heartbeat.DEAD_AFTER_SECONDS
        self._beat_at = time.monotonic()

    async def take_over(self) -> None:
        if not self._has_lapsed() and time.monotonic() >= self._trusted_from:
            await self._queue.take_over()

    def _has_lapsed(self) -> bool:
        return time.monotonic() - self._beat_at > heartbeat.DEAD_AFTER_SECONDS / 2


def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
    async def repeat() -> None:
        while True:
            try:
                await work()
            except Exception as error:
                log.warning("periodic work failed", cause=str(error))
            await asyncio.sleep(seconds)

    return asyncio.create_task(repeat())
