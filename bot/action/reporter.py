"""Bringing one pull request, or one group of the merge queue, up to date."""

import asyncio
import time
import zlib
from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from functools import partial

from msgspec import structs

from bot.action.comment_state import Basis, progress_of, without_memo
from bot.action.current_runs import current_base_runs, current_runs
from bot.action.in_process_store import StepMemory
from bot.action.report_or_defer import ReportPlan, base_has_news, plan_report, whole_report
from bot.action.retries import persist, until_read
from bot.action.thread_store import Thread
from bot.assess.head_runs import concerns
from bot.github.publisher import Publisher
from bot.github.repository import Repository
from bot.github.transport import Transport
from bot.model.github import Comment, Pull, Repo, Run
from bot.model.merge_queue import QueueGroup, group_of
from bot.publish.check import CheckKeeper
from bot.publish.check_waits import note_seen
from bot.publish.destination import Destination, unless_refused
from bot.publish.merge_queue import as_pull
from bot.publish.refresh import Refreshed, refresh, refresh_group
from bot.repo_config import CommentMode
from bot.report.comment import render_comment
from bot.runs.fetch_config import configured
from bot.runs.reader import RunReader
from bot.runs.scanner_pool import ScannerPool
from bot.runs.setbacks import Trouble

_MOST_REPORTS = 4
# For GitHub to work out whether a pull request has conflicts, which it starts to do when asked.
_MERGEABLE_SECONDS = 3


class Urge(IntEnum):
    """How readily a report is made."""

    IF_NEWS = 0
    IF_ENDED = 1  # Also if the last report was made from the same runs.
    ALWAYS = 2


class Reporter:
    def __init__(self, transport: Transport, scanner: ScannerPool, repo: Repo, own_run: int | None) -> None:
        self.repo, self.memory = repo, StepMemory()
        self._transport, self._own_run = transport, own_run
        self._reader = RunReader(
            github=Repository(transport, repo.name),
            repo_id=repo.id,
            memory=self.memory,
            scanner=scanner,
            thrifty=True,
        )
        self._is_configured = False
        self._threads: dict[int, Thread] = {}
        self._woken: list[int] = []
        self.reports: dict[int, str] = {}  # By pull request, as Markdown.
        self.left: set[int] = set()  # The pull requests whose workflows still run.
        self.unread = False  # GitHub failed to give something, to the last.

    @property
    def github(self) -> Repository:
        return self._reader.github

    @property
    def is_gated(self) -> bool:
        return self._reader.config.fail_on is not None

    async def reader(self) -> RunReader:
        """With the repository's settings."""
        if not self._is_configured:
            self._reader, _ = await persist(partial(configured, self._reader))
            self._is_configured = True
        return self._reader

    def thread(self, number: int, posted: Comment | None = None) -> Thread:
        if number not in self._threads:
            self._threads[number] = Thread(Publisher(self.github), self.memory, self.repo.id, number, posted)
        return self._threads[number]

    async def report(self, number: int, urge: Urge = Urge.IF_NEWS, listed: Pull | None = None) -> None:
        """`listed` is the pull request, if a list has just shown it.

        Runs overlap, and GitHub has no conditional write. So whoever writes then looks again, and reports
        again if anything has changed: the last to write has seen all that came before.
        """
        thread, wake = self.thread(number), set[int]()
        for reports in range(_MOST_REPORTS):
            if reports:
                self._forget_answers()
            pull = await persist(partial(self._look, number, None if reports else listed))
            if not (plan := await persist(partial(self._plan, pull, urge, is_first=not reports))):
                break
            if pull is listed and self.is_gated:  # A list does not tell of conflicts.
                pull = replace(pull, mergeable=(await persist(partial(self.github.pull, number))).mergeable)
            thread.basis = structs.replace(plan.basis, setting=self._setting(pull))
            to = self._destination(pull)
            reader = replace(self._reader, jobs_read_back=plan.jobs_read_back)
            done = await until_read(reader, partial(refresh, to=to, put_off=plan.put_off))
            self._note(number, done)
            if done.report is None:
                break  # It is closed.
            wake.update(done.then.wake)
            pause = done.then.look_in
            if pause is None and self.is_gated and done.then.waiting and pull.mergeable is None:
                pause = _MERGEABLE_SECONDS if plan.basis.final and not reports else None
            urge = Urge.IF_NEWS if pause is None else Urge.ALWAYS
            await asyncio.sleep(pause or 0)
        await self._wake(wake)

    async def report_group(self, group: QueueGroup) -> None:
        reader, thread = await self.reader(), self.thread(group.pull)
        counts = self._counting(lambda run: group_of(run) is not None)
        runs = await persist(partial(current_runs, reader, group.commit, counts, thorough=True))
        pull = await persist(partial(self._look, group.pull))
        if not all(run.finished for run in runs):
            return await self._leave(as_pull(group, pull))
        await note_seen(thread, group.pull, group.commit, _first_seen(runs))
        for _ in range(_MOST_REPORTS):
            done = await until_read(
                self._reader, partial(refresh_group, to=self._destination(pull), group=group)
            )
            self._note(group.pull, done)
            await self._wake(set(done.then.wake))
            if done.then.look_in is None:
                break
            await asyncio.sleep(done.then.look_in)
            self._forget_answers()
        return None

    async def base_has_news(self, last: Basis, commit: str, event: str) -> bool:
        if (awaited := last.awaited.get(commit)) is None:
            return False
        runs = await current_base_runs(await self.reader(), commit, event, self._counting(awaited.covers))
        return base_has_news(last, commit, runs)

    async def _look(self, number: int, listed: Pull | None = None) -> Pull:
        pull = listed or await self.github.pull(number)
        await self.thread(number).read()
        return pull

    async def _plan(self, pull: Pull, urge: Urge, *, is_first: bool) -> ReportPlan | None:
        thread, reader = self.thread(pull.number), await self.reader()
        counts = self._counting(lambda run: concerns(run, pull))
        runs = await current_runs(reader, pull.head, counts, thorough=is_first)
        await note_seen(thread, pull.number, pull.head, _first_seen(runs))
        if urge is Urge.ALWAYS or thread.has_commands or thread.was_overtaken or len(thread.comments) > 1:
            return whole_report(pull.head, runs)
        have_ended = all(run.finished for run in runs)
        # With no comment to say that a failure has been reported, each later run would report it again.
        is_silent = reader.config.comment is CommentMode.NEVER and not thread.comments
        if (have_ended or not is_silent) and (plan := plan_report(pull.head, runs, thread.basis)):
            return plan
        if not have_ended:
            await self._leave(pull, is_held=not is_first and progress_of(runs) == thread.basis.runs)
        elif runs and (urge is Urge.IF_ENDED or await self._is_outdated(pull, is_first=is_first)):
            return whole_report(pull.head, runs)
        elif runs and thread.comments:
            self.reports.setdefault(pull.number, without_memo(thread.comments[0].body))
        return None

    async def _is_outdated(self, pull: Pull, *, is_first: bool) -> bool:
        """Whether a report on the very same runs would add anything to the last."""
        thread = self.thread(pull.number)
        last = thread.basis
        if is_first:
            checked = {check.external_id for check in await thread.checks(pull.head)}
            if not (last.final and last.setting == self._setting(pull) and str(pull.number) in checked):
                return True
        elif last.final:
            return False
        # A base's run that ended during the last report found no memo that awaited it.
        return await self.base_has_news(last, next(iter(last.awaited), ""), "push")

    def _setting(self, pull: Pull) -> int:
        return zlib.crc32(repr((pull.base_branch, self._reader.config, self._reader.options)).encode())

    async def _leave(self, pull: Pull, *, is_held: bool = False) -> None:
        """The report is the last run's to make. Until then, no earlier pass may let the commit through."""
        self.left.add(pull.number)
        if self.is_gated and not is_held:
            with unless_refused("check run"):
                await CheckKeeper(self._destination(pull)).withhold()

    async def _wake(self, numbers: set[int]) -> None:
        for number in sorted(numbers):
            if self._woken.count(number) < 2:
                self._woken.append(number)
                await self.report(number, Urge.ALWAYS)

    def _note(self, number: int, done: Refreshed) -> None:
        self.unread |= done.trouble is Trouble.FAULT
        if done.report:
            self.reports[number] = render_comment(done.report)

    def _counting(self, is_about: Callable[[Run], bool]) -> Callable[[Run], bool]:
        hides = self._reader.config.ignore.hides_workflow
        return lambda run: is_about(run) and run.id != self._own_run and not hides(run.workflow, run.path)

    def _destination(self, pull: Pull) -> Destination:
        thread = self.thread(pull.number)
        return Destination(github=self.github, pull=pull, author=thread, memory=thread)

    def _forget_answers(self) -> None:
        self._reader = replace(self._reader, github=Repository(self._transport, self.repo.name))


def _first_seen(runs: list[Run]) -> float:
    return min((run.created_at for run in runs), default=time.time())
