"""Keeping the default branch's history, with what pull requests leave of the workers and the requests."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.assess.broken_base import is_outdated
from bot.assess.pulls_of_run import is_of_default_branch
from bot.github.rate_limit import share_left
from bot.history.backfill import read_back
from bot.history.commits import WINDOW, find_tip, learn_line, note_built, note_tip
from bot.history.dating import Dater
from bot.history.record import learn_from_rerun, record_run
from bot.model.github import Repo, Run
from bot.model.history import Point, Wait
from bot.model.tasks import ReadBack, Refresh, ScanRun, Ticket
from bot.publish.destination import Author
from bot.publish.history_check import write_history_check
from bot.runs.fetch_config import configured, latest_commits
from bot.runs.reader import RunReader
from bot.runs.setbacks import Setbacks
from bot.store.history import HistoryStore
from bot.store.queue import Queue
from bot.worker import retries
from bot.worker.retries import Again

_RESERVED_SHARE = 0.5
_READ_BACK = "history/read-back"
# A commit with no record may only have a run that is still going.
_GAP_SECONDS = 1800


class Historian:
    """One task's work on one repository. An installation's tasks of this kind run one at a time."""

    def __init__(self, repo: Repo, ticket: Ticket, store: HistoryStore, queue: Queue, author: Author) -> None:
        self._repo, self._ticket, self._store, self._queue, self._author = repo, ticket, store, queue, author

    async def perform(self, task: ScanRun | ReadBack, reader: RunReader) -> Again | None:
        """Do the task, or put it off. One that is put off for good leaves a gap in the history."""
        if self._is_short():
            return retries.second_look(self._ticket)
        if await self._queue.has_pull_work(self._repo.installation):
            return retries.give_way(self._ticket)
        if isinstance(task, ReadBack) and not self._repo.default_branch:
            # An installation's event names its repositories and says no more of them.
            repo_id, url, branch = await reader.github.about()
            if repo_id != self._repo.id:
                return None  # The name now belongs to another.
            self._repo = replace(self._repo, url=url, default_branch=branch)
            reader = replace(reader, default_branch=branch)
        reader, _ = await configured(reader)
        # That reply may be the first to tell this process what is left.
        if self._is_short():
            return retries.second_look(self._ticket)
        if isinstance(task, ReadBack):
            return await self._read_back(reader, task)
        if is_of_default_branch(self._repo, task.run):
            setbacks = await self._record(reader, task.run)
        else:
            setbacks = await learn_from_rerun(reader, task.run)
        return retries.after_failure(self._ticket, retries.TRIES_IF_LATE) if setbacks.trouble else None

    def _is_short(self) -> bool:
        return share_left(self._repo.installation, time.time()) < _RESERVED_SHARE

    async def _record(self, reader: RunReader, run: Run) -> Setbacks:
        latest = await latest_commits(reader)
        await (note_tip(reader, latest) if latest else note_built(reader, run.commit))
        for commit in dict.fromkeys((*(tip.sha for tip in latest[:1]), run.commit)):
            line = await learn_line(reader, commit, WINDOW, run.workflow_id)
        recorded = await record_run(reader, run)
        await self._wake(reader, run.workflow_id)
        is_due = run.event == "push" and not reader.config.ignore.hides_workflow(run.workflow, run.path)
        await self._write_checks(reader, recorded.commits or ([run.commit] if line and is_due else ()))
        if len(line) > 1 and run.event == "push":
            await self._fill_gaps(reader, line[1])
        return recorded.setbacks

    async def _fill_gaps(self, reader: RunReader, parent: Point) -> None:
        ticket = Ticket(task=ReadBack(repo=self._repo), delivery=self._ticket.delivery)
        [parent] = await reader.history.line(parent.commit.sha, 1) or [parent]
        if not parent.runs:
            await self._queue.put(ticket, _GAP_SECONDS if await reader.cache.one(_READ_BACK, bool) else 0)
        await reader.cache.keep({_READ_BACK: True})

    async def _read_back(self, reader: RunReader, task: ReadBack) -> Again | None:
        if (tip := await find_tip(reader)) is None:
            return None
        await reader.cache.keep({_READ_BACK: True})
        line = await learn_line(reader, tip, WINDOW)
        is_whole = await read_back(
            reader, line, self._repo.default_branch or "", lambda _: not self._is_short()
        )
        await self._wake(reader, None)
        if task.writes_check:
            await self._write_checks(reader, _owed_a_check(line, await reader.history.line(tip, WINDOW)))
        return retries.second_look(self._ticket) if not is_whole and self._is_short() else None

    async def _write_checks(self, reader: RunReader, commits: Iterable[str]) -> None:
        url, branch = self._repo.url or reader.github.url, self._repo.default_branch or ""
        for commit in commits:
            await write_history_check(reader, self._author, commit, url, branch)

    async def _wake(self, reader: RunReader, workflow_id: int | None) -> None:
        """Refresh the pull requests that were told less of a broken job than is now known, and no others."""
        dater, outdated = Dater(reader), dict[Wait, bool]()
        for pull, trail in (await self._store.waiting()).items():
            waits = [wait for wait in trail.waits if workflow_id in (None, wait.breakage.workflow_id)]
            for wait in waits:
                if wait not in outdated:
                    outdated[wait] = await is_outdated(dater, wait)
            if any(map(outdated.__getitem__, waits)):
                await self._queue.put(
                    Ticket(task=Refresh(repo=self._repo, pull=pull), delivery=self._ticket.delivery)
                )


def _owed_a_check(before: Sequence[Point], after: Sequence[Point]) -> list[str]:
    """The latest recorded commit, and those that changed within the record. Its far past gets none."""
    known = {point.commit.sha: point.runs for point in before if point.runs}
    recorded = [point for point in after if point.runs]
    oldest = max((at for at, point in enumerate(recorded) if point.commit.sha in known), default=0)
    changed = (point for point in recorded[1:oldest] if point.runs != known.get(point.commit.sha))
    return [point.commit.sha for point in (*recorded[:1], *changed)]
