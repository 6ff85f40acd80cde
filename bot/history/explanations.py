"""Reading more than the log of a job, where that does not say why it did not pass."""

from collections.abc import Sequence
from dataclasses import replace

from bot.compare.failures import examine
from bot.model.github import ListedArtifact
from bot.model.jobs import Job
from bot.model.scan import Cause, Outcome
from bot.runs.fetch_annotations import fetch_annotations
from bot.runs.fetch_artifacts import fetch_artifacts
from bot.runs.listing import ListedRun, list_run
from bot.runs.read import ReadJob, read_run
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks

_MOST_EARLIER_REPORTS = 5


async def with_explanations(
    reader: RunReader, listed: ListedRun, results: Sequence[ReadJob]
) -> tuple[list[ReadJob], Setbacks]:
    """With an unexplained failure's artifacts, and the annotations that tell a time limit from a cancel."""
    stopped = {
        each.attempt: each for each in results if each.attempt and each.job.outcome is Outcome.CANCELLED
    }
    jobs = {attempt.key: each.job for attempt, each in stopped.items()}
    notes, setbacks = await fetch_annotations(reader, list(stopped), jobs, for_causes=True)
    fuller = [
        replace(each, job=replace(each.job, annotations=notes.get(attempt.key, ())))
        for attempt, each in stopped.items()
    ]
    if failed := [result.attempt for result in results if result.attempt and _is_unexplained(result.job)]:
        with_artifacts, of_listing = await list_run(reader, listed.run)
        explained, met = await read_run(reader, with_artifacts or listed, failed, is_head=True)
        fuller, setbacks = fuller + explained, setbacks | of_listing | met
    by_attempt = {result.attempt: result for result in fuller}
    return [by_attempt.get(result.attempt, result) for result in results], setbacks


async def with_earlier_reports(
    reader: RunReader, results: Sequence[ReadJob]
) -> tuple[list[ReadJob], Setbacks]:
    """With the artifacts of the failures that a re-run replaced, where only a report can name their tests."""
    fuller, setbacks, left = [], NO_SETBACKS, _MOST_EARLIER_REPORTS
    for result in results:
        earlier = []
        for job in result.job.earlier:
            ids = sorted(job.scan.artifact_ids)[:left] if job.scan and _is_unexplained(job) else ()
            reported, met = await _with_artifacts(reader, result, job, ids) if ids else (job, NO_SETBACKS)
            earlier.append(reported)
            setbacks, left = setbacks | met, left - len(ids)
        fuller.append(replace(result, job=replace(result.job, earlier=tuple(earlier))) if earlier else result)
    return fuller, setbacks


async def _with_artifacts(
    reader: RunReader, result: ReadJob, job: Job, ids: Sequence[int]
) -> tuple[Job, Setbacks]:
    listed, of_listing = await list_run(reader, result.run)
    present = {each.id: each for each in (listed and listed.artifacts) or ()}
    # A re-run can remove an artifact whose scan is still stored.
    own = (
        present.get(id) or ListedArtifact(id=id, name="", size=0, expired=True, created_at=0) for id in ids
    )
    wanted = [each for each in own if not reader.config.ignore.hides_artifact(each.name)]
    found, setbacks = await fetch_artifacts(reader, wanted)
    return replace(job, artifacts=tuple(found.values())), of_listing | setbacks


def _is_unexplained(job: Job) -> bool:
    failed = examine(job) if job.outcome is Outcome.FAILED else None
    return failed is not None and not (failed.recognised and failed.failure.cause is not Cause.OTHER)
