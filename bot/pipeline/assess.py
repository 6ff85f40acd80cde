"""A pull request's head to its report."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.compare.needs import needs_base_tail, needs_tree
from bot.compare.verdict import compare
from bot.model.github import Run
from bot.model.jobs import Comparison
from bot.model.scan import Outcome
from bot.model.verdict import Baseline, Finding, Note, Report, Verdict
from bot.pipeline.baseline import Match, match_jobs
from bot.pipeline.builds import by_claim, verify
from bot.pipeline.comparisons import gather
from bot.pipeline.fetch_logs import fetch_logs
from bot.pipeline.gaps import base_gaps, head_gaps
from bot.pipeline.head import Workflow, read_head
from bot.pipeline.inquiry import Inquiry
from bot.pipeline.lineage import BaseRuns
from bot.pipeline.patches import Patches
from bot.pipeline.runs import Result
from bot.repo_config import Ignore
from bot.report.phrases import count

# Base logs that are fetched again, to see what a failing step printed that its passing run did not.
_MOST_TAILS = 10
_RETRIABLE = (Outcome.FAILED, Outcome.TIMED_OUT, Outcome.CANCELLED)


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    report: Report
    failed_runs: tuple[Run, ...]


async def assess(inquiry: Inquiry, runs: Sequence[Run]) -> Assessment:
    """`runs` are the head's."""
    workflows = await read_head(inquiry, runs)
    inquiry.progress("Finding the baseline")
    base_runs = BaseRuns(inquiry, {run.workflow_id for run in runs})
    matches = [match for each in workflows for match in await _match(inquiry, base_runs, each.results)]
    for index in [at for at, match in enumerate(matches) if needs_base_tail(match.pair)][:_MOST_TAILS]:
        matches[index] = await _with_base_tail(inquiry, matches[index])
    inquiry.progress("Comparing")
    verdict = await _judge(inquiry, await gather(base_runs, Patches(inquiry), matches))
    results = (result for workflow in workflows for result in workflow.results)
    failed = {result.run.id: result.run for result in results if result.job.outcome in _RETRIABLE}
    return Assessment(
        report=_report(inquiry, workflows, matches, verdict), failed_runs=tuple(failed.values())
    )


async def _match(inquiry: Inquiry, base_runs: BaseRuns, results: Sequence[Result]) -> list[Match]:
    """One workflow's jobs, which need not all have built the same commit."""
    matches: list[Match] = []
    for claim, group in by_claim(results, inquiry.pull.head).items():
        matches += await match_jobs(inquiry, base_runs, await verify(inquiry, base_runs, claim), group)
    # To each group, the base's side of another group's job looks like a job that the head has lost.
    paired = {match.base.job.name for match in matches if match.head and match.base}
    return [match for match in matches if match.head or (match.base and match.base.job.name not in paired)]


async def _with_base_tail(inquiry: Inquiry, match: Match) -> Match:
    base = match.base
    if base is None or base.seat is None:
        return match
    log = (await fetch_logs(inquiry, base.run, [base.seat], keep_tails=True)).get(base.seat.key)
    if log is None or log.scan is None:
        return match
    return replace(match, base=replace(base, job=replace(base.job, scan=log.scan)))


async def _judge(inquiry: Inquiry, comparisons: Sequence[Comparison]) -> Verdict:
    wants_tree = await asyncio.to_thread(needs_tree, comparisons)
    tree = await inquiry.optional(inquiry.github.tree(inquiry.pull.head)) if wants_tree else None
    failed = any(pair.head and pair.head.outcome is Outcome.FAILED for c in comparisons for pair in c.pairs)
    flakes = await inquiry.memory.flakes() if failed else {}
    # Large comparisons take seconds, during which webhooks must still be answered.
    verdict = await asyncio.to_thread(compare, comparisons, tree=tree, flakes=flakes)
    return await asyncio.to_thread(_without, inquiry.config.ignore, verdict)


def _without(ignore: Ignore, verdict: Verdict) -> Verdict:
    def shown(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if not ignore.hides(finding.diagnostic))

    new = shown(verdict.new)
    return replace(
        verdict,
        new=new,
        fixed=shown(verdict.fixed),
        unchanged=shown(verdict.unchanged),
        unverified=shown(verdict.unverified),
        uncompared=shown(verdict.uncompared),
        version_changes=() if all(each.on_changed_line for each in new) else verdict.version_changes,
    )


def _report(
    inquiry: Inquiry, workflows: Sequence[Workflow], matches: Sequence[Match], verdict: Verdict
) -> Report:
    pull, pairs = inquiry.pull, [match.pair for match in matches]
    lacking = [note for each in workflows for note in (each.fault, each.blocked) if note] + head_gaps(pairs)
    baselines = _baselines(matches, pull.base_branch)
    return Report(
        repo_url=pull.repo_url,
        head=pull.head,
        verdict=verdict,
        baseline=min(baselines.values(), key=lambda baseline: baseline.distance, default=None),
        has_results=any(workflow.results or workflow.fault for workflow in workflows),
        complete=not lacking,
        pending=tuple(workflow.name for workflow in workflows if workflow.pending),
        notes=(*inquiry.notes, *lacking, *_older_baselines(baselines), *base_gaps(pairs)),
    )


def _baselines(matches: Sequence[Match], branch: str) -> dict[str, Baseline]:
    """By workflow, the nearest that had results."""
    used = [
        (match.source, (match.head or match.base).job.workflow)
        for match in matches
        if match.source and match.base and match.base.job.scans
    ]
    nearest: dict[str, Baseline] = {}
    for source, workflow in sorted(used, key=lambda each: each[0].distance):
        nearest.setdefault(workflow, Baseline(commit=source.commit, branch=branch, distance=source.distance))
    return nearest


def _older_baselines(baselines: dict[str, Baseline]) -> Iterator[Note]:
    """The report itself names only the nearest."""
    nearest = min((baseline.distance for baseline in baselines.values()), default=0)
    for workflow, baseline in baselines.items():
        if baseline.distance > nearest:
            behind = count(baseline.distance, "commit")
            text = f"For {{}}, the baseline is {behind} behind the one that this was built on."
            yield Note(text=text, quoted=(workflow,))
