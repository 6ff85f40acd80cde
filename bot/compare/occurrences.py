"""Every diagnostic of one side, with the job and the file that showed it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from bot.compare.annotation_places import with_places
from bot.compare.job_facts import reference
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
    """A diagnostic as one source printed it, and as any others did to the letter."""

    source: Source
    printed: Diagnostic  # Placed in the commit that its job built.
    shown: Diagnostic  # Placed in the commit that readers see.
    annotated: bool = False
    # Tells apart the lines of a test merge that the head commit lacks, and that are shown at one place.
    drift: int = 0
    # The later sources. The legs of a matrix repeat each other, and a record for each would take gigabytes.
    echoes: list[Source] | None = None

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source, *(self.echoes or ()))

    def apart(self) -> Iterator["Occurrence"]:
        """One for each source, for questions whose answer depends on the job."""
        return (
            Occurrence(each, self.printed, self.shown, self.annotated, self.drift) for each in self.sources
        )


def occurrences_of(jobs: Iterable[tuple[Job | None, Pair]], comparison: int = 0) -> list[Occurrence]:
    """Scans that hold the very same object share its occurrence. Reports and logs are kept apart."""
    occurrences = []
    of_logs: dict[int, Occurrence] = {}
    of_reports: dict[int, Occurrence] = {}
    for source in (source for job, pair in jobs if job for source in _sources_of(job, pair, comparison)):
        known = of_reports if source.scan.is_report else of_logs
        annotations = () if source.artifact else source.job.annotations
        for diagnostic, annotated in with_places(source.scan.diagnostics, annotations):
            first = known.get(id(diagnostic))
            if first is None:
                known[id(diagnostic)] = first = Occurrence(source, diagnostic, diagnostic, annotated)
                occurrences.append(first)
            elif first.echoes is None:
                first.echoes = [source]
            else:
                first.echoes.append(source)
    return occurrences


def _sources_of(job: Job, pair: Pair, comparison: int) -> Iterator[Source]:
    source = partial(Source, job=job, ref=reference(job), pair=pair, comparison=comparison)
    if job.scan:
        yield source(scan=job.scan)
    for artifact in job.artifacts:
        for file in artifact.files:
            if file.scan:
                yield source(scan=file.scan, artifact=artifact, file=file.name)


def printed_paths(occurrences: Iterable[Occurrence]) -> set[str]:
    return {occurrence.printed.path for occurrence in occurrences if occurrence.printed.path}


def respell(occurrences: Iterable[Occurrence], paths: Mapping[str, str]) -> None:
    changed = {printed: path for printed, path in paths.items() if printed != path}
    for occurrence in occurrences if changed else ():
        if path := changed.get(occurrence.printed.path or ""):
            occurrence.printed = occurrence.shown = replace(occurrence.printed, path=path)
