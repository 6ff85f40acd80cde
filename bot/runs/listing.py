"""Listing a run's jobs and artifacts."""

from dataclasses import dataclass

from bot.model.github import ListedArtifact, Run, RunListing
from bot.runs.attempts import JobAttempt, latest_attempts
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks, optional


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedRun:
    run: Run
    attempts: tuple[JobAttempt, ...]
    ignored: tuple[JobAttempt, ...]  # The jobs that the repository's settings leave out.
    artifacts: tuple[ListedArtifact, ...] | None  # None when GitHub would not list them.


async def list_run(reader: RunReader, run: Run, *, trust_cache: bool) -> tuple[ListedRun | None, Setbacks]:
    """None where GitHub does not list the run's jobs and none are stored."""
    key = f"listing/{run.id}/{run.attempt}"
    known = await reader.cache.recall([key], RunListing)
    listing = known.fresh.get(key) if trust_cache else None
    listing, setbacks = (listing, NO_SETBACKS) if listing else await _fetch_listing(reader, run)
    listing = listing or known.all.get(key)
    if listing is None:
        return None, setbacks
    has_ended = bool(listing.jobs) and all(job.conclusion for job in listing.jobs)
    is_final = has_ended and listing.artifacts is not None
    if is_final and listing != known.fresh.get(key):
        await reader.cache.keep({key: listing})
        if not run.rerunning:
            # No webhook told of a run from before the App, and its scans must outlive GitHub's lists.
            await reader.memory.note_run(run)
    attempts, hides = latest_attempts(run, listing.jobs), reader.config.ignore.hides_job
    listed = ListedRun(
        run=run,
        attempts=tuple(attempt for attempt in attempts if not hides(attempt.name)),
        ignored=tuple(attempt for attempt in attempts if hides(attempt.name)),
        artifacts=listing.artifacts,
    )
    return listed, setbacks


async def _fetch_listing(reader: RunReader, run: Run) -> tuple[RunListing | None, Setbacks]:
    jobs, setbacks = await optional(reader.github.jobs(run))
    if not jobs:
        return None if jobs is None else RunListing(jobs=(), artifacts=()), setbacks
    artifacts, setbacks = await optional(reader.github.artifacts(run))
    return RunListing(jobs=tuple(jobs), artifacts=None if artifacts is None else tuple(artifacts)), setbacks
