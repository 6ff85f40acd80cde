"""Finding a commit's runs, and reading one run's jobs and artifacts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.compare.failures import signatures
from bot.github.errors import RefusedError
from bot.model.github import ListedArtifact, Run, RunListing
from bot.model.jobs import Artifact, Job, ScannedFile
from bot.model.scan import Outcome
from bot.runs.attempts import JobAttempt, current_artifacts, owners_of, seat_jobs
from bot.runs.fetch_annotations import fetch_annotations
from bot.runs.fetch_artifacts import fetch_artifacts
from bot.runs.fetch_logs import fetch_logs
from bot.runs.reader import Inquiry

# Failed executions that a re-run replaced are read one by one, as evidence of flakiness.
_MOST_EARLIER_LOGS = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Roster:
    run: Run
    seats: tuple[JobAttempt, ...]
    ignored: tuple[JobAttempt, ...]  # The jobs that the repository's settings leave out.
    artifacts: tuple[ListedArtifact, ...] | None  # None when GitHub would not list them.


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """A job that has been read, and where it came from."""

    run: Run
    seat: JobAttempt | None  # None for the holder of an artifact that no job claims.
    job: Job


async def runs_of_commit(inquiry: Inquiry, commit: str, *, thorough: bool = False) -> list[Run]:
    """`thorough` spends a request on the runs that neither the search index nor a webhook told of."""
    listed = await inquiry.github.runs_of_commit(commit, inquiry.pull.repo_id)
    if thorough:
        listed += [run for run in await inquiry.latest_runs() if run.commit == commit]
    return await reconcile(inquiry, listed, await inquiry.memory.runs([commit]))


async def reconcile(inquiry: Inquiry, listed: Iterable[Run], noted: Iterable[Run]) -> list[Run]:
    """GitHub's lists lag, so a run that a webhook told more of is fetched by its id. Newest first."""
    runs = {run.id: run for run in sorted(listed, key=lambda run: run.progress)}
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
    known = await inquiry.cache.recall([key], RunListing)
    listing = known.fresh.get(key) if trust_cache else None
    listing = listing or await _fetch_listing(inquiry, run) or known.all.get(key)
    if listing is None:
        return None
    has_ended = bool(listing.jobs) and all(job.conclusion for job in listing.jobs)
    is_final = has_ended and listing.artifacts is not None
    if is_final and listing != known.fresh.get(key):
        await inquiry.cache.keep({key: listing})
        if not run.rerunning:
            # No webhook told of a run from before the App, and its scans must outlive GitHub's lists.
            await inquiry.memory.note_run(run)
    seats, hides = seat_jobs(run, listing.jobs), inquiry.config.ignore.hides_job
    return Roster(
        run=run,
        seats=tuple(seat for seat in seats if not hides(seat.name)),
        ignored=tuple(seat for seat in seats if hides(seat.name)),
        artifacts=listing.artifacts,
    )


async def _fetch_listing(inquiry: Inquiry, run: Run) -> RunListing | None:
    jobs = await inquiry.optional(inquiry.github.jobs(run))
    if jobs is None:
        return None
    artifacts = await inquiry.optional(inquiry.github.artifacts(run)) if jobs else []
    return RunListing(jobs=tuple(jobs), artifacts=None if artifacts is None else tuple(artifacts))


async def read_run(
    inquiry: Inquiry, roster: Roster, only: Sequence[JobAttempt] | None = None, *, is_head: bool
) -> list[Result]:
    """All of a run, or only some jobs and the artifacts that they claim."""
    run, is_whole = roster.run, only is None
    seats = roster.seats if only is None else only
    # Only an ignored job's log can tell which artifacts to ignore with it.
    logs = await _read_logs(
        inquiry, run, [*seats, *(roster.ignored if is_whole and roster.artifacts else ())]
    )
    jobs = {seat.key: _job(run, seat, logs) for seat in seats}
    annotations = await fetch_annotations(inquiry, seats, jobs, for_causes=is_head)
    artifacts = await _read_artifacts(inquiry, roster, logs, unclaimed_too=is_whole)
    await inquiry.memory.note_flakes(_flakes(jobs.values()))

    results = []
    for seat in seats:
        job = replace(
            jobs[seat.key],
            annotations=annotations.get(seat.key, ()),
            artifacts=tuple(artifacts.get(seat.key, ())),
            artifacts_unlisted=roster.artifacts is None,
        )
        results.append(Result(run=run, seat=seat, job=job))
    unclaimed = [artifact for artifact in artifacts.get(None, ()) if artifact.files or artifact.problem]
    return results + [_holder(run, artifact) for artifact in unclaimed]


async def _read_logs(inquiry: Inquiry, run: Run, seats: Sequence[JobAttempt]) -> dict[str, ScannedFile]:
    replaced = [earlier for seat in seats for earlier in seat.earlier if earlier.outcome is Outcome.FAILED]
    logs = await fetch_logs(inquiry, run, seats)
    return logs | await fetch_logs(inquiry, run, replaced[:_MOST_EARLIER_LOGS], archive=False)


def _job(run: Run, seat: JobAttempt, logs: Mapping[str, ScannedFile]) -> Job:
    log = logs.get(seat.key)
    return Job(
        name=seat.name,
        workflow=run.workflow,
        url=seat.job.url,
        outcome=seat.outcome,
        scan=log.scan if log else None,
        problem=log.problem if log else None,
        had_runner=bool(log.scan or log.problem) if log else seat.job.had_runner,
        earlier=tuple(_job(run, earlier, logs) for earlier in seat.earlier),
    )


def _holder(run: Run, artifact: Artifact) -> Result:
    name = f"artifact {artifact.name}"
    job = Job(name=name, workflow=run.workflow, artifacts=(artifact,), artifact_only=True)
    return Result(run=run, seat=None, job=job)


async def _read_artifacts(
    inquiry: Inquiry, roster: Roster, logs: Mapping[str, ScannedFile], *, unclaimed_too: bool
) -> dict[str | None, list[Artifact]]:
    """By the key of the seat that claims them, or None."""
    uploads = {key: log.scan.artifact_ids for key, log in logs.items() if log.scan}
    owners = owners_of(uploads)
    listed = [
        artifact
        for artifact in current_artifacts(roster.artifacts or (), roster.seats, uploads)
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
