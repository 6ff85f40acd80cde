"""Finding a commit's runs, and reading one run's jobs and artifacts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.compare.failures import signatures
from bot.github.errors import RefusedError
from bot.model.github import ListedArtifact, Listing, Run
from bot.model.jobs import Artifact, Job, ScannedFile
from bot.model.scan import Outcome
from bot.pipeline.fetch_annotations import fetch_annotations
from bot.pipeline.fetch_artifacts import fetch_artifacts
from bot.pipeline.fetch_logs import fetch_logs
from bot.pipeline.inquiry import Inquiry
from bot.pipeline.roster import Seat, current_artifacts, seat_jobs

# Failed executions that a re-run replaced are read one by one, as evidence of flakiness.
_MOST_EARLIER_LOGS = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Roster:
    run: Run
    seats: tuple[Seat, ...]
    artifacts: tuple[ListedArtifact, ...] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """A job that has been read, and where it came from."""

    run: Run
    seat: Seat | None  # None for the holder of an artifact that no job claims.
    job: Job


async def runs_of_commit(inquiry: Inquiry, commit: str) -> list[Run]:
    listed = await inquiry.github.runs_of_commit(commit, inquiry.pull.repo_id)
    return await reconcile(inquiry, listed, await inquiry.memory.runs([commit]))


async def reconcile(inquiry: Inquiry, listed: Iterable[Run], noted: Iterable[Run]) -> list[Run]:
    """GitHub's lists lag, so a run that a webhook told more of is fetched by its id. Newest first."""
    runs = {run.id: run for run in listed}
    for run in noted:
        if run.id not in runs or runs[run.id].progress < run.progress:
            try:
                fetched = await inquiry.github.run(run.id, inquiry.pull.repo_id)
                runs[run.id] = max(fetched, run, key=lambda each: each.progress)
            except RefusedError:
                # Deleted. Its scans may still be stored.
                if run.finished:
                    runs[run.id] = run
    return sorted(runs.values(), key=lambda run: (run.created_at, run.id), reverse=True)


def settled(run: Run) -> Run | None:
    """The run as of its last finished attempt, if it has one."""
    if run.finished:
        return run
    return replace(run, attempt=run.attempt - 1, finished=True, rerunning=True) if run.attempt > 1 else None


async def list_run(inquiry: Inquiry, run: Run, *, trust_cache: bool) -> Roster | None:
    """None where GitHub does not list the run's jobs and none are stored."""
    key = f"listing/{run.id}/{run.attempt}"
    known = await inquiry.cache.recall([key], Listing)
    listing = known.fresh.get(key) if trust_cache else None
    if listing is None and (jobs := await inquiry.optional(inquiry.github.jobs(run))) is not None:
        artifacts = await inquiry.optional(inquiry.github.artifacts(run)) if jobs else []
        listing = Listing(jobs=tuple(jobs), artifacts=None if artifacts is None else tuple(artifacts))
        is_final = artifacts is not None and all(job.conclusion for job in jobs)
        if is_final and listing != known.fresh.get(key):
            await inquiry.cache.keep({key: listing})
    listing = listing or (known.stale | known.fresh).get(key)
    if listing is None:
        return None
    seats = [seat for seat in seat_jobs(run, listing.jobs) if not inquiry.config.ignore.hides_job(seat.name)]
    return Roster(run=run, seats=tuple(seats), artifacts=listing.artifacts)


async def read_run(
    inquiry: Inquiry, roster: Roster, only: Sequence[Seat] | None = None, *, is_head: bool
) -> list[Result]:
    """All of a run, or only some jobs and the artifacts that they claim."""
    run, seats = roster.run, roster.seats if only is None else only
    failed_before = [
        earlier for seat in seats for earlier in seat.earlier if earlier.outcome is Outcome.FAILED
    ]
    logs = await fetch_logs(inquiry, run, seats)
    logs |= await fetch_logs(inquiry, run, failed_before[:_MOST_EARLIER_LOGS], archive=False)
    jobs = {seat.key: _job(run, seat, logs) for seat in seats}
    annotations = await fetch_annotations(inquiry, seats, jobs, for_causes=is_head)
    artifacts = await _read_artifacts(inquiry, roster, logs, unclaimed_too=only is None)

    results = []
    for seat in seats:
        own = tuple(artifacts.get(seat.key, ()))
        job = replace(jobs[seat.key], annotations=annotations.get(seat.key, ()), artifacts=own)
        results.append(Result(run=run, seat=seat, job=job))
    for artifact in artifacts.get(None, ()):
        if artifact.files or artifact.problem:
            name = f"artifact {artifact.name}"
            holder = Job(name=name, workflow=run.workflow, artifacts=(artifact,), artifact_only=True)
            results.append(Result(run=run, seat=None, job=holder))
    await inquiry.memory.note_flakes(_flakes(jobs.values()))
    return results


def _job(run: Run, seat: Seat, logs: dict[str, ScannedFile]) -> Job:
    log = logs.get(seat.key)
    return Job(
        name=seat.name,
        workflow=run.workflow,
        url=seat.job.url,
        outcome=seat.outcome,
        scan=log.scan if log else None,
        problem=log.problem if log else None,
        had_runner=seat.job.had_runner or bool(log and log.scan),
        earlier=tuple(_job(run, earlier, logs) for earlier in seat.earlier),
    )


async def _read_artifacts(
    inquiry: Inquiry, roster: Roster, logs: dict[str, ScannedFile], *, unclaimed_too: bool
) -> dict[str | None, list[Artifact]]:
    """By the key of the seat that claims them, or None."""
    if roster.artifacts is None:
        return {None: [Artifact(name="*", problem="GitHub would not list the run's artifacts")]}
    owners = {each: key for key, log in logs.items() if log.scan for each in log.scan.artifact_ids}
    listed = [
        artifact
        for artifact in current_artifacts(roster.artifacts, roster.seats, owners)
        if (unclaimed_too or artifact.id in owners)
        and not inquiry.config.ignore.hides_artifact(artifact.name)
    ]
    by_owner: dict[str | None, list[Artifact]] = {}
    for artifact_id, artifact in (await fetch_artifacts(inquiry, listed)).items():
        by_owner.setdefault(owners.get(artifact_id), []).append(artifact)
    return by_owner


def _flakes(jobs: Iterable[Job]) -> dict[str, str]:
    """The failures that went away when the same commit was run again."""
    return {
        signature: earlier.url
        for job in jobs
        if job.outcome is Outcome.PASSED
        for earlier in job.earlier
        if earlier.outcome is Outcome.FAILED and earlier.url
        for signature in signatures(earlier)
    }
