"""Which runs speak for a pull request's head, and what they say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.assess.checkouts import checkout_of, of_own_commit
from bot.assess.lookups import Lookups
from bot.model.github import Pull, Run
from bot.model.jobs import Job
from bot.model.scan import Outcome
from bot.model.verdict import Note
from bot.runs.attempts import JobAttempt
from bot.runs.concurrency import each
from bot.runs.early_failures import list_failed
from bot.runs.fetch_config import configured
from bot.runs.find import newest_of_each, recalled_runs, runs_of_commit, settled
from bot.runs.listing import ListedRun, list_run
from bot.runs.read import ReadJob, read_run
from bot.runs.setbacks import LATE, NO_SETBACKS, Setbacks
from bot.scan.time_limits import JOB_TIMED_OUT

PULL_EVENTS = ("pull_request", "pull_request_target")
# In the order in which they speak. Other events carry a commit's SHA without being about it.
HEAD_EVENTS = ("pull_request", "push", "workflow_dispatch", "pull_request_target")


@dataclass(slots=True, kw_only=True)
class HeadWorkflow:
    """What one workflow says of the head."""

    id: int
    name: str
    results: list[ReadJob] = field(default_factory=list)
    pending: bool = False
    early: bool = False  # Some results are the failed jobs of a run that goes on.
    # Why results are lacking, though a run has ended.
    fault: Note | None = None
    blocked: Note | None = None
    setbacks: Setbacks = NO_SETBACKS


async def head_runs(lookups: Lookups, *, thorough: bool = False) -> list[Run]:
    """Newest first. `thorough` spends a request on runs that neither a search nor a webhook told of."""
    pull = lookups.pull
    runs = await runs_of_commit(lookups.reader, pull.head, await lookups.latest_runs() if thorough else ())
    return [run for run in runs if concerns(run, pull)]


async def runs_so_far(lookups: Lookups) -> list[Run]:
    """The head's runs at no cost, or none. Only for a report that a run which goes on keeps provisional."""
    pull = lookups.pull
    runs = [run for run in await recalled_runs(lookups.reader.memory, pull.head) if concerns(run, pull)]
    if all(run.finished for run in runs):
        return []
    ignore = (await configured(lookups.reader))[0].config.ignore
    newest = newest_of_each(runs)
    goes_on = any(not (run.finished or ignore.hides_workflow(run.workflow, run.path)) for run in newest)
    return runs if goes_on else []


def concerns(run: Run, pull: Pull) -> bool:
    if run.event not in PULL_EVENTS:
        return run.event in HEAD_EVENTS
    if len({run.head_repo_id, pull.head_repo_id} - {None}) > 1:
        return False
    # Every `pull_request_target` run may carry the default branch's SHA, and that branch can be a head.
    return run.event == "pull_request" or _is_of_branch(run, pull)


def _is_of_branch(run: Run, pull: Pull) -> bool:
    return run.branch in (None, pull.head_branch)


async def read_head(lookups: Lookups, runs: Sequence[Run]) -> list[HeadWorkflow]:
    by_workflow: dict[int, list[Run]] = {}
    for run in runs:
        if not lookups.reader.config.ignore.hides_workflow(run.workflow, run.path):
            by_workflow.setdefault(run.workflow_id, []).append(run)
    workflows = await each(lambda own: _WorkflowReader(lookups, own).read(), by_workflow.values())
    return sorted(workflows, key=lambda workflow: (workflow.name, workflow.id))


class _WorkflowReader:
    """Of one workflow's runs, the first event's newest speaks. Others supply what it did not finish."""

    def __init__(self, lookups: Lookups, runs: Sequence[Run]) -> None:
        self._lookups, self._reader, self._pull = lookups, lookups.reader, lookups.pull
        self._runs = runs
        self._workflow = HeadWorkflow(id=runs[0].workflow_id, name=runs[0].workflow)
        self._idle: list[ListedRun] = []  # Runs in which no job started.

    async def read(self) -> HeadWorkflow:
        workflow = self._workflow
        for event in ("merge_group", *HEAD_EVENTS):
            runs = [run for run in self._runs if run.event == event]
            await self._hear([run for run in runs if _is_of_branch(run, self._pull)] or runs)
        if self._idle and not (workflow.results or workflow.fault):
            await self._explain_idleness(self._idle[0])
        return workflow

    async def _hear(self, runs: Sequence[Run]) -> None:
        """Newest first, until one has left nothing out."""
        borrowed: list[ReadJob] = []
        has_own = False
        for run in runs:
            self._workflow.pending |= not run.finished
            await self._hear_early(run)
            if not (listed := await self._list_if_it_ran(run)):
                continue
            added = await self._supplement(listed)
            if _built_another_pull(added, self._pull):
                borrowed = borrowed or added
                continue
            self._add(added)
            has_own |= bool(added)
            if added and all(attempt.finished for attempt in listed.attempts):
                return
        # One commit can head several pull requests. GitHub shows each the others' checks too.
        if not has_own and all(run.finished for run in runs):
            self._add(borrowed)

    async def _hear_early(self, run: Run) -> None:
        listed, setbacks = await list_failed(self._reader, run)
        self._workflow.setbacks |= setbacks
        added = await self._supplement(listed) if listed else []
        if added and not _built_another_pull(added, self._pull):
            self._add(added)
            self._workflow.early = True

    def _add(self, added: Sequence[ReadJob]) -> None:
        names = {result.job.name for result in added}
        kept = [result for result in self._workflow.results if result.job.name not in names]
        self._workflow.results = [*kept, *added]

    async def _list_if_it_ran(self, run: Run) -> ListedRun | None:
        ended = settled(run)
        # No other run may speak in the place of one that could not be listed.
        if ended is None or self._workflow.fault:
            return None
        listed, setbacks = await list_run(self._reader, ended)
        self._workflow.setbacks |= setbacks
        if listed is None:
            self._workflow.fault = self._note("GitHub would not list the jobs of {}.")
            return None
        if any(attempt.outcome is Outcome.UNKNOWN for attempt in listed.attempts):
            self._workflow.setbacks |= LATE
        if any(attempt.ran for attempt in listed.attempts):
            return listed
        self._idle.append(listed)
        return None

    async def _supplement(self, listed: ListedRun) -> list[ReadJob]:
        so_far = {result.job.name: result.job for result in self._workflow.results}
        lacking = [attempt for attempt in listed.attempts if _says_more(attempt, so_far.get(attempt.name))]
        if not so_far:
            results = await self._read(listed)
        elif lacking and listed.artifacts:
            # Only all of a run's logs tell which artifacts no job claims.
            whole = await self._read(listed)
            results = [r for r in whole if (r.attempt in lacking if r.attempt else r.job.name not in so_far)]
        else:
            results = await self._read(listed, lacking)
        head, event = self._pull.head, listed.run.event
        if event == "pull_request":
            return results
        if event == "pull_request_target":
            own = [result for result in results if _checked_out(result, head)]
        else:
            own = await of_own_commit(self._lookups, results)
        # A dispatched run of another ref is not about the head at all. Any other's failure still is.
        failed = [r for r in results if r.job.outcome is Outcome.FAILED and event != "workflow_dispatch"]
        kept = set(map(id, own))
        return [*own, *(_failure_alone(result) for result in failed if id(result) not in kept)]

    async def _explain_idleness(self, listed: ListedRun) -> None:
        workflow, conclusion = self._workflow, listed.run.conclusion
        if any(attempt.outcome is Outcome.CANCELLED for attempt in listed.attempts):
            workflow.results = await self._read(listed)
        elif conclusion == "action_required":
            workflow.blocked = self._note("{} has not run: it awaits a maintainer's approval.")
        elif conclusion in ("startup_failure", "failure") and not listed.ignored:
            workflow.fault = self._note("{} failed before any job started. Its workflow file may be invalid.")

    async def _read(self, listed: ListedRun, only: Sequence[JobAttempt] | None = None) -> list[ReadJob]:
        results, setbacks = await read_run(self._reader, listed, only, is_head=True)
        self._workflow.setbacks |= setbacks
        return results

    def _note(self, text: str) -> Note:
        return Note(text=text, quoted=(self._workflow.name,))


def _says_more(attempt: JobAttempt, known: Job | None) -> bool:
    if known is None or known.outcome is Outcome.SKIPPED:
        return attempt.ran
    timed_out = any(re.search(JOB_TIMED_OUT, annotation.message) for annotation in known.annotations)
    return attempt.finished and known.outcome is Outcome.CANCELLED and not timed_out


def _checked_out(result: ReadJob, head: str) -> bool:
    checkout = checkout_of(result)
    return checkout.names(head) or checkout.merged_head == head


def _failure_alone(result: ReadJob) -> ReadJob:
    """For a job that built other code than the head's."""
    scan = result.job.scan
    return replace(result, job=replace(result.job, scan=scan and replace(scan, diagnostics=()), artifacts=()))


def _built_another_pull(results: Sequence[ReadJob], pull: Pull) -> bool:
    numbers = {result.job.scan.checkout.pull for result in results if result.job.scan} - {None}
    return bool(numbers) and pull.number not in numbers
