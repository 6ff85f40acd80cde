"""Which runs speak for a pull request's head, and what they say."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.model.github import Pull, Run
from bot.model.scan import Outcome
from bot.model.verdict import Note
from bot.runs.read import Result, Roster, list_run, read_run, runs_of_commit, settled
from bot.runs.reader import Inquiry, Trouble

PULL_EVENTS = ("pull_request", "pull_request_target")
# In the order in which they speak. Other events carry a commit's SHA without being about it.
HEAD_EVENTS = ("pull_request", "push", "workflow_dispatch", "pull_request_target")


@dataclass(slots=True, kw_only=True)
class Workflow:
    """What one workflow says of the head."""

    id: int
    name: str
    results: list[Result] = field(default_factory=list)
    pending: bool = False
    # Why results are lacking, though a run has ended.
    fault: Note | None = None
    blocked: Note | None = None


async def head_runs(inquiry: Inquiry, *, thorough: bool = False) -> list[Run]:
    """The newest first."""
    runs = await runs_of_commit(inquiry, inquiry.pull.head, thorough=thorough)
    return [run for run in runs if concerns(run, inquiry.pull)]


def concerns(run: Run, pull: Pull) -> bool:
    if run.event not in PULL_EVENTS:
        return run.event in HEAD_EVENTS
    if len({run.head_repo_id, pull.head_repo_id} - {None}) > 1:
        return False
    # Every `pull_request_target` run may carry the default branch's SHA, and that branch can be a head.
    return run.event == "pull_request" or _is_of_branch(run, pull)


def _is_of_branch(run: Run, pull: Pull) -> bool:
    return run.branch in (None, pull.head_branch)


async def read_head(inquiry: Inquiry, runs: Sequence[Run]) -> list[Workflow]:
    by_workflow: dict[int, list[Run]] = {}
    for run in runs:
        if not inquiry.config.ignore.hides_workflow(run.workflow, run.path):
            by_workflow.setdefault(run.workflow_id, []).append(run)
    workflows = [await _Reader(inquiry, own).read() for own in by_workflow.values()]
    return sorted(workflows, key=lambda workflow: (workflow.name, workflow.id))


class _Reader:
    """Of one workflow's runs, the first event's speaks. The others supply the jobs that it lacks."""

    def __init__(self, inquiry: Inquiry, runs: Sequence[Run]) -> None:
        self._inquiry = inquiry
        self._runs = runs
        self._workflow = Workflow(id=runs[0].workflow_id, name=runs[0].workflow)
        self._idle: list[Roster] = []  # Runs in which no job started.

    async def read(self) -> Workflow:
        workflow = self._workflow
        for event in HEAD_EVENTS:
            runs = [run for run in self._runs if run.event == event]
            added = await self._hear([run for run in runs if _is_of_branch(run, self._inquiry.pull)] or runs)
            names = {result.job.name for result in added}
            workflow.results = [each for each in workflow.results if each.job.name not in names] + added
        if self._idle and not (workflow.results or workflow.fault):
            await self._explain_idleness(self._idle[0])
        return workflow

    async def _hear(self, runs: Sequence[Run]) -> list[Result]:
        """What the newest run that ran something adds."""
        borrowed: list[Result] = []
        for run in runs:
            self._workflow.pending |= not run.finished
            if roster := await self._roster_if_it_ran(run):
                added = await self._supplement(roster)
                if not _built_another_pull(added, self._inquiry.pull):
                    return added
                borrowed = borrowed or added
        # One commit can head several pull requests. GitHub shows each the others' checks too.
        return borrowed if all(run.finished for run in runs) else []

    async def _roster_if_it_ran(self, run: Run) -> Roster | None:
        ended = settled(run)
        # No other run may speak in the place of one that could not be listed.
        if ended is None or self._workflow.fault:
            return None
        roster = await list_run(self._inquiry, ended, trust_cache=False)
        if roster is None:
            self._workflow.fault = self._note("GitHub would not list the jobs of {}.")
            return None
        if any(seat.outcome is Outcome.UNKNOWN for seat in roster.seats):
            self._inquiry.met(Trouble.LATE)
        if any(seat.ran for seat in roster.seats):
            return roster
        self._idle.append(roster)
        return None

    async def _supplement(self, roster: Roster) -> list[Result]:
        so_far = self._workflow.results
        covered = {result.job.name for result in so_far if result.job.outcome is not Outcome.SKIPPED}
        lacking = [seat for seat in roster.seats if seat.ran and seat.name not in covered]
        results = await read_run(self._inquiry, roster, lacking if so_far else None, is_head=True)
        if roster.run.event != "pull_request_target":
            return results
        head = self._inquiry.pull.head
        return [each for result in results if (each := _as_far_as_it_concerns(result, head))]

    async def _explain_idleness(self, roster: Roster) -> None:
        workflow, conclusion = self._workflow, roster.run.conclusion
        if any(seat.outcome is Outcome.CANCELLED for seat in roster.seats):
            workflow.results = await read_run(self._inquiry, roster, is_head=True)
        elif conclusion == "action_required":
            workflow.blocked = self._note("{} has not run: it awaits a maintainer's approval.")
        elif conclusion in ("startup_failure", "failure") and not roster.ignored:
            workflow.fault = self._note("{} failed before any job started. Its workflow file may be invalid.")

    def _note(self, text: str) -> Note:
        return Note(text=text, quoted=(self._workflow.name,))


def _as_far_as_it_concerns(result: Result, head: str) -> Result | None:
    """Such a job builds the base's code unless told otherwise. Then only its failure concerns us."""
    scan = result.job.scan
    if scan and head in (scan.checkout.commit, scan.checkout.merged_head):
        return result
    if result.job.outcome is not Outcome.FAILED:
        return None
    return replace(result, job=replace(result.job, scan=scan and replace(scan, diagnostics=()), artifacts=()))


def _built_another_pull(results: Sequence[Result], pull: Pull) -> bool:
    numbers = {result.job.scan.checkout.pull for result in results if result.job.scan} - {None}
    return bool(numbers) and pull.number not in numbers
