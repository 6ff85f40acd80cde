"""Whether a side on which a test did not fail got to run it."""

from bot.compare import testnames, tools
from bot.compare.evidence.counterparts import Counterparts, Missing
from bot.compare.evidence.scope import CommandScope
from bot.compare.evidence.step import StepEvidence
from bot.compare.occurrences import Occurrence, Source
from bot.compare.outcomes import outcome_of
from bot.compare.testruns import Edits, Roll, file_of
from bot.diff.changes import Changes
from bot.diff.file_tree import basename
from bot.model.scan import Diagnostic, Outcome
from bot.parsers.launchers import TASK_RUNNERS
from bot.parsers.tool import Works


def _has_namesake(occurrence: Occurrence) -> bool:
    """Whether its step also passed a test of that id, as one of Cargo's other test programs may hold."""
    diagnostic, steps = occurrence.printed, occurrence.source.scan.steps
    return any(diagnostic.test in step.passed_tests for step in steps[diagnostic.step : diagnostic.step + 1])


def _looks_like_tests(path: str) -> bool:
    return "__tests__/" in path or any(word in basename(path) for word in ("test", "spec"))


def _ran_all(reach: StepEvidence, test: Diagnostic, asker: StepEvidence) -> bool:
    """Whether the run got through all the tests that go with this one."""
    step, finished = reach.step, test.tool in reach.step.finished
    in_a_failed_file = bool(test.path) and test.path in reach.failed_files
    if reach.failed_files and step.stopped and not finished:
        return False
    if reach.unloaded:
        isolates_files = tools.declared(test.tool).works is Works.BY_FILE
        is_apart = isolates_files and file_of(test) not in (None, *reach.unloaded)
        return finished and (is_apart or in_a_failed_file)
    if reach.outcome is Outcome.PASSED:
        # Bare output that lacks the runner's total was cut short.
        needs_total = reach.is_bare and tools.always_speaks(test.tool) and test.tool in asker.step.finished
        return finished or not needs_total
    if not step.stopped:
        return bool(reach.failed_files) or reach.completed(test.tool)
    # A task runner stops because the tests that it ran have failed.
    if any(runner.name in step.tools for runner in TASK_RUNNERS) and reach.closed(test.tool):
        return True
    return finished and (in_a_failed_file or test.unit in reach.built)


class Runs:
    """One side's runs of its tests. `changes` is the patch as seen from it, and `theirs` from the other."""

    def __init__(self, find: Counterparts, changes: Changes, theirs: Changes) -> None:
        self._find, self._theirs = find, theirs
        self._is_head = changes.backwards
        self._edits, self._their_edits = Edits(changes), Edits(theirs)
        self._renames = testnames.module_renames(theirs.renames)
        self._rolls: dict[int, Roll] = {}

    def _roll(self, source: Source) -> Roll:
        job = self._find.job(source.pair)
        if id(job) not in self._rolls:
            self._rolls[id(job)] = Roll(job.scans if job else (), self._renames)
        return self._rolls[id(job)]

    def clears(self, occurrence: Occurrence) -> bool:
        """Whether the test is known not to fail here, whatever became of the step that runs it."""
        test, source = occurrence.printed.test or "", occurrence.source
        if _has_namesake(occurrence):
            return False
        if self._roll(source).passed(test):
            return True
        if self._is_head:
            return False
        if self._lacks_test(test) and self._find.ran(source):
            return True
        found = self._find.scan(source)
        # Many workflows upload their report only on failure, and no test failed in a green job.
        return isinstance(found, Missing) and found.never_written and self._was_green(source)

    def _lacks_test(self, test: str) -> bool:
        return self._their_edits.defines(test) and not self._edits.defines(test)

    def _was_green(self, source: Source) -> bool:
        """An artifact that no job claims may be from any job of its workflow."""
        if source.job.artifact_only:
            jobs = [
                job
                for job in self._find.jobs
                if job.workflow == source.job.workflow and not job.artifact_only
            ]
        else:
            jobs = [job] if (job := self._find.job(source.pair)) else []
        return bool(jobs) and all(job.scan and outcome_of(job) is Outcome.PASSED for job in jobs)

    def doubt(
        self, occurrence: Occurrence, asker: StepEvidence, reach: StepEvidence, scope: CommandScope
    ) -> str | None:
        """Words to follow "the head's"."""
        diagnostic, roll = occurrence.printed, self._roll(occurrence.source)
        test, step = diagnostic.test or "", reach.step
        if roll.skipped(test) or self._edits.skips(test, diagnostic.path):
            return "run skipped that test"
        if edited_out := self._edited_out(diagnostic):
            return edited_out
        file = file_of(diagnostic)
        own_file = file and self._theirs.other_path(file)
        if file and own_file and scope.leaves_out(file, own_file):
            return "command does not name that file"
        if file and own_file and _looks_like_tests(file) and not _looks_like_tests(own_file):
            return "name for that file is not one that runners collect"
        line = self._theirs.follow(diagnostic.path or "", diagnostic.line)[0] if diagnostic.line else None
        if not _ran_all(reach, diagnostic, asker) and not reach.progress.passed(diagnostic, line):
            return "tests stopped before that one"
        if own_file and reach.progress.omits(diagnostic.tool, own_file):
            return "run did not include that file"
        names_none = not (step.skipped_tests or self._edits.skips_any)
        if names_none and reach.progress.skips_more_than(asker.progress):
            return "run skipped more tests, and did not name them"
        if diagnostic.unit in step.reused:
            return "run took that test's result from a cache"
        if diagnostic.unit and (step.built or step.reused) and diagnostic.unit not in step.built:
            return "build did not run that task"
        names_passes = reach.is_report or (bool(step.passed_tests) and diagnostic.tool in step.tools)
        unlisted = names_passes and not tools.is_unloaded_file(diagnostic)
        # On the base, a test that a whole run did not include is one that did not exist.
        if self._is_head and (unlisted or scope.is_narrower(file)) and not roll.passed(test):
            return "run did not include that test"
        return None

    def _edited_out(self, test: Diagnostic) -> str | None:
        if self._lacks_test(test.test or ""):
            return "code no longer has that test" if self._is_head else "code does not have that test"
        if self._is_head and self._their_edits.case_words(test) - self._edits.case_words(test):
            return "code may no longer have that case"
        if self._edits.selections - self._their_edits.selections:
            return "settings may leave that test out"
        return None
