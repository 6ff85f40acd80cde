"""Which runs speak for a pull request's head, and what they say."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.assess.lookups import Lookups
from bot.model.github import Pull, Run
from bot.model.scan import Outcome
from bot.model.verdict import Note
from bot.runs.attempts import JobAttempt
from bot.runs.find import runs_of_commit, settled
from bot.runs.listing import ListedRun, list_run
from bot.runs.read import ReadJob, read_run
from bot.runs.reader import RunReader
from bot.runs.setbacks import LATE, NO_SETBACKS, Setbacks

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
    # Why results are lacking, though a run has ended.
    fault: Note | None = None
    blocked: Note | None = None
    setbacks: Setbacks = NO_SETBACKS


async def head_runs(lookups: Lookups, *, thorough: bool = False) -> list[Run]:
    """Newest first. `thorough` spends a request on runs that neither a search nor a webhook told of."""
    pull = lookups.pull
    runs = await runs_of_commit(lookups.reader, pull.head, await lookups.latest_runs() if thorough else ())
    return [run for run in runs if concerns(run, pull)]


def concerns(run: Run, pull: Pull) -> bool:
    if run.event not in PULL_EVENTS:
        return run.event in HEAD_EVENTS
    if len({run.head_repo_id, pull.head_repo_id} - {None}) > 1:
        return False
    # Every `pull_request_target` run may carry the default branch's SHA, and that branch can be a head.
    return run.event == "pull_request" or _is_of_branch(run, pull)


def _is_of_branch(run: Run, pull: Pull) -> bool:
    return run.branch in (None, pull.head_branch)


async def read_head(reader: RunReader, pull: Pull, runs: Sequence[Run]) -> list[HeadWorkflow]:
    by_workflow: dict[int, list[Run]] = {}
    for run in runs:
        if not reader.config.ignore.hides_workflow(run.workflow, run.path):
            by_workflow.setdefault(run.workflow_id, []).append(run)
    workflows = [await _WorkflowReader(reader, pull, own).read() for own in by_workflow.values()]
    return sorted(workflows, key=lambda workflow: (workflow.name, workflow.id))


class _WorkflowReader:
    """Of one workflow's runs, the first event's speaks. The others supply the jobs that it lacks."""

    def __init__(self, reader: RunReader, pull: Pull, runs: Sequence[Run]) -> None:
        self._reader, self._pull = reader, pull
        self._runs = runs
        self._workflow = HeadWorkflow(id=runs[0].workflow_id, name=runs[0].workflow)
        self._idle: list[ListedRun] = []  # Runs in which no job started.

    async def read(self) -> HeadWorkflow:
        workflow = self._workflow
        for event in ("merge_group", *HEAD_EVENTS):
            runs = [run for run in self._runs if run.event == event]
            added = await self._hear([run for run in runs if _is_of_branch(run, self._pull)] or runs)
            names = {result.job.name for result in added}
            workflow.results = [each for each in workflow.results if each.job.name not in names] + added
        if self._idle and not (workflow.results or workflow.fault):
            await self._explain_idleness(self._idle[0])
        return workflow

    async def _hear(self, runs: Sequence[Run]) -> list[ReadJob]:
        """What the newest run that ran something adds."""
        borrowed: list[ReadJob] = []
        for run in runs:
            self._workflow.pending |= not run.finished
            if listed := await self._list_if_it_ran(run):
                added = await self._supplement(listed)
                if not _built_another_pull(added, self._pull):
                    return added
                borrowed = borrowed or added
        # One commit can head several pull requests. GitHub shows each the others' checks too.
        return borrowed if all(run.finished for run in runs) else []

    async def _list_if_it_ran(self, run: Run) -> ListedRun | None:
        ended = settled(run)
        # No other run may speak in the place of one that could not be listed.
        if ended is None or self._workflow.fault:
            return None
        listed, setbacks = await list_run(self._reader, ended, trust_cache=False)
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
        so_far = self._workflow.results
        covered = {result.job.name for result in so_far if result.job.outcome is not Outcome.SKIPPED}
        lacking = [attempt for attempt in listed.attempts if attempt.ran and attempt.name not in covered]
        results = await self._read(listed, lacking if so_far else None)
        if listed.run.event != "pull_request_target":
            return results
        head = self._pull.head
        return [each for result in results if (each := _as_far_as_it_concerns(result, head))]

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


def _as_far_as_it_concerns(result: ReadJob, head: str) -> ReadJob | None:
    """Such a job builds the base's code unless told otherwise. Then only its failure concerns us."""
    scan = result.job.scan
    if scan and head in (scan.checkout.commit, scan.checkout.merged_head):
        return result
    if result.job.outcome is not Outcome.FAILED:
        return None
    return replace(result, job=replace(result.job, scan=scan and replace(scan, diagnostics=()), artifacts=()))


def _built_another_pull(results: Sequence[ReadJob], pull: Pull) -> bool:
    numbers = {result.job.scan.checkout.pull for result in results if result.job.scan} - {None}
    return bool(numbers) and pull.number not in numbers
