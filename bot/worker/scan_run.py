"""Scanning a run of the default branch, with what pull requests leave of the workers and the requests."""

import time

from bot.github.rate_limit import share_left
from bot.model.tasks import ScanRun, Ticket
from bot.runs.fetch_config import configured
from bot.runs.prepare import scan_logs
from bot.runs.reader import RunReader
from bot.store.queue import Queue
from bot.worker import retries
from bot.worker.retries import Again

_RESERVED_SHARE = 0.5


async def scan_run(task: ScanRun, ticket: Ticket, reader: RunReader, queue: Queue) -> Again | None:
    """If it is given up, the first pull request that needs the run scans it."""

    def is_short() -> bool:
        return share_left(task.repo.installation, time.time()) < _RESERVED_SHARE

    if is_short():
        return retries.second_look(ticket)
    if await queue.has_pull_work(task.repo.installation):
        return retries.give_way(ticket)
    reader, _ = await configured(reader)
    # That reply may be the first to tell this process what is left.
    if is_short():
        return retries.second_look(ticket)
    setbacks = await scan_logs(reader, task.run)
    return retries.after_failure(ticket, retries.TRIES_IF_LATE) if setbacks.trouble else None
