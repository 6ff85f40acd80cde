"""Every diagnostic of one side, with the job and the file that showed it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from bot.compare.notices import with_places
from bot.compare.outcomes import reference
from bot.model.jobs import Artifact, Job, Pair
from bot.model.scan import Diagnostic, Scan
from bot.model.verdict import JobRef


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Source:
    """A job's log, or one file in its artifacts."""

    job: Job
    ref: JobRef
    scan: Scan
    pair: Pair
    comparison: int = 0
    artifact: Artifact | None = None
    file: str | None = None


@dataclass(slots=True, eq=False)
class Occurrence:
    source: Source
    printed: Diagnostic  # Placed in the commit that its job built.
    shown: Diagnostic  # Placed in the commit that readers see.
    annotated: bool = False
    # Tells apart the lines of a test merge that the head commit lacks, and that are shown at one place.
    drift: int = 0


def occurrences_of(job: Job, pair: Pair, comparison: int = 0) -> Iterator[Occurrence]:
    ref = reference(job)
    if job.scan:
        log = Source(job=job, ref=ref, scan=job.scan, pair=pair, comparison=comparison)
        for diagnostic, annotated in with_places(job.scan.diagnostics, job.annotations):
            yield Occurrence(log, diagnostic, diagnostic, annotated)
    for artifact in job.artifacts:
        for file in artifact.files:
            if file.scan:
                source = Source(
                    job=job,
                    ref=ref,
                    scan=file.scan,
                    pair=pair,
                    comparison=comparison,
                    artifact=artifact,
                    file=file.name,
                )
                yield from (
                    Occurrence(source, diagnostic, diagnostic) for diagnostic in file.scan.diagnostics
                )


def printed_paths(occurrences: Iterable[Occurrence]) -> set[str]:
    return {occurrence.printed.path for occurrence in occurrences if occurrence.printed.path}


def respell(occurrences: Iterable[Occurrence], paths: Mapping[str, str]) -> None:
    changed = {printed: path for printed, path in paths.items() if printed != path}
    for occurrence in occurrences if changed else ():
        if path := changed.get(occurrence.printed.path or ""):
            occurrence.printed = occurrence.shown = replace(occurrence.printed, path=path)
