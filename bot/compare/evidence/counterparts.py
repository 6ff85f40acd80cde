"""Finding one side's copy of the other side's log, report or step, or the reason why it has none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from bot.compare import steps
from bot.compare.evidence.parts import PartFinder
from bot.compare.evidence.step import StepEvidence
from bot.compare.job_facts import outcome_of
from bot.compare.occurrences import Occurrence, Source
from bot.compare.pairing import pair_names
from bot.compare.tools import declared
from bot.model.jobs import Artifact, Job, Pair, ScannedFile
from bot.model.scan import Diagnostic, Outcome, Scan

ENDINGS = {
    Outcome.CANCELLED: "job was cancelled",
    Outcome.TIMED_OUT: "job timed out",
    Outcome.SKIPPED: "job was skipped",
    Outcome.CUT: "log is cut short",
}


class Missing(NamedTuple):
    why: str
    never_written: bool = False  # A report that the job did not upload, as against one that is lost.
    is_partial: bool = False  # The job ran, and only some of what it printed is known.


class Found(NamedTuple):
    job: Job
    scan: Scan


class Counterparts:
    """Looks things up on one side: the head or the base. `occurrences` are those of both sides."""

    def __init__(self, pairs: Sequence[Pair], occurrences: Sequence[Occurrence], *, is_head: bool) -> None:
        self._is_head, self._pairs = is_head, pairs
        self.side = "the head" if is_head else "the base"
        self.jobs = [job for pair in pairs if (job := self.job(pair))]
        self._occurrences = occurrences
        # Keyed by identity, because hashing a scan or an artifact would read all of it.
        self._evidence: dict[tuple[int, int], StepEvidence] = {}
        self._files: dict[int, dict[str, ScannedFile]] = {}
        self.scan = cache(self._find_scan)
        self.step = cache(self._find_step)
        self.parts = cache(PartFinder)
        self.ran = cache(lambda source: bool((job := self.job(source.pair)) and job.scans))

    def job(self, pair: Pair) -> Job | None:
        return pair.head if self._is_head else pair.base

    def jobs_with_twins(self) -> Iterator[tuple[Job | None, Job | None]]:
        """Each of this side's jobs, with the other side's."""
        return ((pair.head, pair.base) if self._is_head else (pair.base, pair.head) for pair in self._pairs)

    def writers(self, report: StepEvidence, tool: str) -> list[StepEvidence]:
        """The steps that may have written a report. One that no job claims may be from any job."""
        holder = report.job
        jobs = self._in_workflow(holder.workflow) if holder.artifact_only else [holder]
        return [step for job in jobs for step in self.steps_of(job, tool)]

    def steps_of(self, job: Job, tool: str) -> list[StepEvidence]:
        """Those of a job's steps that run the tool, or else any tool that does such work."""
        scan, cause = job.scan, declared(tool).cause
        steps = (
            [self.evidence(job, scan, at) for at in range(len(scan.steps))]
            if scan and not scan.is_report
            else []
        )
        alike = [each for each in steps if any(declared(name).cause is cause for name in each.step.tools)]
        return [each for each in steps if tool in each.step.tools] or alike

    def _its(self, words: str) -> Missing:
        return Missing(f"{self.side}'s {words}")

    def _find_scan(self, source: Source) -> Found | Missing:
        job = self.job(source.pair)
        if source.artifact:
            return self._find_report(source, source.artifact, job)
        if job is None:
            return Missing(source.pair.why_alone or f"{self.side} has no such job")
        return self._whole(job, job.scan) if job.scan else self._no_results(job)

    def _whole(self, job: Job, scan: Scan) -> Found | Missing:
        if scan.incomplete:
            return Missing(f"{self.side} was not read in full: {scan.incomplete}", is_partial=True)
        return Found(job, scan)

    def _no_results(self, job: Job) -> Missing:
        if job.outcome in ENDINGS:
            return self._its(ENDINGS[job.outcome])
        return Missing(f"on {self.side}, {job.problem or 'its job has no log'}")

    def _find_report(self, source: Source, theirs: Artifact, job: Job | None) -> Found | Missing:
        holder, artifact = self._find_artifact(source, theirs, job)
        if holder is None or artifact is None:
            if job and (job.problem or job.outcome in ENDINGS):
                return self._no_results(job)
            if any(map(_may_lack_artifacts, self.possible_uploaders(source))):
                return self._its("artifacts could not all be listed")
            why = source.pair.why_alone if job is None else None
            return Missing(why or f"{self.side} has no such artifact", never_written=True)
        if artifact.problem:
            return self._its(f"artifact could not be read: {artifact.problem}")
        if id(theirs) not in self._files:
            self._files[id(theirs)] = _paired_files(theirs, artifact)
        file = self._files[id(theirs)].get(source.file or "")
        if file is None and (
            problem := next((each.problem for each in artifact.files if each.problem), None)
        ):
            return self._its(f"artifact was not read in full: {problem}")
        if file is None:
            return Missing(f"{self.side}'s artifact has no such report", never_written=True)
        if file.scan is None:
            return self._its(f"report could not be read: {file.problem}")
        return self._whole(holder, file.scan)

    def possible_uploaders(self, source: Source) -> list[Job]:
        """This side's jobs that could upload that report. One that no job claims may be from any."""
        if source.job.artifact_only:
            return self._in_workflow(source.job.workflow)
        return [job] if (job := self.job(source.pair)) else []

    def _in_workflow(self, workflow: str) -> list[Job]:
        return [job for job in self.jobs if job.workflow == workflow]

    def _find_artifact(
        self, source: Source, theirs: Artifact, job: Job | None
    ) -> tuple[Job | None, Artifact | None]:
        names, own = [each.name for each in source.job.artifacts], job.artifacts if job else ()
        at = pair_names(names, [each.name for each in own])[names.index(theirs.name)][1]
        if at is not None:
            return job, own[at]
        # A job claims an artifact through its log, and one side's log may be gone.
        return self._artifacts.get((source.job.workflow, theirs.name), (None, None))

    @cached_property
    def _artifacts(self) -> dict[tuple[str, str], tuple[Job, Artifact]]:
        return {(job.workflow, each.name): (job, each) for job in self.jobs for each in job.artifacts}

    def _find_step(self, source: Source, index: int, tool: str) -> StepEvidence | Missing:
        """The step that does that step's work with that tool, if the job got to it."""
        found = self.scan(source)
        if isinstance(found, Missing):
            return found
        job, scan = found
        at = steps.counterpart(source.scan, index, tool, scan)
        if at is None:
            outcome = scan.outcome if job.outcome is Outcome.PASSED else outcome_of(job)
            lack = (
                "job failed before that step" if outcome is Outcome.FAILED else "job does not run that step"
            )
            return self._its(ENDINGS.get(outcome, lack))
        return self.evidence(job, scan, at)

    def evidence(self, job: Job, scan: Scan, index: int) -> StepEvidence:
        """A step of either side."""
        key = id(scan), index
        if key not in self._evidence:
            self._evidence[key] = StepEvidence(job, scan, index, self._printed[key])
        return self._evidence[key]

    @cached_property
    def _printed(self) -> dict[tuple[int, int], list[Diagnostic]]:
        printed = defaultdict(list)
        for occurrence in self._occurrences:
            for source in occurrence.sources:
                printed[id(source.scan), occurrence.printed.step].append(occurrence.printed)
        return printed


def _may_lack_artifacts(job: Job) -> bool:
    """A deleted artifact leaves the run's list, and only the log still tells of it."""
    return job.artifacts_unlisted or bool(job.scan and len(job.scan.artifact_ids) > len(job.artifacts))


def _paired_files(theirs: Artifact, own: Artifact) -> dict[str, ScannedFile]:
    pairs = pair_names([file.name for file in theirs.files], [file.name for file in own.files])
    return {theirs.files[t].name: own.files[o] for t, o in pairs if t is not None and o is not None}
