"""A branch's last commits, gathered from what is stored."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from bot.history.commits import WINDOW, named
from bot.history.counts import count_commits
from bot.history.dating import Dater
from bot.history.flake_memory import is_of_fork, recall
from bot.history.flakes import TOO_STEADY, is_flaky, streak, tally
from bot.history.introducing_commits import without_tests
from bot.history.record import stored_marks
from bot.model.history import (
    Breakage,
    BrokenJob,
    Error,
    FlakeRecord,
    FlakyTest,
    JobRecord,
    Overview,
    Point,
    RunDelta,
    RunRecord,
)
from bot.model.scan import Cause, Outcome
from bot.model.verdict import JobRef
from bot.runs.reader import RunReader

_MOST_FLAKES = 200
_MOST_BROKEN = 50
# By commit, the errors that are flakes there.
_ByChance = defaultdict[str, set[Error]]


async def overview(
    reader: RunReader, commit: str, repo_url: str, branch: str, most: int = WINDOW, *, may_ask: bool = True
) -> Overview:
    """As things stand at `commit`. `may_ask` allows a request for the pull request that broke a job."""
    line = await reader.history.line(commit, most)
    lasts = (job.last for point in line for record in point.runs.values() for job in record.jobs)
    keys = {error.key: error.key for last in lasts for error in last.errors if error.can_flake}
    flaky = await recall(reader.history, keys)
    by_chance = await asyncio.to_thread(_failed_by_chance, line, flaky)
    commits = await asyncio.to_thread(
        count_commits, _without_flaky_changes(line, by_chance), await stored_marks(reader, line)
    )
    broken, dater = [], Dater(reader)
    for record, job in islice(_failing(line), _MOST_BROKEN):
        if (breakage := _breakage(record, job, by_chance)) and (since := await dater.since(breakage)):
            ref = JobRef(name=job.name, workflow=record.run.workflow, url=job.last.url)
            tests = tuple(error.test for error in breakage.failure.errors if error.test)
            since = await named(reader, since, may_ask=may_ask)
            broken.append(BrokenJob(job=ref, since=since, tests=tests))
    flakes = _flakiest(line, await reader.history.latest_flakes(_MOST_FLAKES))
    return Overview(repo_url=repo_url, branch=branch, commits=commits, broken=tuple(broken), flaky=flakes)


def _failing(line: Sequence[Point]) -> Iterator[tuple[RunRecord, JobRecord]]:
    """The jobs that each workflow still has, and whose last word is a failure that the code can cause."""
    current: dict[int, set[str]] = {}
    for record in (record for point in line for record in point.runs.values()):
        undecided = current.setdefault(record.run.workflow_id, {job.name for job in record.jobs})
        for job in (job for job in record.jobs if job.name in undecided):
            has_failed = job.last.cause in (Cause.BUILD, Cause.TEST, Cause.LINT, Cause.OTHER, Cause.TIMEOUT)
            if has_failed or job.last.outcome is Outcome.PASSED:
                undecided.remove(job.name)
            if has_failed:
                yield record, job


def _failed_by_chance(line: Sequence[Point], flaky: Collection[str]) -> _ByChance:
    """A flake's error is a real break wherever it is one of too many running."""
    found: _ByChance = defaultdict(set)
    series: defaultdict[tuple[int, str], list[tuple[str, JobRecord]]] = defaultdict(list)
    for record in (record for point in reversed(line) for record in point.runs.values()):
        for job in record.jobs:
            series[record.run.workflow_id, job.name].append((record.run.commit, job))
    for jobs in series.values():
        executions, at = [each for _, job in jobs for each in job.executions], 0
        for commit, job in jobs:
            at += len(job.executions)
            for error in (each for each in job.last.errors if each.key in flaky):
                so_far, later = executions[:at], reversed(executions[at:])
                if streak(error.key, so_far) + streak(error.key, later) < TOO_STEADY:
                    found[commit].add(error)
    return found


def _without_flaky_changes(line: Sequence[Point], by_chance: _ByChance) -> list[Point]:
    """A commit neither adds a flake by meeting it, nor fixes one by missing it."""

    def steady(record: RunRecord, change: RunDelta) -> RunDelta:
        errors = by_chance[record.run.commit] | by_chance[change.against]
        real = {error.test for job in record.jobs for error in job.last.errors if error not in errors}
        return without_tests(change, {error.test for error in errors if error.test} - real)

    def of_run(record: RunRecord) -> RunRecord:
        return replace(record, changes=tuple(steady(record, change) for change in record.changes))

    return [replace(point, runs={key: of_run(each) for key, each in point.runs.items()}) for point in line]


def _breakage(record: RunRecord, job: JobRecord, by_chance: _ByChance) -> Breakage | None:
    """None for a job that only flakes failed."""
    errors = tuple(each for each in job.last.errors if each not in by_chance[record.run.commit])
    if job.last.errors and not errors:
        return None
    failure = replace(job.last, errors=errors)
    return Breakage(
        workflow_id=record.run.workflow_id,
        commit=record.run.commit,
        job=job.name,
        failure=failure,
        scanner=record.scanner,
    )


def _flakiest(line: Sequence[Point], records: Mapping[str, FlakeRecord]) -> tuple[FlakyTest, ...]:
    by_test: defaultdict[str, dict[str, FlakeRecord]] = defaultdict(dict)
    for key, record in records.items():
        if record.test and not is_of_fork(key) and is_flaky(record.sightings):
            by_test[record.test][key] = record
    jobs = [job for point in line for run in point.runs.values() for job in run.jobs]
    found = (
        FlakyTest(
            test=test, flake=tally(frozenset(own), [s for r in own.values() for s in r.sightings], jobs)
        )
        for test, own in by_test.items()
    )
    return tuple(sorted(found, key=lambda each: (-each.flake.failures, each.flake.runs, each.test)))
