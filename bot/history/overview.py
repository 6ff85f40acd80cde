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
from bot.history.record import stored_marks
from bot.model.history import (
    Breakage,
    BrokenJob,
    FlakeRecord,
    FlakyTest,
    JobRecord,
    Overview,
    Point,
    RunRecord,
)
from bot.model.scan import Cause, Outcome
from bot.model.verdict import JobRef
from bot.runs.reader import RunReader

_MOST_FLAKES = 200
_MOST_BROKEN = 50


async def overview(
    reader: RunReader, commit: str, repo_url: str, branch: str, most: int = WINDOW, *, may_ask: bool = True
) -> Overview:
    """As things stand at `commit`. `may_ask` allows a request for the pull request that broke a job."""
    line = await reader.history.line(commit, most)
    commits = await asyncio.to_thread(count_commits, line, await stored_marks(reader, line))
    failing = list(islice(_failing(line), _MOST_BROKEN))
    flaky = await recall(reader.history, {key: key for _, job in failing for key in job.last.keys})
    broken, dater = [], Dater(reader)
    for record, job in failing:
        if (breakage := _breakage(line, record, job, flaky)) and (since := await dater.since(breakage)):
            ref = JobRef(name=job.name, workflow=record.run.workflow, url=job.last.url)
            tests = tuple(error.test for error in breakage.failure.errors if error.test)
            since = await named(reader, since) if may_ask else since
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


def _breakage(
    line: Sequence[Point], record: RunRecord, job: JobRecord, flaky: Collection[str]
) -> Breakage | None:
    """None for a job that only flakes failed."""
    workflow_id = record.run.workflow_id
    runs = (point.runs[workflow_id] for point in reversed(line) if workflow_id in point.runs)
    executions = [each for run in runs if (same := run.job(job.name)) for each in same.executions]
    errors = tuple(
        each
        for each in job.last.errors
        if each.key not in flaky or streak(each.key, executions) >= TOO_STEADY
    )
    if job.last.errors and not errors:
        return None
    failure = replace(job.last, errors=errors)
    return Breakage(
        workflow_id=workflow_id,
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
