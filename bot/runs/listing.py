"""Listing a run's jobs and artifacts. Once an attempt has ended, that is done only once."""

from dataclasses import dataclass

from bot.model.github import ListedArtifact, ListedJob, Run, RunListing
from bot.runs.attempts import JobAttempt, all_attempts
from bot.runs.concurrency import both
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks, optional


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedRun:
    run: Run
    attempts: tuple[JobAttempt, ...]
    ignored: tuple[JobAttempt, ...]  # The jobs that the repository's settings leave out.
    retired: tuple[JobAttempt, ...]  # Those that a re-run replaced under other names.
    artifacts: tuple[ListedArtifact, ...] | None  # None when they were not listed.


async def list_run(
    reader: RunReader, run: Run, *, with_artifacts: bool = True
) -> tuple[ListedRun | None, Setbacks]:
    """None where GitHub does not list the run's jobs and none are stored."""
    # Whoever comes while it is being listed ahead finds it stored.
    async with reader.github.once.turn(_key(run)):
        return await _list(reader, run, with_artifacts)


async def _list(reader: RunReader, run: Run, with_artifacts: bool) -> tuple[ListedRun | None, Setbacks]:
    key = _key(run)
    known = await reader.cache.recall([key], RunListing)
    stored = known.fresh.get(key)
    (jobs, of_jobs), (artifacts, of_artifacts) = await both(
        _jobs(reader, run, stored), _artifacts(reader, run, stored, is_wanted=with_artifacts)
    )
    listing = known.all.get(key) if jobs is None else RunListing(jobs=jobs, artifacts=artifacts)
    setbacks = of_jobs | of_artifacts
    if listing is None:
        return None, setbacks
    if listing != stored and _is_final(run, listing):
        await reader.cache.keep({key: listing})
        if not run.rerunning:
            # No webhook told of a run from before the App, and its scans must outlive GitHub's lists.
            await reader.memory.note_run(run)
    (attempts, retired), hides = all_attempts(run, listing.jobs), reader.config.ignore.hides_job
    listed = ListedRun(
        run=run,
        attempts=tuple(attempt for attempt in attempts if not hides(attempt.name)),
        ignored=tuple(attempt for attempt in attempts if hides(attempt.name)),
        retired=tuple(retired),
        artifacts=listing.artifacts if listing.jobs else (),
    )
    return listed, setbacks


async def has_no_artifacts(reader: RunReader, run: Run) -> bool:
    """Whether that is known already."""
    listing = await reader.cache.one(_key(run), RunListing)
    return listing is not None and listing.artifacts == ()


def _key(run: Run) -> str:
    return f"listing/{run.id}/{run.attempt}"


def _is_final(run: Run, listing: RunListing) -> bool:
    """The list of jobs can lag behind the run's end."""
    conclusions = {job.conclusion for job in listing.jobs}
    shows_failure = run.conclusion != "failure" or not conclusions <= {"success", "skipped"}
    has_attempt = any(job.attempt >= run.attempt for job in listing.jobs)
    return has_attempt and shows_failure and None not in conclusions and not run.awaits_approval


async def _jobs(
    reader: RunReader, run: Run, stored: RunListing | None
) -> tuple[tuple[ListedJob, ...] | None, Setbacks]:
    if stored:
        return stored.jobs, NO_SETBACKS
    jobs, setbacks = await optional(reader.github.jobs(run))
    return None if jobs is None else tuple(jobs), setbacks


async def _artifacts(
    reader: RunReader, run: Run, stored: RunListing | None, *, is_wanted: bool
) -> tuple[tuple[ListedArtifact, ...] | None, Setbacks]:
    known = stored.artifacts if stored else None
    if known is not None or not is_wanted:
        return known, NO_SETBACKS
    if run.conclusion in ("skipped", "action_required", "startup_failure") and run.attempt == 1:
        return (), NO_SETBACKS
    artifacts, setbacks = await optional(reader.github.artifacts(run))
    return None if artifacts is None else tuple(artifacts), setbacks
