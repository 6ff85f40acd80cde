"""Saying what could not be read. Pure."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.model.jobs import Job, Pair
from bot.model.scan import Outcome
from bot.model.verdict import Note
from bot.report.quoting import first_few


def head_gaps(pairs: Sequence[Pair]) -> list[Note]:
    return gaps_of((pair.head for pair in pairs if pair.head), " on the head")


def base_gaps(pairs: Sequence[Pair]) -> list[Note]:
    """Packages and binaries are often kept for a day, so a lost artifact counts only beside a report."""
    jobs = [
        pair.base if _has_reports(pair.head) else replace(pair.base, artifacts=())
        for pair in pairs
        if pair.base
    ]
    return gaps_of(jobs, " on the base")


def _has_reports(job: Job | None) -> bool:
    return job is not None and any(artifact.files for artifact in job.artifacts)


def gaps_of(jobs: Iterable[Job], where: str = "") -> list[Note]:
    """One note for each reason, naming the first few jobs or files that it holds for."""
    names: dict[str, dict[str, None]] = {}
    for job in jobs:
        for name, problem in _gaps(job):
            names.setdefault(problem, {})[name] = None
    notes = []
    for problem, affected in names.items():
        slots, named = first_few(list(affected))
        notes.append(Note(text=f"Not read in full{where}: {slots} ({{}}).", quoted=(*named, problem)))
    return notes


def _gaps(job: Job) -> Iterator[tuple[str, str]]:
    # Nobody expects results of a cancelled job.
    if job.problem and job.outcome is not Outcome.CANCELLED:
        yield job.name, job.problem
    if job.scan and job.scan.incomplete:
        yield job.name, job.scan.incomplete
    if job.artifacts_unlisted:
        yield job.workflow, "GitHub would not list its artifacts"
    for artifact in job.artifacts:
        if artifact.problem:
            yield f"artifact {artifact.name}", artifact.problem
        for file in artifact.files:
            if problem := file.problem or (file.scan and file.scan.incomplete):
                yield f"{artifact.name}/{file.name}" if file.name != artifact.name else file.name, problem
