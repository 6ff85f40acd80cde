"""A pull request's head to its report."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.assess.base_runs import BaseRuns
from bot.assess.baseline import Match, match_jobs
from bot.assess.built_on import by_claim, verify
from bot.assess.comparisons import gather
from bot.assess.head_runs import Workflow, read_head
from bot.assess.patches import Patches
from bot.assess.unread import base_gaps, head_gaps
from bot.compare.failures import examine
from bot.compare.failures.origins import passing_step
from bot.compare.policy import without_ignored
from bot.compare.verdict import compare
from bot.diff.file_tree import is_installed
from bot.model.github import Run
from bot.model.jobs import Comparison, Pair
from bot.model.scan import Outcome
from bot.model.verdict import Baseline, Note, Report, Verdict
from bot.report.phrases import count
from bot.runs.fetch_logs import fetch_logs
from bot.runs.read import Result
from bot.runs.reader import Inquiry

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
    return await asyncio.to_thread(without_ignored, inquiry.config.ignore.hides, verdict)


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


def needs_base_tail(pair: Pair) -> bool:
    """Whether the head failed for no known reason, in a step whose passing output was not kept."""
    failed = examine(pair.head) if pair.head else None
    passing = passing_step(failed, pair) if failed else None
    return passing is not None and not passing.tail


def needs_tree(comparisons: Sequence[Comparison]) -> bool:
    """Whether some printed path is not known to be a file of the repository."""
    for comparison in comparisons:
        known = {path for file in comparison.patch.files for path in (file.old_path, file.new_path)}
        jobs = (job for pair in comparison.pairs for job in (pair.head, pair.base) if job)
        printed = {each.path for job in jobs for scan in job.scans for each in scan.diagnostics}
        if any(path and not is_installed(path) for path in printed - known):
            return True
    return False
