"""Running one task, and deciding what becomes of it when it fails."""

import asyncio
import dataclasses
import random
import time

import structlog
from cachetools import LRUCache
from msgspec.structs import replace

from bot import metrics
from bot.assess.broken_base import is_undated
from bot.assess.pulls_of_run import is_of_default_branch, with_default_branch
from bot.github.app import App
from bot.github.errors import NotInstalledError, RateLimitedError, RefusedError, UnavailableError
from bot.github.repository import Repository
from bot.limits import MAX_DEATHS
from bot.model.github import Repo
from bot.model.history import Trail
from bot.model.merge_queue import group_of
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
from bot.publish.comment import InDoubtError
from bot.publish.destination import Destination
from bot.publish.refresh import refresh, refresh_group
from bot.runs.concurrency import ahead
from bot.runs.prefetch import look_around
from bot.runs.reader import RunReader
from bot.runs.scanner_pool import ScannerPool, prune_spool
from bot.runs.setbacks import Trouble
from bot.settings import Settings
from bot.store import upkeep
from bot.store.clock_steps import ClockWatch
from bot.store.database import OUTAGES, Database
from bot.store.history import HistoryStore
from bot.store.pulls import PullStore
from bot.store.queue import Queue
from bot.store.runs import RunStore
from bot.worker import retries
from bot.worker.catch_up import catch_up
from bot.worker.record_history import Historian
from bot.worker.resolve import pulls_to_refresh
from bot.worker.retries import Again
from bot.worker.throttle import Throttle

log = structlog.get_logger()
# A task that was under way at an uninstall may still store something, so the deletion is repeated.
_FORGET_LOOKS = 3
_MERGE_SECONDS = 900
_ABSTAINS = f"logscan stopped {MAX_DEATHS} times while reading these results, perhaps for want of memory"
_TRIES = {Trouble.NONE: 0, Trouble.LATE: retries.TRIES_IF_LATE, Trouble.FAULT: retries.TRIES_IF_UNAVAILABLE}


class Tasks:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        queue: Queue,
        app: App,
        scanner: ScannerPool,
        clock: ClockWatch,
    ) -> None:
        self._settings = settings
        self._database = database
        self._queue = queue
        self._app = app
        self._scanner = scanner
        self._clock = clock
        self._throttles: LRUCache[int, Throttle] = LRUCache(maxsize=20_000)
        self._catch_up_after = 0.0

    async def run(self, ticket: Ticket) -> None:
        task = ticket.task
        name = type(task).__name__.lower()
        structlog.contextvars.bind_contextvars(task=name, delivery=ticket.delivery)
        if isinstance(task, Resolve | ResolveEarly | ScanRun | ReadBack | Refresh | RefreshGroup):
            structlog.contextvars.bind_contextvars(
                repository=task.repo.name, installation=task.repo.installation
            )
        result, again = await self._attempt(ticket)
        metrics.TASKS.labels(name, result).inc()
        if again:
            await self._queue.insist(again.ticket, again.delay)

    async def _attempt(self, ticket: Ticket) -> tuple[str, Again | None]:
        try:
            return "done", await self._perform(ticket)
        except RateLimitedError as error:
            log.warning("waiting out a rate limit", seconds=round(error.seconds))
            return "rate_limited", Again(ticket, error.seconds)
        except InDoubtError as error:
            log.info("waiting to see whether the last post appears")
            return "in_doubt", Again(ticket, error.seconds)
        except (NotInstalledError, RefusedError) as error:
            may_lag = isinstance(error, RefusedError) and error.status == 404
            again = retries.after_failure(ticket, retries.TRIES_IF_NOT_FOUND if may_lag else 0)
            log.warning("GitHub refused the task", cause=str(error), retry_in=again and again.delay)
            return "refused", again
        except (UnavailableError, *OUTAGES, OSError) as error:
            again = retries.after_failure(ticket, retries.TRIES_IF_UNAVAILABLE)
            log.warning("the task failed", cause=str(error), retry_in=again and again.delay)
            return "unavailable", again
        except Exception:
            again = retries.after_failure(ticket, retries.TRIES_IF_BROKEN)
            log.exception("the task crashed", retry_in=again and again.delay)
            return "crashed", again

    async def _perform(self, ticket: Ticket) -> Again | None:
        match task := ticket.task:
            case Resolve():
                await self._resolve(task, ticket)
            case ResolveEarly():
                await self._resolve_early(task, ticket)
            case Refresh() | RefreshGroup():
                return await self._refresh(task, ticket)
            case ScanRun() | ReadBack():
                store = HistoryStore(self._database, task.repo)
                historian = Historian(task.repo, ticket, store, self._queue, self._app)
                return await historian.perform(task, await self._reader(task.repo, ticket))
            case Forget():
                return await self._forget(task, ticket)
            case _:
                await self._keep_up()
        return None

    async def _resolve(self, task: Resolve, ticket: Ticket) -> None:
        run, github = task.run, await self._github(task.repo)
        repo = await with_default_branch(github, task.repo, run)
        numbers = await pulls_to_refresh(github, RunStore(self._database, repo), repo, run)
        is_base = run.finished and is_of_default_branch(repo, run)
        # A cancelled run is most often of a head that has been replaced.
        ended = None if is_base or run.conclusion in (None, "cancelled") else run
        tasks: list[Task] = [Refresh(repo=repo, pull=number, ended=ended) for number in sorted(numbers)]
        # A pull request's own refresh learns from its re-runs.
        is_lone_rerun = run.finished and run.attempt > 1 and not numbers and run.head_repo_id == repo.id
        for work in [*tasks, ScanRun(repo=repo, run=run)] if is_base or is_lone_rerun else tasks:
            await self._queue.put(Ticket(task=work, delivery=ticket.delivery, received_at=ticket.received_at))
        if group_of(run) and run.conclusion == "success":
            # Once the group is merged this is a run of the branch, which may have no other.
            await self._queue.put(Ticket(task=ReadBack(repo=repo), delivery=ticket.delivery), _MERGE_SECONDS)
        log.info("resolved", run=task.run.id, pulls=sorted(numbers))

    async def _resolve_early(self, task: ResolveEarly, ticket: Ticket) -> None:
        run = await (await self._github(task.repo)).run(task.run_id, task.repo.id)
        if run.finished:
            return  # Its own event tells of that.
        await self._resolve(Resolve(repo=task.repo, run=run), ticket)
        if group := group_of(run):
            work = RefreshGroup(repo=task.repo, group=group)
            await self._queue.put(Ticket(task=work, delivery=ticket.delivery, received_at=ticket.received_at))

    async def _refresh(self, task: Refresh | RefreshGroup, ticket: Ticket) -> Again | None:
        number = task.pull if isinstance(task, Refresh) else task.group.pull
        structlog.contextvars.bind_contextvars(pr=number)
        reader = await self._reader(task.repo, ticket)
        # A second look has no event behind it, and takes nothing on a webhook's word.
        ended = task.ended if isinstance(task, Refresh) and ticket.received_at else None
        repo, github = task.repo, reader.github
        async with ahead(*look_around(reader, ended) if ended else ()):
            pull = await github.pull(number)
            if pull.repo_id != repo.id:
                log.info("the repository's name now belongs to another")
                return None
        reader = dataclasses.replace(reader, default_branch=repo.default_branch or pull.default_branch)
        memory = PullStore(self._database, repo, pull.number)
        to = Destination(github=github, pull=pull, author=self._app, memory=memory)
        again = retries.retrial(ticket, random.random()) if retries.is_suspect(ticket) else None
        # A retrial comes whatever this try meets, and reads the logs that it leaves.
        retried = [trouble for trouble, most in _TRIES.items() if again or ticket.failures < most]
        if isinstance(task, Refresh):
            done = await refresh(reader, to, retried, prompted=bool(ended and ended.commit == pull.head))
        else:
            done = await refresh_group(reader, to, task.group, retried)
        for other in done.then.wake:
            await self._queue.put(Ticket(task=Refresh(repo=repo, pull=other), delivery=ticket.delivery))
        if pull.is_open and done.report and await is_undated(reader, pull, done.report.verdict.failures):
            reading = ReadBack(repo=repo, writes_check=False)
            await self._queue.put(Ticket(task=reading, delivery=ticket.delivery))
        if not pull.is_open:
            await reader.memory.watch(pull.number, {})
            await reader.history.note_trail(pull.number, Trail())
        if done.wrote_comment and ticket.received_at:
            metrics.EVENT_TO_COMMENT.observe(max(time.time() - ticket.received_at, 0))
        if retries.is_suspect(ticket):
            log.warning("read no logs, because workers died at this task", deaths=ticket.deaths)
        else:
            ticket = replace(ticket, deaths=0, retrials=0)
        again = again or retries.after_failure(ticket, _TRIES[done.trouble])
        if not again and done.then.look_in is not None:
            again = Again(replace(ticket, received_at=None, failures=0, looks=0), done.then.look_in)
        again = again or (retries.second_look(ticket) if done.then.waiting else None)
        log.info("refreshed", wrote_comment=done.wrote_comment, again_in=again and again.delay)
        return again

    async def _forget(self, task: Forget, ticket: Ticket) -> Again | None:
        await self._queue.drop(task.installation, task.repo_id)
        await upkeep.forget(self._database, task.installation, task.repo_id)
        log.info("deleted stored data", installation=task.installation, repository_id=task.repo_id)
        # Not for one repository, which may have been added again by then.
        return retries.second_look(ticket) if task.repo_id is None and ticket.looks < _FORGET_LOOKS else None

    async def _keep_up(self) -> None:
        try:
            if time.monotonic() >= self._catch_up_after:
                await catch_up(self._app, self._database)
        except RateLimitedError as error:
            self._catch_up_after = time.monotonic() + error.seconds
        except RefusedError as error:
            log.warning("could not list deliveries; run `logscan doctor`", cause=str(error))
        finally:
            await self._queue.prune()
            await upkeep.prune(self._database, self._settings.retention_days * 86400)
            await asyncio.to_thread(prune_spool, self._settings.spool_dir)

    async def _reader(self, repo: Repo, ticket: Ticket) -> RunReader:
        return RunReader(
            github=await self._github(repo),
            repo_id=repo.id,
            default_branch=repo.default_branch,
            memory=RunStore(self._database, repo),
            history=HistoryStore(self._database, repo),
            scanner=self._scanner.for_installation(repo.installation),
            patient=retries.is_patient(ticket, time.time()) and not retries.is_suspect(ticket),
            abstains=_ABSTAINS if retries.is_suspect(ticket) else None,
        )

    async def _github(self, repo: Repo) -> Repository:
        if (throttle := self._throttles.get(repo.installation)) is None:
            throttle = Throttle(self._database, self._clock, repo.installation, self._settings.write_interval)
            self._throttles[repo.installation] = throttle
        await throttle.admit()
        return self._app.repository(repo, throttle)
