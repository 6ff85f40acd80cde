"""A pull request's head to its report."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot.assess.base_runs import BaseRuns, Kinship
from bot.assess.baseline import Match, match_jobs
from bot.assess.branch_history import Hindsight
from bot.assess.built_on import Build, by_claim, verify
from bot.assess.comparisons import gather
from bot.assess.head_runs import HeadWorkflow, read_head
from bot.assess.lookups import Lookups
from bot.assess.prefetch import likely_base, likely_patches
from bot.assess.unread import base_gaps, head_gaps
from bot.compare.failures import examine
from bot.compare.failures.origins import passing_step
from bot.compare.job_facts import reference
from bot.compare.policy import without_ignored
from bot.compare.verdict import compare
from bot.diff.path_resolution import is_installed
from bot.model.github import Pull, Run
from bot.model.jobs import Comparison, Pair
from bot.model.scan import Outcome
from bot.model.verdict import Baseline, Finding, JobRef, Note, Report, Verdict
from bot.report.quoting import count, first_few
from bot.runs.concurrency import ahead, each
from bot.runs.fetch_logs import fetch_logs
from bot.runs.read import ReadJob
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks

# Base logs that are fetched again, to see what a failing step printed that its passing run did not.
_MOST_TAILS = 10
_OTHER_COMMIT = "the job checked out a commit without the head's changes"
_RETRIABLE = (Outcome.FAILED, Outcome.TIMED_OUT, Outcome.CANCELLED)


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    report: Report
    failed_runs: tuple[Run, ...]
    passed_jobs: frozenset[str]
    setbacks: Setbacks
    # For each job whose baseline is a run of the base branch itself.
    base_runs: Mapping[JobRef, Run] = field(default_factory=dict)
    cleared: frozenset[int] = frozenset()  # Other pull requests, whose failure has proved to be a flake.


async def assess(lookups: Lookups, runs: Sequence[Run], notes: tuple[Note, ...] = ()) -> Assessment:
    """`runs` are the head's. `notes` come first among the report's."""
    reader = lookups.reader
    base_runs = BaseRuns(lookups, {run.workflow_id for run in runs})
    async with ahead(*likely_base(lookups, base_runs, runs)):
        workflows = await read_head(lookups, runs)
        reader.progress("Finding the baseline")
        searches = await each(lambda workflow: _match(lookups, base_runs, workflow.results), workflows)
    await base_runs.watches.narrow()
    matches, setbacks = [], Setbacks(notes=notes)
    for workflow, (found, met) in zip(workflows, searches, strict=True):
        matches += found
        setbacks |= workflow.setbacks | met
    lacking = [at for at, match in enumerate(matches) if needs_base_tail(match.pair)][:_MOST_TAILS]
    tailed = await each(lambda at: _with_base_tail(reader, matches[at]), lacking)
    for index, (match, met) in zip(lacking, tailed, strict=True):
        matches[index] = match
        setbacks |= met
    reader.progress("Comparing")
    hindsight = Hindsight(lookups, matches)
    matches = await hindsight.prepare()
    comparisons = await gather(lookups, base_runs, matches)
    verdict = await hindsight.apply(comparisons, await _judge(lookups, comparisons))
    setbacks |= Setbacks(notes=tuple(await hindsight.notes()), awaits_mend=hindsight.unmended)
    results = [result for workflow in workflows for result in workflow.results]
    early = {result.job.workflow for one in workflows if one.early for result in one.results}
    verdict = _so_far(verdict, early) if early else verdict
    failed = {r.run.id: r.run for r in results if r.job.outcome in _RETRIABLE and r.run.finished}
    return Assessment(
        report=_report(lookups.pull, workflows, matches, verdict, setbacks.notes),
        failed_runs=tuple(failed.values()),
        passed_jobs=frozenset(each.job.name for each in results if each.job.outcome is Outcome.PASSED),
        setbacks=setbacks | lookups.setbacks,
        cleared=hindsight.cleared,
        base_runs={
            reference(m.head.job): m.base.run for m in matches if m.head and m.base and m.is_on_branch
        },
    )


async def _match(
    lookups: Lookups, base_runs: BaseRuns, results: Sequence[ReadJob]
) -> tuple[list[Match], Setbacks]:
    """One workflow's jobs, which need not all have built the same commit."""
    matches, setbacks = [], NO_SETBACKS
    for claim, group in (await by_claim(lookups, results)).items():
        if claim is None:
            unknown = Build(commit=None, on=lookups.pull.base_hint, certain=False)
            matches += [Match(build=unknown, head=job, why_alone=_OTHER_COMMIT) for job in group]
            continue
        async with ahead(*likely_patches(lookups, claim, group)):
            build = await verify(lookups, base_runs, claim)
            found, met = await match_jobs(lookups, base_runs, build, group)
        matches += found
        setbacks |= met
    # To each group, the base's side of another group's job looks like a job that the head has lost.
    paired = {match.base.job.name for match in matches if match.head and match.base}
    kept = [match for match in matches if match.head or (match.base and match.base.job.name not in paired)]
    return kept, setbacks


async def _with_base_tail(reader: RunReader, match: Match) -> tuple[Match, Setbacks]:
    base = match.base
    if base is None or base.attempt is None:
        return match, NO_SETBACKS
    logs, setbacks = await fetch_logs(reader, base.run, [base.attempt], keep_tails=True)
    log = logs.get(base.attempt.key)
    if log is None or log.scan is None:
        return match, setbacks
    return replace(match, base=replace(base, job=replace(base.job, scan=log.scan))), setbacks


async def _judge(lookups: Lookups, comparisons: Sequence[Comparison]) -> Verdict:
    wants_tree = await asyncio.to_thread(needs_tree, comparisons)
    tree = await lookups.tree() if wants_tree else None
    # Large comparisons take seconds, during which webhooks must still be answered.
    verdict = await asyncio.to_thread(compare, comparisons, tree=tree)
    return await asyncio.to_thread(without_ignored, lookups.reader.config.ignore.hides, verdict)


def _so_far(verdict: Verdict, workflows: Collection[str]) -> Verdict:
    """Without the claims that need all the jobs of these workflows, some of which have not ended."""

    def known(findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(found for found in findings if not any(job.workflow in workflows for job in found.jobs))

    roots = tuple(replace(root, shared=None) for root in verdict.root_causes)
    return replace(
        verdict, fixed=known(verdict.fixed), unverified=known(verdict.unverified), root_causes=roots
    )


def _report(
    pull: Pull,
    workflows: Sequence[HeadWorkflow],
    matches: Sequence[Match],
    verdict: Verdict,
    notes: Sequence[Note],
) -> Report:
    pairs = [match.pair for match in matches]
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
        notes=(
            *notes,
            *lacking,
            *_older_baselines(baselines),
            *_older_jobs(matches, baselines),
            *base_gaps(pairs),
        ),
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
        # A test merge is on no branch, so the lower pull request goes by its head.
        commit = source.run.commit if source.kinship is Kinship.LOWER_PULL else source.commit
        nearest.setdefault(workflow, Baseline(commit=commit, branch=branch, distance=source.distance))
    return nearest


def _older_baselines(baselines: dict[str, Baseline]) -> Iterator[Note]:
    """The report itself names only the nearest."""
    nearest = min((baseline.distance for baseline in baselines.values()), default=0)
    for workflow, baseline in baselines.items():
        if baseline.distance > nearest:
            behind = count(baseline.distance, "commit")
            text = f"For {{}}, the baseline is {behind} behind the one that this was built on."
            yield Note(text=text, quoted=(workflow,))


def _older_jobs(matches: Sequence[Match], baselines: dict[str, Baseline]) -> Iterator[Note]:
    """Those whose baseline is older than their workflow's."""
    by_distance: dict[int, list[str]] = {}
    for match in matches:
        head, source = match.head, match.source
        is_used = head and match.base and match.base.job.scans
        if head and source and is_used and source.distance > baselines[head.job.workflow].distance:
            by_distance.setdefault(source.distance, []).append(head.job.name)
    for distance, names in sorted(by_distance.items()):
        (slots, named), behind = first_few(names), count(distance, "commit")
        text = f"For {slots}, the baseline is {behind} behind the one that this was built on."
        yield Note(text=text, quoted=tuple(named))


def needs_base_tail(pair: Pair) -> bool:
    """Whether the head failed for no known reason, in a step whose passing output was not kept."""
    failed = examine(pair.head) if pair.head else None
    passing = passing_step(failed, pair) if failed else None
    return passing is not None and not passing.tail


def needs_tree(comparisons: Sequence[Comparison]) -> bool:
    """Whether some printed path is not known to be a file of the repository."""
    for comparison in comparisons:
        jobs = (job for pair in comparison.pairs for job in (pair.head, pair.base) if job)
        printed = {each.path for job in jobs for scan in job.scans for each in scan.diagnostics}
        if any(path and not is_installed(path) for path in printed - comparison.patch.paths):
            return True
    return False
