"""Whether a side that lacks a diagnostic got to look for it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from bot.compare import steps, testnames
from bot.compare.changes import Changes
from bot.compare.notices import headline, lacks_place
from bot.compare.outcomes import outcome_of
from bot.compare.pairing import pair_names
from bot.compare.reach import Question, Reach
from bot.compare.sightings import Sighting, Source
from bot.compare.testruns import Edits, Roll
from bot.model.jobs import Artifact, Job, Pair
from bot.model.scan import Diagnostic, Kind, Outcome, Scan, Step

_ENDINGS = {
    Outcome.CANCELLED: "job was cancelled",
    Outcome.TIMED_OUT: "job timed out",
    Outcome.SKIPPED: "job was skipped",
    Outcome.CUT: "log is cut short",
}


class Evidence:
    """One side of a comparison, asked about the diagnostics that only the other side has.

    `changes` is the patch as seen from this side, and `theirs` as seen from the other.
    """

    def __init__(
        self, pairs: Sequence[Pair], changes: Changes, theirs: Changes, shown: Sequence[Sighting]
    ) -> None:
        self._is_head = changes.backwards
        self._side = "the head" if self._is_head else "the base"
        self._changes, self._theirs = changes, theirs
        self._jobs = [job for pair in pairs if (job := self._job(pair))]
        self._shown = shown
        self._edits, self._their_edits = Edits(changes), Edits(theirs)
        self._renames = testnames.module_renames(theirs.renames)
        # Records are keyed by identity, because hashing a scan would read all of it.
        self._reaches: dict[tuple[int, int], Reach] = {}
        self._rolls: dict[int, Roll] = {}
        self._notices: dict[int, set[str]] = {}
        self._scan_for = cache(self._find_scan)
        self._step_for = cache(self._find_step)

    def _job(self, pair: Pair) -> Job | None:
        return pair.head if self._is_head else pair.base

    def doubt(self, sighting: Sighting) -> str | None:
        """Why this side's silence proves nothing, in a few words. None if it checked, and found nothing."""
        diagnostic, source = sighting.printed, sighting.source
        job = self._job(source.pair)
        path = self.path_of(diagnostic)
        if diagnostic.path and path is None and (self._is_head or (job and _has_results(job))):
            return None
        if diagnostic.test and self._clears_test(diagnostic.test, source, job):
            return None
        found = self._scan_for(source)
        if isinstance(found, str):
            return found
        job, scan = found
        if sighting.annotated and headline(diagnostic.message) in self._unplaced(job):
            return f"{self._side} has the same notice, at a place that is not known"
        reach = self._step_for(source, diagnostic.step, diagnostic.tool)
        doubt = reach if isinstance(reach, str) else self._doubt_in_step(sighting, path, job, scan, reach)
        return doubt and f"{self._side}'s {doubt}"

    def path_of(self, diagnostic: Diagnostic) -> str | None:
        """The file that holds the diagnostic's code on this side. None if that code is not here."""
        if not diagnostic.path:
            return None
        path = self._theirs.other_path(diagnostic.path)
        return path or self._changes.file_with(self._theirs.text(diagnostic.path, diagnostic.line))

    def _unplaced(self, job: Job) -> set[str]:
        if id(job) not in self._notices:
            logged = job.scan.diagnostics if job.scan else ()
            restored = {headline(annotation.message) for annotation in job.annotations}
            self._notices[id(job)] = {
                headline(each.message) for each in logged if lacks_place(each)
            } - restored
        return self._notices[id(job)]

    def _find_scan(self, source: Source) -> tuple[Job, Scan] | str:
        """This side's copy of the log or report, or why it has none."""
        job = self._job(source.pair)
        if source.artifact is not None:
            return self._find_report(source, job)
        if job is None:
            return source.pair.why_alone or f"{self._side} has no such job"
        if job.scan is None:
            return self._why_no_results(job)
        return self._whole(job, job.scan)

    def _whole(self, job: Job, scan: Scan) -> tuple[Job, Scan] | str:
        return f"{self._side} was not read in full: {scan.incomplete}" if scan.incomplete else (job, scan)

    def _why_no_results(self, job: Job) -> str:
        if ending := _ENDINGS.get(job.outcome):
            return f"{self._side}'s {ending}"
        return f"on {self._side}, {job.problem or 'its job has no log'}"

    @cached_property
    def _artifacts(self) -> dict[tuple[str, str], tuple[Job, Artifact]]:
        return {
            (job.workflow, artifact.name): (job, artifact) for job in self._jobs for artifact in job.artifacts
        }

    def _find_artifact(self, source: Source, job: Job | None) -> tuple[Job, Artifact] | None:
        names = [artifact.name for artifact in source.job.artifacts]
        if (
            job
            and (at := _partner(source.artifact, names, [each.name for each in job.artifacts])) is not None
        ):
            return job, job.artifacts[at]
        # A job claims an artifact through its log, and one side's log may be gone.
        return self._artifacts.get((source.job.workflow, source.artifact or ""))

    def _find_report(self, source: Source, job: Job | None) -> tuple[Job, Scan] | str:
        found = self._find_artifact(source, job)
        if found is None:
            if job and (job.problem or job.outcome in _ENDINGS):
                return self._why_no_results(job)
            return (source.pair.why_alone if job is None else None) or f"{self._side} has no such artifact"
        holder, artifact = found
        if artifact.problem:
            return f"{self._side}'s artifact could not be read: {artifact.problem}"
        own_files = next(each.files for each in source.job.artifacts if each.name == source.artifact)
        at = _partner(source.file, [file.name for file in own_files], [file.name for file in artifact.files])
        if at is None:
            return f"{self._side}'s artifact has no such file"
        file = artifact.files[at]
        if file.scan is None:
            return f"{self._side}'s report could not be read: {file.problem}"
        return self._whole(holder, file.scan)

    def _find_step(self, source: Source, index: int, tool: str) -> Reach | str:
        found = self._scan_for(source)
        assert not isinstance(found, str)
        job, scan = found
        at = steps.counterpart(source.scan, index, tool, scan)
        if at is None:
            outcome = outcome_of(job) if job.outcome is not Outcome.PASSED else scan.outcome
            missing = (
                "job failed before that step" if outcome is Outcome.FAILED else "job does not run that step"
            )
            return _ENDINGS.get(outcome, missing)
        reach = self._reach(job, scan, at)
        if reach.outcome in _ENDINGS:
            return _ENDINGS[reach.outcome]
        if steps.was_replaced(tool, source.scan.steps[index], reach.step):
            return "job does not run that tool"
        return reach

    def _reach(self, job: Job, scan: Scan, index: int) -> Reach:
        if (id(scan), index) not in self._reaches:
            # A report is written whole, whatever becomes of its job afterwards.
            outcome = Outcome.PASSED if scan.is_report else outcome_of(job)
            step = scan.steps[index] if scan.steps else Step()
            self._reaches[id(scan), index] = Reach(step, self._printed[id(scan), index], outcome)
        return self._reaches[id(scan), index]

    @cached_property
    def _printed(self) -> dict[tuple[int, int], list[Diagnostic]]:
        printed = defaultdict(list)
        for sighting in self._shown:
            printed[id(sighting.source.scan), sighting.printed.step].append(sighting.printed)
        return printed

    def _doubt_in_step(
        self, sighting: Sighting, path: str | None, job: Job, scan: Scan, reach: Reach
    ) -> str | None:
        diagnostic, source = sighting.printed, sighting.source
        if diagnostic.kind is Kind.CI:
            return None
        asker = self._reach(source.job, source.scan, diagnostic.step)
        file_edited = bool(diagnostic.path) and self._theirs.may_differ(diagnostic.path or "")
        narrowed = self._is_head and self._is_narrower(asker, reach)
        if diagnostic.test:
            return self._doubt_of_test(diagnostic, job, scan, reach, narrowed=narrowed)
        if narrowed and not file_edited:
            return "step has another command, which may check less"
        edited = file_edited and (
            self._theirs.is_uncharted(diagnostic.path or "")
            or self._theirs.hunk(diagnostic.path or "", diagnostic.line or 0) is not None
        )
        return reach.doubt(
            Question(
                diagnostic=diagnostic,
                path=path,
                edited=edited,
                file_edited=file_edited and self._is_head,
                asker=asker,
            )
        )

    @cached_property
    def _is_narrower(self):  # type: ignore[no-untyped-def]
        return cache(lambda asker, reach: steps.is_narrower(asker.step, reach.step))

    def _roll(self, job: Job) -> Roll:
        if id(job) not in self._rolls:
            self._rolls[id(job)] = Roll(job)
        return self._rolls[id(job)]

    def _test_words(self, test: str) -> testnames.Words:
        return testnames.renamed(testnames.words(test), self._renames)

    def _clears_test(self, test: str, source: Source, job: Job | None) -> bool:
        """Whether the test is known not to fail here, wherever it was reported."""
        if job and self._roll(job).passed(self._test_words(test)):
            return True
        if self._is_head or source.artifact is None or self._find_artifact(source, job):
            return False
        # Many workflows upload their report only on failure, and no test failed in a green job.
        jobs = [job] if job else [each for each in self._jobs if each.workflow == source.job.workflow]
        green = [
            each.scan is not None and outcome_of(each) is Outcome.PASSED
            for each in jobs
            if not each.artifact_only
        ]
        return bool(green) and all(green) and (job is not None or source.job.artifact_only)

    def _doubt_of_test(
        self, diagnostic: Diagnostic, job: Job, scan: Scan, reach: Reach, *, narrowed: bool
    ) -> str | None:
        test, step = diagnostic.test or "", reach.step
        if self._roll(job).skipped(self._test_words(test)) or self._edits.skips(test):
            return "run skipped that test"
        only_theirs = self._their_edits.defines(test) and not self._edits.defines(test)
        if only_theirs:
            return "code no longer has that test" if self._is_head else None
        whole_run = reach.outcome is Outcome.PASSED or (reach.completed(diagnostic.tool) and not step.stopped)
        if not whole_run and not (reach.failed_tests and not step.stopped):
            return "tests stopped before that one"
        if diagnostic.unit and diagnostic.unit in step.reused:
            return "run took that test's result from a cache"
        # A file that cannot be loaded is reported as a test, and is never listed as one that passed.
        names_passes = (
            (scan.is_report or step.passed_tests)
            and diagnostic.tool in step.tools
            and test != diagnostic.path
        )
        return "run did not include that test" if self._is_head and (names_passes or narrowed) else None


def _has_results(job: Job) -> bool:
    return job.scan is not None or any(file.scan for artifact in job.artifacts for file in artifact.files)


def _partner(name: str | None, own: list[str], others: list[str]) -> int | None:
    if name in others:
        return others.index(name or "")
    return pair_names(own, others)[own.index(name or "")][1]
