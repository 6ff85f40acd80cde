"""An event to stored tasks."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import structlog
from msgspec.structs import replace

from bot.commands import PREFIX, Verb, queued_commands
from bot.github.events import (
    Added,
    Commented,
    Event,
    GroupQueued,
    JobFailed,
    PullChanged,
    Removed,
    RerunPressed,
    RunChanged,
    UrgentEvent,
)
from bot.limits import MAX_COMMANDS_PER_MINUTE
from bot.model.github import Repo, Run
from bot.model.history import Trail
from bot.model.merge_queue import group_of
from bot.model.tasks import (
    Forget,
    QueuedCommand,
    ReadBack,
    Refresh,
    RefreshGroup,
    Resolve,
    ResolveEarly,
    Task,
    Ticket,
)
from bot.publish.check_waits import passed_pulls
from bot.publish.merge_queue import group_built_on
from bot.runs.early_failures import book_look
from bot.store.database import Database
from bot.store.history import HistoryStore
from bot.store.pulls import PullStore
from bot.store.queue import Queue
from bot.store.runs import RunStore

log = structlog.get_logger()
# Past the limit, so many of each person's commands are refused in words, up to the limit once more in all.
# A refusal costs writes too, so the rest are dropped.
_FLOOD_REFUSALS = 5
_FIRST_LOOK_SECONDS = 60
# Of a large installation, each further repository is read back when its default branch next has a run.
_MOST_READ_BACK = 50


@dataclass(frozen=True, slots=True)
class Intake:
    database: Database
    queue: Queue
    delivery: str
    received_at: float

    async def store(self, event: Event) -> bool:
        """Whether the event called for any work."""
        if isinstance(event, JobFailed):
            return await self._job_failed(event)
        tasks = await self._tasks(event)
        for task in tasks:
            await self.queue.put(Ticket(task=task, delivery=self.delivery, received_at=self.received_at))
        return bool(tasks)

    async def _job_failed(self, job: JobFailed) -> bool:
        memory = RunStore(self.database, job.repo)
        known = (run for run in await memory.runs([job.commit]) if run.id == job.run_id)
        if any((run.attempt, run.finished) > (job.attempt, False) for run in known):
            return False
        if look := await book_look(memory, job.run_id, job.attempt, job.id, self.received_at):
            task = ResolveEarly(repo=job.repo, run_id=job.run_id, turn=look.turn)
            ticket = Ticket(task=task, delivery=self.delivery, received_at=look.due_at)
            await self.queue.put(ticket, look.due_at - self.received_at)
        return look is not None

    async def _tasks(self, event: UrgentEvent) -> list[Task]:
        match event:
            case RunChanged(repo=repo, run=run) if run.finished:
                return await self._ended(repo, run)
            case RunChanged(repo=repo, run=run):
                return await self._started(repo, run)
            case GroupQueued(repo=repo, group=group):
                return [RefreshGroup(repo=repo, group=group)]
            case PullChanged():
                return await self._pull_changed(event)
            case Commented():
                return await self._queue_commands(event.repo, event.pull, await self._commands(event))
            case RerunPressed():
                return await self._rerun(event)
            case Added(repos=repos):
                return [ReadBack(repo=repo) for repo in repos[:_MOST_READ_BACK]]
            case Removed(installation=installation, repo_ids=repo_ids):
                ids = [None] if repo_ids is None else repo_ids
                return [Forget(installation=installation, repo_id=repo_id) for repo_id in ids]

    async def _ended(self, repo: Repo, run: Run) -> list[Task]:
        memory = RunStore(self.database, repo)
        groups = [group for group in (group_of(run), await group_built_on(memory, run)) if group]
        if groups:
            await memory.note_run(run)
        return [Resolve(repo=repo, run=run), *(RefreshGroup(repo=repo, group=group) for group in groups)]

    async def _pull_changed(self, event: PullChanged) -> list[Task]:
        """Another pull request on the commit that this one left may have waited for it."""
        if event.closed:
            # It no longer waits for the base branch to be mended.
            await HistoryStore(self.database, event.repo).note_trail(event.pull, Trail())
        sharing = await RunStore(self.database, event.repo).pulls_at(event.left) if event.left else []
        numbers = {*sharing, event.pull} - ({event.pull} if event.closed else set())
        return [Refresh(repo=event.repo, pull=number) for number in sorted(numbers)]

    async def _started(self, repo: Repo, run: Run) -> list[Task]:
        """A run that starts after another has ended, as a re-run does, makes the comment out of date."""
        memory = RunStore(self.database, repo)
        known = await memory.runs([run.commit])
        await memory.note_run(run)
        earlier = (each for each in known if each.id == run.id and not each.awaits_approval)
        if any(each.progress >= run.progress for each in earlier):
            return []
        # Those whose baseline it may be, or become.
        passed = await passed_pulls(memory, await memory.heads(await memory.watchers(run)))
        onlookers: list[Task] = [Refresh(repo=repo, pull=pull) for pull in passed]
        group = group_of(run)
        pulls = [group.pull] if group else await memory.pulls_at(run.commit)
        refreshes: list[Task] = [
            RefreshGroup(repo=repo, group=group) if group else Refresh(repo=repo, pull=pull) for pull in pulls
        ]
        has_ended = any(each.finished for each in known)
        if has_ended or await passed_pulls(memory, dict.fromkeys(pulls, run.commit)):
            return [*refreshes, *onlookers]
        # A pull request's own event comes before its runs exist, and their ends may never be sent.
        for task in refreshes:
            await self.queue.put(Ticket(task=task, delivery=self.delivery, looks=1), _FIRST_LOOK_SECONDS)
        return onlookers

    async def _commands(self, event: Commented) -> list[QueuedCommand]:
        if PREFIX not in event.body.lower():
            return []
        return await asyncio.to_thread(
            queued_commands, event.body, event.comment_id, event.user, self.received_at
        )

    async def _rerun(self, event: RerunPressed) -> list[Task]:
        memory = RunStore(self.database, event.repo)
        pulls = [event.pull] if event.pull else await memory.pulls_at(event.commit)
        key = f"delivery/{self.delivery}"
        rerun = QueuedCommand(
            key=key, comment_id=None, user=event.user, verb=Verb.RERUN, received_at=self.received_at
        )
        return [task for pull in pulls for task in await self._queue_commands(event.repo, pull, [rerun])]

    async def _queue_commands(self, repo: Repo, pull: int, queued: Sequence[QueuedCommand]) -> list[Task]:
        """The commands wait in a table of their own, because queued refreshes collapse into one."""
        if not queued:
            return []
        store = PullStore(self.database, repo, pull)
        kept = _within_limit(queued, await store.commands_since(self.received_at - 60))
        if not kept:
            log.warning(
                "dropped commands past the limit", delivery=self.delivery, repository=repo.name, pr=pull
            )
            return []
        await store.add_commands(kept)
        return [Refresh(repo=repo, pull=pull)]


def _within_limit(queued: Sequence[QueuedCommand], recent: Sequence[QueuedCommand]) -> list[QueuedCommand]:
    """Of one person's commands, those to obey and those to refuse, given the last minute's."""
    refused = [each.user for each in recent if each.flood]
    room = max(MAX_COMMANDS_PER_MINUTE - (len(recent) - len(refused)), 0)
    refusals = min(_FLOOD_REFUSALS - refused.count(queued[0].user), MAX_COMMANDS_PER_MINUTE - len(refused))
    return [replace(each, flood=i >= room) for i, each in enumerate(queued[: room + max(refusals, 0)])]
