"""Reading one run: its jobs' logs, annotations and artifacts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.limits import KB
from bot.model.github import ListedArtifact, Run
from bot.model.jobs import Artifact, Job, ScannedFile
from bot.model.scan import Outcome
from bot.runs.attempts import JobAttempt, current_artifacts, owners_of
from bot.runs.concurrency import both
from bot.runs.fetch_annotations import fetch_annotations
from bot.runs.fetch_artifacts import fetch_artifacts
from bot.runs.fetch_logs import fetch_logs
from bot.runs.listing import ListedRun
from bot.runs.memory_budget import Holding
from bot.runs.reader import RunReader
from bot.runs.setbacks import Setbacks

# Failed executions that a re-run replaced are read one by one, as evidence of flakiness.
_MOST_EARLIER_LOGS = 10
_SMALL_BYTES = 512 * KB


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadJob:
    """A job that has been read, and where it came from."""

    run: Run
    attempt: JobAttempt | None  # None for the holder of an artifact that no job claims.
    job: Job


async def read_run(
    reader: RunReader, listed: ListedRun, only: Sequence[JobAttempt] | None = None, *, is_head: bool
) -> tuple[list[ReadJob], Setbacks]:
    """All of a run, or only some jobs and the artifacts that they claim."""
    reader = replace(reader, holding=Holding())
    run, is_whole = listed.run, only is None
    attempts = listed.attempts if only is None else only
    # Only the log of a job that is left out can tell which artifacts go with it.
    left_out = (*listed.ignored, *listed.retired[:_MOST_EARLIER_LOGS])
    with_logs = [*attempts, *(left_out if is_whole and listed.artifacts else ())]
    (logs, of_logs), early = await both(
        _read_logs(reader, run, with_logs),
        fetch_artifacts(reader, _sure_artifacts(reader, listed) if is_whole else ()),
    )
    jobs = {attempt.key: _job(run, attempt, logs) for attempt in attempts}
    (annotations, of_annotations), (artifacts, of_artifacts) = await both(
        fetch_annotations(reader, attempts, jobs, for_causes=is_head),
        _read_artifacts(reader, listed, logs, early, unclaimed_too=is_whole),
    )

    results = []
    for attempt in attempts:
        job = replace(
            jobs[attempt.key],
            annotations=annotations.get(attempt.key, ()),
            artifacts=tuple(artifacts.get(attempt.key, ())),
            artifacts_unlisted=listed.artifacts is None,
        )
        results.append(ReadJob(run=run, attempt=attempt, job=job))
    unclaimed = [artifact for artifact in artifacts.get(None, ()) if artifact.files or artifact.problem]
    results += [_holder(run, artifact) for artifact in unclaimed]
    return results, of_logs | of_annotations | of_artifacts


async def read_logs(
    reader: RunReader, listed: ListedRun, attempts: Sequence[JobAttempt]
) -> tuple[list[ReadJob], Setbacks]:
    """Some jobs, without their artifacts and annotations."""
    run = listed.run
    logs, setbacks = await _read_logs(replace(reader, holding=Holding()), run, attempts)
    return [ReadJob(run=run, attempt=each, job=_job(run, each, logs)) for each in attempts], setbacks


async def may_have_uploaded(reader: RunReader, listed: ListedRun) -> bool:
    """False only for a run that passed, and whose logs were all read and show no upload."""
    if listed.run.conclusion != "success" or listed.ignored:
        return True
    results, _ = await read_logs(reader, listed, [attempt for attempt in listed.attempts if attempt.ran])
    return any(
        scan is None
        or scan.incomplete
        or scan.artifact_ids
        # Before its fourth version, which Enterprise Server lacks, the action prints no id.
        or any("artifact" in step.command.lower() for step in scan.steps)
        for scan in (result.job.scan for result in results)
    )


async def _read_logs(
    reader: RunReader, run: Run, attempts: Sequence[JobAttempt]
) -> tuple[dict[str, ScannedFile], Setbacks]:
    replaced = [
        earlier for attempt in attempts for earlier in attempt.earlier if earlier.outcome is Outcome.FAILED
    ]
    logs, setbacks = await fetch_logs(reader, run, attempts)
    earlier, more = await fetch_logs(reader, run, replaced[:_MOST_EARLIER_LOGS], archive=False)
    return logs | earlier, setbacks | more


def _job(run: Run, attempt: JobAttempt, logs: Mapping[str, ScannedFile]) -> Job:
    log = logs.get(attempt.key)
    return Job(
        name=attempt.name,
        workflow=run.workflow,
        url=attempt.job.url,
        outcome=attempt.outcome,
        scan=log.scan if log else None,
        problem=log.problem if log else None,
        had_runner=bool(log.scan or log.problem) if log else attempt.job.had_runner,
        stopped_steps=attempt.job.stopped_steps,
        earlier=tuple(_job(run, earlier, logs) for earlier in attempt.earlier),
    )


def _holder(run: Run, artifact: Artifact) -> ReadJob:
    name = f"artifact {artifact.name}"
    job = Job(name=name, workflow=run.workflow, artifacts=(artifact,), artifact_only=True)
    return ReadJob(run=run, attempt=None, job=job)


def _sure_artifacts(reader: RunReader, listed: ListedRun) -> list[ListedArtifact]:
    """All that will be read, if no log is needed to choose them and they are too small to crowd one out."""
    hides = reader.config.ignore.hides_artifact
    wanted = sorted((each for each in listed.artifacts or () if not hides(each.name)), key=lambda a: a.name)
    is_plain = listed.run.attempt == 1 and not (listed.run.rerunning or listed.ignored)
    are_distinct = len({artifact.name for artifact in wanted}) == len(wanted)
    return wanted if is_plain and are_distinct and sum(a.size for a in wanted) <= _SMALL_BYTES else []


async def _read_artifacts(
    reader: RunReader,
    listed: ListedRun,
    logs: Mapping[str, ScannedFile],
    early: tuple[dict[int, Artifact], Setbacks],
    *,
    unclaimed_too: bool,
) -> tuple[dict[str | None, list[Artifact]], Setbacks]:
    """By the key of the attempt that claims them, or None."""
    uploads = {key: log.scan.artifact_ids for key, log in logs.items() if log.scan}
    owners = owners_of(uploads)
    wanted = [
        artifact
        for artifact in current_artifacts(listed.artifacts or (), listed.attempts, uploads, listed.retired)
        if (unclaimed_too or artifact.id in owners) and not reader.config.ignore.hides_artifact(artifact.name)
    ]
    by_owner: dict[str | None, list[Artifact]] = {}
    fetched, setbacks = early if early[0] else await fetch_artifacts(reader, wanted)
    for artifact_id, artifact in fetched.items():
        by_owner.setdefault(owners.get(artifact_id), []).append(artifact)
    return by_owner, setbacks
