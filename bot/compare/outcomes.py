"""How a job ended, and the scans that it holds."""

from collections.abc import Iterator

from bot.model.jobs import Job
from bot.model.scan import Outcome, Scan
from bot.model.verdict import JobRef


def outcome_of(job: Job) -> Outcome:
    if job.outcome is Outcome.UNKNOWN and job.scan:
        return job.scan.outcome
    return job.outcome


def artifact_scans(job: Job) -> Iterator[Scan]:
    return (file.scan for artifact in job.artifacts for file in artifact.files if file.scan)


def all_scans(job: Job) -> list[Scan]:
    return [*([job.scan] if job.scan else []), *artifact_scans(job)]


def reference(job: Job) -> JobRef:
    return JobRef(name=job.name, workflow=job.workflow, url=job.url)
