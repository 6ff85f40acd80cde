"""A pull request's head to its report."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.compare.needs import needs_base_tail, needs_tree
from bot.compare.verdict import compare
from bot.model.github import Run
from bot.model.jobs import Comparison, Pair
from bot.model.scan import Checkout, Outcome
from bot.model.verdict import Baseline, Finding, Report, Verdict
from bot.pipeline.baseline import Match, match_jobs
from bot.pipeline.builds import Build, Builds, claims
from bot.pipeline.fetch_logs import fetch_logs
from bot.pipeline.gaps import gap_notes
from bot.pipeline.head import concerns, read_head
from bot.pipeline.inquiry import Inquiry
from bot.pipeline.lineage import BaseRuns, Kinship
from bot.pipeline.runs import Result, runs_of_commit
from bot.repo_config import Ignore

# Base logs that are fetched again, to see what a failing step printed that its passing run did not.
_MOST_TAILS = 10
_RETRIABLE = (Outcome.FAILED, Outcome.TIMED_OUT, Outcome.CANCELLED)


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    report: Report
    failed_runs: tuple[Run, ...]


async def head_runs(inquiry: Inquiry) -> list[Run]:
    return [run for run in await runs_of_commit(inquiry, inquiry.pull.head) if concerns(run, inquiry.pull)]


async def assess(inquiry: Inquiry, runs: Sequence[Run]) -> Assessment:
    head = await read_head(inquiry, runs)
    base_runs = BaseRuns(inquiry)
    builds = Builds(inquiry, base_runs)
    inquiry.progress("Finding the baseline")
    matched: list[tuple[Build, Match]] = []
    for results in head.workflows:
        matched += await _match_workflow(inquiry, base_runs, builds, results)
    matched = await _with_base_tails(inquiry, matched)
    inquiry.progress("Comparing")
    verdict = await _judge(inquiry, await _comparisons(base_runs, builds, matched))

    matches = [match for _, match in matched]
    head_gaps = gap_notes((match.head.job for match in matches if match.head), "head")
    base_gaps = gap_notes((match.base.job for match in matches if match.base), "base")
    report = Report(
        repo_url=inquiry.pull.repo_url,
        head=inquiry.pull.head,
        verdict=verdict,
        baseline=_nearest_baseline(matches, inquiry.pull.base_branch),
        has_results=bool(head.workflows) or head.broken,
        complete=not (head_gaps or head.broken or head.blocked),
        pending=head.pending,
        notes=(*inquiry.notes, *head_gaps, *base_gaps),
    )
    failed = {r.run.id: r.run for results in head.workflows for r in results if r.job.outcome in _RETRIABLE}
    return Assessment(report=report, failed_runs=tuple(failed.values()))


async def _match_workflow(
    inquiry: Inquiry, base_runs: BaseRuns, builds: Builds, results: Sequence[Result]
) -> list[tuple[Build, Match]]:
    groups: dict[Checkout, list[Result]] = {}
    for result, claim in zip(results, claims(results, inquiry.pull.head), strict=True):
        groups.setdefault(claim, []).append(result)
    matched: list[tuple[Build, Match]] = []
    for claim, group in groups.items():
        build = await builds.verify(claim)
        matched += [(build, match) for match in await match_jobs(inquiry, base_runs, build.on, group)]
    # To each group, the base's side of another group's job looks like a job that the head has lost.
    taken = {match.base.job.name for _, match in matched if match.head and match.base}
    return [
        (b, match) for b, match in matched if match.head or (match.base and match.base.job.name not in taken)
    ]


async def _with_base_tails(inquiry: Inquiry, matched: list[tuple[Build, Match]]) -> list[tuple[Build, Match]]:
    wanted = [index for index, (_, match) in enumerate(matched) if needs_base_tail(_pair(match))]
    matched = list(matched)
    for index in wanted[:_MOST_TAILS]:
        build, match = matched[index]
        if (base := match.base) and base.seat:
            log = (await fetch_logs(inquiry, base.run, [base.seat], keep_tails=True)).get(base.seat.key)
            if log and log.scan:
                matched[index] = (
                    build,
                    replace(match, base=replace(base, job=replace(base.job, scan=log.scan))),
                )
    return matched


async def _comparisons(
    base_runs: BaseRuns, builds: Builds, matched: Sequence[tuple[Build, Match]]
) -> list[Comparison]:
    groups: dict[tuple[Build, str | None, bool], list[Pair]] = {}
    for build, match in matched:
        baseline = match.source.commit if match.source else build.on
        groups.setdefault((build, baseline, await _built_its_commit(base_runs, match)), []).append(
            _pair(match)
        )
    comparisons = []
    for (build, baseline, faithful), pairs in groups.items():
        if not any(_has_diagnostics(pair) for pair in pairs):
            comparisons.append(Comparison(pairs=tuple(pairs)))
            continue
        patch = await builds.patch_from(baseline, build)
        exact = faithful and build.certain and baseline == build.on
        comparisons.append(
            Comparison(
                pairs=tuple(pairs),
                patch=patch if faithful else replace(patch, complete=False),
                own=None if exact else await builds.own_changes(build),
                from_head=await builds.from_head(build),
            )
        )
    return comparisons


async def _built_its_commit(base_runs: BaseRuns, match: Match) -> bool:
    """Another pull request's run built the commit's code only if the branch stood still until the merge."""
    if match.source is None or match.source.kinship is not Kinship.PULL_REQUEST:
        return True
    checkout = match.base.job.scan.checkout if match.base and match.base.job.scan else Checkout()
    line = await base_runs.line(match.source.commit)
    return checkout.commit == match.source.commit or checkout.merged_into in line[1:2]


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

    return replace(
        verdict,
        new=shown(verdict.new),
        fixed=shown(verdict.fixed),
        unchanged=shown(verdict.unchanged),
        unverified=shown(verdict.unverified),
        uncompared=shown(verdict.uncompared),
    )


def _pair(match: Match) -> Pair:
    return Pair(
        head=match.head.job if match.head else None,
        base=match.base.job if match.base else None,
        why_alone=match.why_alone,
    )


def _has_diagnostics(pair: Pair) -> bool:
    return any(scan.diagnostics for job in (pair.head, pair.base) if job for scan in job.scans)


def _nearest_baseline(matches: Sequence[Match], branch: str) -> Baseline | None:
    used = [match.source for match in matches if match.source and match.base and match.base.job.scans]
    if not used:
        return None
    nearest = min(used, key=lambda source: source.distance)
    return Baseline(commit=nearest.commit, branch=branch, distance=nearest.distance)
