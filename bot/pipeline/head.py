"""Which runs speak for a pull request's head, and what they say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.model.github import Pull, Run
from bot.model.scan import Outcome
from bot.pipeline.inquiry import Inquiry, Trouble
from bot.pipeline.runs import Result, Roster, list_run, read_run, settled

# In the order in which they speak. Other events carry a commit's SHA without being about it.
PULL_EVENTS = ("pull_request", "pull_request_target")
HEAD_EVENTS = ("pull_request", "push", "workflow_dispatch", "pull_request_target")


@dataclass(frozen=True, slots=True, kw_only=True)
class Head:
    workflows: tuple[tuple[Result, ...], ...]
    pending: tuple[str, ...]
    # Runs that ended without results to read.
    broken: bool
    blocked: bool


def concerns(run: Run, pull: Pull) -> bool:
    """One commit can head several pull requests, and each has its own `pull_request` runs."""
    if run.event not in PULL_EVENTS:
        return run.event in HEAD_EVENTS
    if run.pulls and pull.number not in run.pulls:
        return False
    repos = {run.head_repo_id, pull.head_repo_id} - {None}
    return run.branch in (None, pull.head_branch) and len(repos) <= 1


async def read_head(inquiry: Inquiry, runs: Sequence[Run]) -> Head:
    """`runs` are the head commit's that concern the pull request, the newest first."""
    by_workflow: dict[int, list[Run]] = {}
    for run in runs:
        if not inquiry.config.ignore.hides_workflow(run.workflow, run.path):
            by_workflow.setdefault(run.workflow_id, []).append(run)
    workflows, pending, broken, blocked = [], [], False, False
    for own in sorted(by_workflow.values(), key=lambda own: (own[0].workflow, own[0].workflow_id)):
        newest = own[0]
        if any(not run.finished for run in own):
            pending.append(newest.workflow)
        results, unlisted = await _read_workflow(inquiry, own)
        if results:
            workflows.append(tuple(results))
        if unlisted:
            broken = True
            inquiry.note("GitHub would not list the jobs of {}.", newest.workflow)
        elif not results and newest.conclusion in ("startup_failure", "failure"):
            broken = True
            inquiry.note(
                "{} failed before any job started. Its workflow file may be invalid.", newest.workflow
            )
        elif not results and newest.conclusion == "action_required":
            blocked = True
            inquiry.note("{} has not run: it awaits a maintainer's approval.", newest.workflow)
    return Head(workflows=tuple(workflows), pending=tuple(pending), broken=broken, blocked=blocked)


async def _read_workflow(inquiry: Inquiry, runs: Sequence[Run]) -> tuple[list[Result], bool]:
    """The first event's run speaks, and the others supply only the jobs that it skipped or lacks."""
    results: list[Result] = []
    never_started: Roster | None = None
    for event in HEAD_EVENTS:
        for run in filter(None, (settled(run) for run in runs if run.event == event)):
            roster = await list_run(inquiry, run, trust_cache=False)
            if roster is None:
                # An older run must not speak in its place.
                return results, True
            if any(seat.outcome is Outcome.UNKNOWN for seat in roster.seats):
                inquiry.met(Trouble.LATE)
            if not any(seat.ran for seat in roster.seats):
                if any(seat.outcome is Outcome.CANCELLED for seat in roster.seats):
                    never_started = never_started or roster
                continue
            added = await _supplement(inquiry, roster, results)
            if not _built_another_pull(added, inquiry.pull):
                names = {result.job.name for result in added}
                results = [result for result in results if result.job.name not in names] + added
                break
    if not results and never_started:
        results = await read_run(inquiry, never_started, is_head=True)
    return results, False


async def _supplement(inquiry: Inquiry, roster: Roster, so_far: Sequence[Result]) -> list[Result]:
    covered = {result.job.name for result in so_far if result.job.outcome is not Outcome.SKIPPED}
    lacking = [seat for seat in roster.seats if seat.ran and seat.name not in covered]
    results = await read_run(inquiry, roster, lacking if so_far else None, is_head=True)
    if roster.run.event == "pull_request_target":
        return [each for result in results if (each := _as_far_as_it_concerns(result, inquiry.pull.head))]
    return results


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
