"""A failure that the base branch has too: since when, and whether it has been mended."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.assess.baseline import Match
from bot.assess.lookups import Lookups
from bot.compare.job_facts import reference
from bot.history.backfill import read_around
from bot.history.commits import named
from bot.history.dating import Dater
from bot.history.executions import execution_of
from bot.model.github import Pull
from bot.model.history import Breakage, Wait
from bot.model.jobs import Job
from bot.model.scan import INTERRUPTED, Cause, Outcome
from bot.model.verdict import Failure, JobRef, Landing, Origin
from bot.runs.fetch_config import latest_commits
from bot.runs.read import ReadJob
from bot.runs.reader import RunReader
from bot.scan.version import scanner_version

_MOST_JOBS = 20


class Dates(NamedTuple):
    since: Landing | None
    mended: Landing | None


def against_failed_attempt(match: Match, steady: Callable[[Job], Collection[str]]) -> Match:
    """Where the base failed in this very way and passed on a re-run, its failure is what the head shares.

    Not if the head has `steady` errors, and still had them after the base had passed.
    """
    head, base = match.head, match.base
    if not (head and base and base.job.earlier and head.job.outcome is Outcome.FAILED):
        return match
    if steady(head.job) and _started(head) >= _started(base):
        return match
    errors = execution_of(head.job).keys if base.job.outcome is Outcome.PASSED else frozenset()
    for earlier in reversed(base.job.earlier):
        if errors and errors <= execution_of(earlier).keys:
            job = replace(earlier, workflow=base.job.workflow)
            return replace(match, base=replace(base, job=job))
    return match


def _started(result: ReadJob) -> float:
    return (result.attempt.job.started_at or 0) if result.attempt else 0


def breakages(
    lookups: Lookups, matches: Sequence[Match], failures: Sequence[Failure]
) -> dict[JobRef, Breakage]:
    """The failures that the base has too, where the baseline is a run of the base branch itself."""
    shared = {failure.job for failure in failures if failure.origin is Origin.BASE}
    pull, found = lookups.pull, dict[JobRef, Breakage]()
    if lookups.reader.history.is_kept_up and pull.default_branch not in (None, pull.base_branch):
        return {}
    for match in matches if shared else ():
        head, base = match.head, match.base
        if head and base and match.is_on_branch and reference(head.job) in shared and len(found) < _MOST_JOBS:
            ours, theirs = execution_of(head.job), execution_of(base.job)
            errors = tuple(error for error in theirs.errors if error.key in ours.keys) or theirs.errors
            found[reference(head.job)] = Breakage(
                workflow_id=base.run.workflow_id,
                commit=base.run.commit,
                job=base.job.name,
                # A shard's tests may have failed in another shard.
                failure=replace(theirs, errors=errors) if errors else ours,
                scanner=scanner_version(),
            )
    return found


def guesses(
    lookups: Lookups, matches: Sequence[Match], failures: Sequence[Failure]
) -> dict[JobRef, Breakage]:
    """The failures of no known origin whose job did not finish on the commit that they were built on.

    It was cancelled there, by a newer commit's run or another leg's failure, or it ran out of time.
    """
    pull, causes = lookups.pull, {each.job: each.cause for each in failures if each.origin is None}
    is_onto_record = lookups.reader.history.is_kept_up and pull.default_branch in (None, pull.base_branch)
    found = dict[JobRef, Breakage]()
    # Once merged, the pull request is itself a cause of the branch's failures.
    for match in matches if causes and is_onto_record and pull.is_open else ():
        head, base = match.head, match.base
        if not (head and match.build.certain and reference(head.job) in causes) or len(found) >= _MOST_JOBS:
            continue
        if base and base.run.commit == match.build.on and base.job.outcome not in INTERRUPTED:
            continue
        if (failure := execution_of(head.job)).errors or failure.cause is Cause.TIMEOUT:
            found[reference(head.job)] = Breakage(
                workflow_id=head.run.workflow_id,
                commit=match.build.on,
                job=head.job.name,
                failure=failure,
                scanner=scanner_version(),
            )
    return found


async def confirm_all(reader: RunReader, guessed: Mapping[JobRef, Breakage]) -> dict[JobRef, Breakage]:
    """Those that the branch's record bears out, each at the commit and with the job's page that show it."""
    dater, found = Dater(reader), {}
    for job, guess in guessed.items():
        if point := await dater.confirmed(guess):
            jobs = point.runs[guess.workflow_id].jobs
            alike = (each for each in jobs if guess.failure.keys & each.last.keys or each.name == guess.job)
            shown = max(
                alike, key=lambda each: (each.last.cause is guess.failure.cause, each.name == guess.job)
            )
            found[job] = replace(
                guess, commit=point.commit.sha, failure=replace(guess.failure, url=shown.last.url)
            )
    return found


async def date_all(lookups: Lookups, found: Mapping[JobRef, Breakage]) -> dict[JobRef, Dates]:
    reader = lookups.reader
    if reader.history.is_kept_up:
        dater = Dater(reader)
        return {job: await _dates(reader, dater, breakage) for job, breakage in found.items()}
    dated = {}
    for job, breakage in list(found.items())[: reader.jobs_read_back]:
        await read_around(reader, breakage, lookups.pull.base_branch)
        dated[job] = await _dates(reader, Dater(reader), breakage)
    return dated


async def _dates(reader: RunReader, dater: Dater, breakage: Breakage) -> Dates:
    since, mended = await dater.since(breakage), await dater.mended(breakage)
    return Dates(since and await named(reader, since), mended and await named(reader, mended))


def waits_for(found: Mapping[JobRef, Breakage], dates: Mapping[JobRef, Dates]) -> tuple[Wait, ...]:
    return tuple(
        Wait(breakage=found[job], since=_span(since), is_mended=mended is not None)
        for job, (since, mended) in dates.items()
    )


def _span(landing: Landing | None) -> tuple[str, str | None] | None:
    return (landing.sha, landing.after) if landing else None


async def is_undated(reader: RunReader, pull: Pull, failures: Sequence[Failure]) -> bool:
    """Whether runs of the default branch that were never heard of might say when it broke, or was mended."""
    sinces = [failure.since for failure in failures if failure.origin is Origin.BASE and not failure.mended]
    if not sinces or pull.default_branch not in (None, pull.base_branch):
        return False
    if any(since is None or since.after or since.or_earlier for since in sinces):
        return True
    latest = await latest_commits(reader)
    return bool(latest) and not any(point.runs for point in await reader.history.line(latest[0].sha, 1))


async def is_outdated(dater: Dater, wait: Wait) -> bool:
    """Whether the record now says more than the pull request was told."""
    if wait.is_guess:
        return await dater.confirmed(wait.breakage) is not None
    if wait.is_mended:
        return await dater.is_broken_again(wait.breakage)
    since = await dater.since(wait.breakage)
    return _span(since) != wait.since or await dater.mended(wait.breakage) is not None
