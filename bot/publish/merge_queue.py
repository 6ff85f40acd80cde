"""What a pull request is told of its runs in the merge queue, and what is remembered for that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.assess.report import Assessment
from bot.compare.policy import fails
from bot.model.github import BASE_EVENTS, Pull, Run
from bot.model.merge_queue import QueueGroup
from bot.model.scan import Severity
from bot.model.verdict import Baseline, Note, QueueFailure, Report, Verdict
from bot.report.tally import buckets, counted, failed
from bot.runs.memory import Cache, Records


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueResult:
    """How a pull request's latest group fared. A stored format."""

    group: QueueGroup
    head: str  # The pull request's, at the time.
    started_at: float
    wrong: Verdict | None = None  # What was new or failed there. None if it passed.
    baseline: Baseline | None = None
    notes: tuple[Note, ...] = ()


def as_pull(group: QueueGroup, pull: Pull) -> Pull:
    """The group, as a pull request that proposes it against its parent."""
    return replace(
        pull,
        head=group.commit,
        head_branch=group.branch,
        head_repo_id=pull.repo_id,
        base_hint=group.parent,
        queued_on=group.parent,
        mergeable=True,
    )


async def await_parent(memory: Records, group: QueueGroup) -> None:
    await Cache(memory).keep({f"queue-child/{group.parent}": group})


async def group_built_on(memory: Records, run: Run) -> QueueGroup | None:
    """The latest group for which this run could be the baseline."""
    if run.event not in BASE_EVENTS:
        return None
    return await Cache(memory).one(f"queue-child/{run.commit}", QueueGroup)


def result_of(
    group: QueueGroup, head: str, runs: Sequence[Run], report: Report, fail_on: Severity | None
) -> QueueResult | None:
    """None while the group has neither failed nor passed. One that was only cancelled never does."""
    verdict = report.verdict
    result = QueueResult(group=group, head=head, started_at=min((run.created_at for run in runs), default=0))
    unexplained = not report.complete and any(run.is_red for run in runs)
    if failed(verdict.failures) or unexplained or (fail_on and fails(verdict, fail_on)):
        wrong = Verdict(
            new=tuple(counted(verdict.new)), failures=verdict.failures, root_causes=verdict.root_causes
        )
        return replace(
            result, wrong=wrong, baseline=report.baseline, notes=report.notes if unexplained else ()
        )
    return result if report.has_results and not (report.pending or verdict.failures) else None


async def keep_result(memory: Records, result: QueueResult) -> bool:
    """Whether the comment must change. A late word of an older group replaces nothing."""
    key = f"queue-result/{result.group.pull}"
    known = await Cache(memory).one(key, QueueResult)
    if known and known.group.commit == result.group.commit:
        result = replace(result, head=known.head)
    elif known and known.started_at > result.started_at:
        return False
    await Cache(memory).keep({key: result})
    return result != known and bool(result.wrong or (known and known.wrong))


async def queue_failure(memory: Records, pull: Pull) -> QueueResult | None:
    result = await Cache(memory).one(f"queue-result/{pull.number}", QueueResult)
    return result if result and result.wrong and result.head == pull.head else None


def with_queue_failure(own: Assessment, result: QueueResult | None, runs: Sequence[Run]) -> Report | None:
    """The head's report with what failed in the queue, or None where there is nothing to add. Pure."""
    # A group that started before all of the head's runs was made of an earlier head.
    if not (result and result.wrong) or result.started_at < min((run.created_at for run in runs), default=0):
        return None
    report, wrong = own.report, result.wrong
    known = {finding.id for findings in buckets(report.verdict).values() for finding in findings}
    new = tuple(replace(each, commit=result.group.commit) for each in wrong.new if each.id not in known)
    jobs = {each.job.name for each in failed(wrong.failures)}
    jobs = jobs or {job.name for finding in new for job in finding.jobs}
    verdict = replace(
        report.verdict,
        new=(*new, *report.verdict.new),
        failures=(*wrong.failures, *report.verdict.failures),
        root_causes=(*wrong.root_causes, *report.verdict.root_causes),
    )
    group, passed_alone = result.group, bool(jobs) and jobs <= own.passed_jobs
    return replace(
        report,
        verdict=verdict,
        has_results=True,
        baseline=report.baseline if report.has_results else result.baseline,
        notes=tuple(dict.fromkeys((*result.notes, *report.notes))),
        queue_failure=QueueFailure(commit=group.commit, parent=group.parent, passed_alone=passed_alone),
    )
