"""Small questions about a job."""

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


def reference(job: Job) -> JobRef:
    return JobRef(name=job.name, workflow=job.workflow, url=job.url)
