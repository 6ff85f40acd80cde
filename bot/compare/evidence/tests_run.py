"""Whether a side on which a test did not fail got to run it."""

from functools import cache, cached_property, partial

from bot.compare import testnames, tools
from bot.compare.evidence.changed_only import Selection
from bot.compare.evidence.command_scope import scope_of
from bot.compare.evidence.counterparts import Counterparts, Missing
from bot.compare.evidence.coverage import Coverage
from bot.compare.evidence.proofs import Answer, Checked, Proof, Unchecked
from bot.compare.evidence.question import Question
from bot.compare.evidence.shards import find_shards
from bot.compare.evidence.step import StepEvidence
from bot.compare.job_facts import outcome_of
from bot.compare.occurrences import Occurrence, Source
from bot.compare.steps import part_of
from bot.compare.testruns import Edits, Roll, file_of
from bot.diff.changes import Changes
from bot.diff.path_resolution import basename
from bot.model.scan import Diagnostic, Outcome
from bot.parsers.launchers import TASK_RUNNERS
from bot.parsers.tool import Works
from bot.parsers.tool_traits import HOLDS_CASES, INLINE_TEST_SUFFIXES


def _may_have_namesake(occurrence: Occurrence) -> bool:
    """Whether another package, test program or step may run a test of that id."""
    diagnostic, steps = occurrence.printed, occurrence.source.scan.steps
    part = part_of(steps[diagnostic.step], diagnostic) if diagnostic.step < len(steps) else None
    return bool(part and part.package) or any(diagnostic.test in step.passed_tests for step in steps)


def _may_define_tests(path: str) -> bool:
    """Some languages keep their tests beside the code."""
    return "test" in path.lower() or "spec" in path.lower() or path.endswith(INLINE_TEST_SUFFIXES)


def _looks_like_tests(path: str) -> bool:
    return "__tests__/" in path or any(word in basename(path) for word in ("test", "spec"))


def _ran_its_package(silent: StepEvidence, test: Diagnostic) -> bool:
    return file_of(test) is None and silent.progress.ran_package_of(test)


def _ran_all(silent: StepEvidence, test: Diagnostic, asker: StepEvidence) -> bool:
    """Whether the run got through all the tests that go with this one."""
    step, finished = silent.step, test.tool in silent.step.finished
    in_a_failed_file = bool(test.path) and test.path in silent.failed_files
    if silent.failed_files and step.stopped and not finished:
        return False
    if silent.unloaded:
        isolates_files = tools.declared(test.tool).works is Works.BY_FILE
        is_apart = isolates_files and file_of(test) not in (None, *silent.unloaded)
        return finished and (is_apart or in_a_failed_file)
    if finished and _ran_its_package(silent, test):
        return True
    if silent.outcome is Outcome.PASSED:
        # Bare output that lacks the runner's total was cut short.
        needs_total = silent.is_bare and tools.always_speaks(test.tool) and test.tool in asker.step.finished
        return finished or not needs_total
    if not step.stopped:
        return bool(silent.failed_files) or silent.completed(test.tool)
    # A task runner stops because the tests that it ran have failed.
    if any(runner.name in step.tools for runner in TASK_RUNNERS) and silent.closed(test.tool):
        return True
    return finished and (in_a_failed_file or test.unit in silent.built)


class TestEvidence:
    """One side's runs of its tests. `changes` is the patch as seen from it, and `theirs` from the other.

    Each reason is a clause whose subject belongs to that side.
    """

    def __init__(self, find: Counterparts, coverage: Coverage, changes: Changes, theirs: Changes) -> None:
        self._find, self._coverage, self._theirs = find, coverage, theirs
        self._is_head = changes.backwards
        self._edits, self._their_edits = Edits(changes), Edits(theirs)
        self._renames = testnames.module_renames(theirs.renames)
        self._rolls: dict[int, Roll] = {}
        self._roll_of = cache(lambda step: Roll([step.step], self._renames))
        self._scope = cache(
            lambda asker, silent, tool: scope_of(asker.command(tool), silent.command(tool), tool)
        )
        self._shards = cache(partial(find_shards, find))

    def _roll(self, source: Source) -> Roll:
        job = self._find.job(source.pair)
        if id(job) not in self._rolls:
            steps = (step for scan in (job.scans if job else ()) for step in scan.steps)
            self._rolls[id(job)] = Roll(steps, self._renames)
        return self._rolls[id(job)]

    def clears(self, occurrence: Occurrence) -> Proof | None:
        """The proof that the test does not fail here, whatever became of the step that runs it."""
        test, source = occurrence.printed.test or "", occurrence.source
        if _may_have_namesake(occurrence):
            file = file_of(occurrence.printed) or occurrence.printed.path or ""
            is_added = self._their_edits.defines(test, file) and self._lacks_test(test)
            return Proof.PATCH if is_added and not self._is_head and self._find.ran(source) else None
        if self._roll(source).passed(test):
            return Proof.NAME
        if self._is_head:
            return None
        if self._lacks_test(test) and self._find.ran(source):
            return Proof.PATCH
        found = self._find.scan(source)
        # Many workflows upload their report only on failure, and no test failed in a green job.
        is_unwritten = isinstance(found, Missing) and found.never_written
        return Proof.WHOLE if is_unwritten and self._was_green(source, occurrence.printed.tool) else None

    def _lacks_test(self, test: str) -> bool:
        return self._their_edits.defines(test) and not self._edits.defines(test)

    def _was_green(self, source: Source, tool: str) -> bool:
        """Whether each job that could have uploaded the report passed, having run all its tests."""
        jobs = [job for job in self._find.possible_uploaders(source) if not job.artifact_only]
        if not jobs or not all(job.scan and outcome_of(job) is Outcome.PASSED for job in jobs):
            return False
        steps = (step for job in jobs for step in self._find.steps_of(job, tool))
        return all(step.command(tool).selection <= Selection.OTHER_SHARDS for step in steps)

    def answer(self, occurrence: Occurrence, question: Question) -> Answer:
        diagnostic, silent, tool = question.diagnostic, question.silent, question.tool
        test = diagnostic.test or ""
        roll = self._roll_of(silent) if silent.part else self._roll(occurrence.source)
        if self._roll_of(silent).passed(test) and not self._roll_of(question.asker).passed(test):
            return Checked(Proof.NAME)
        if roll.skipped(test) or self._edits.skips(test, diagnostic.path):
            return Unchecked("run skipped that test", left_out=True)
        if edited_out := self._edited_out(diagnostic):
            return Unchecked(edited_out, left_out=True)
        if self._coverage.selection(silent, tool) is Selection.OTHER_SHARDS and not silent.is_report:
            return self._in_shards(question)
        return self._veto(question, roll) or self._proof(question)

    def _file(self, diagnostic: Diagnostic) -> str | None:
        """The file that holds the test, as this side names it."""
        file = file_of(diagnostic)
        return file and self._theirs.other_path(file)

    def _passed_before_the_stop(self, question: Question) -> bool:
        diagnostic = question.diagnostic
        line = self._theirs.follow(diagnostic.path or "", diagnostic.line)[0] if diagnostic.line else None
        return question.silent.progress.passed(diagnostic, line)

    def _veto(self, question: Question, roll: Roll) -> Unchecked | None:
        diagnostic, asker, silent, tool = question.diagnostic, question.asker, question.silent, question.tool
        step, scope = silent.step, self._scope(asker, silent, tool)
        file, own_file = file_of(diagnostic), self._file(diagnostic)
        if file and own_file and scope.leaves_out(file, own_file):
            return Unchecked("command does not name that file", left_out=True)
        if file is None and scope.loses_a_package and not _ran_its_package(silent, diagnostic):
            return Unchecked("command does not name that package", left_out=True)
        if file and own_file and _looks_like_tests(file) and not _looks_like_tests(own_file):
            return Unchecked("name for that file is not one that runners collect")
        has_stopped = not _ran_all(silent, diagnostic, asker) or self._stopped_short(question)
        if has_stopped and not self._passed_before_the_stop(question):
            return Unchecked("tests stopped before that one")
        if own_file and silent.progress.omits(tool, own_file):
            return Unchecked("run did not include that file", left_out=True)
        in_a_helper = self._edits.skips_in_a_helper(diagnostic.path) and not step.skipped_tests
        names_none = not (step.skipped_tests or self._edits.skips_any) or in_a_helper
        if names_none and silent.progress.skips_more_than(asker.progress) and not self._was_spared(question):
            return Unchecked("run skipped more tests, and did not name them", left_out=True)
        if in_a_helper and not (step.totals or step.passed_tests):
            return Unchecked("code may skip that test", left_out=True)
        if diagnostic.unit in step.reused:
            return Unchecked("run took that test's result from a cache")
        if diagnostic.unit and (step.built or step.reused) and diagnostic.unit not in step.built:
            return Unchecked("build did not run that task", left_out=True)
        names_passes = silent.is_report or (bool(step.passed_tests) and tool in step.tools)
        unlisted = names_passes and not tools.is_unloaded_file(diagnostic)
        # On the base, a test that a whole run did not include is one that did not exist.
        is_narrower = (unlisted or scope.is_narrower(file)) if self._is_head else scope.mutes_rules
        if is_narrower and not roll.passed(diagnostic.test or ""):
            return Unchecked("run did not include that test")
        return None

    def _was_spared(self, question: Question) -> bool:
        """Whether the tests that were skipped are in other files."""
        is_unsure = question.silent.progress.deselects or tools.declared(question.tool).suite.hides_skips
        return not is_unsure and self._passed_before_the_stop(question)

    def _shortfall(self, question: Question) -> int:
        """How many fewer tests ran than on the other side, beyond those that the patch adds and removes."""
        own, theirs = (each.progress.tests_run(question.tool) for each in (question.silent, question.asker))
        if own is None or theirs is None:
            return 0
        return theirs - own + self._edits.tests_defined - self._their_edits.tests_defined

    def _stopped_short(self, question: Question) -> bool:
        """Whether a run with failures has too few tests, as when a hidden setting stops it at the first."""
        silent, asker = question.silent, question.asker
        if silent.is_report and silent.failed_tests:
            added = self._their_edits.tests_defined - self._edits.tests_defined
            return silent.tests_listed + added < asker.tests_listed and not self._may_have_fewer
        return bool(silent.failed_files) and self._shortfall(question) > 0

    def _proof(self, question: Question) -> Answer:
        silent, tool = question.silent, question.tool
        selection = self._coverage.selection(silent, tool)
        if selection is not Selection.LINES and self._names_its_file(question):
            return Checked(Proof.NAME)
        # A filter on tests' names leaves a package's line as it was.
        is_unfiltered = silent.command(tool).filters <= question.asker.command(tool).filters
        if (
            selection is not Selection.LINES
            and is_unfiltered
            and _ran_its_package(silent, question.diagnostic)
        ):
            return Checked(Proof.NAME)
        if self._edits.focuses:
            return Unchecked("code asks for some tests alone", left_out=True)
        if self._shortfall(question) > 0 and not self._may_have_fewer and selection is Selection.NOTHING:
            return Unchecked("run had fewer tests, and did not name them", left_out=True)
        return self._coverage.answer(question._replace(path=self._file(question.diagnostic) or question.path))

    @cached_property
    def _may_have_fewer(self) -> bool:
        """Whether the patch may explain a lower count. One line may list any number of a test's cases."""
        theirs = self._theirs
        if theirs.is_uncharted(""):
            return not self._is_head
        files = [path for path in theirs.paths if _may_define_tests(path)]
        lines = (code for path in files for block in theirs.blocks(path) for code in block)
        is_unknown = any(map(theirs.is_uncharted, files))
        return is_unknown or self._their_edits.tests_defined > 0 or any(map(HOLDS_CASES.search, lines))

    def _names_its_file(self, question: Question) -> bool:
        diagnostic, silent = question.diagnostic, question.silent
        if silent.progress.deselects and silent.command(question.tool).selection is not Selection.NOTHING:
            return False
        file = self._file(diagnostic)
        return (
            diagnostic.unit in silent.built
            or silent.progress.ran(question.tool, file)
            or (file is not None and file in silent.failed_files)
        )

    def _in_shards(self, question: Question) -> Answer:
        """A test ran in some shard if one names it or its file, or if every shard ran to its end."""
        diagnostic, tool = question.diagnostic, question.tool
        shards = self._shards(question.silent, tool)
        finished = [
            each for each in shards.steps if not each.was_interrupted and _ran_all(each, diagnostic, each)
        ]
        if any(self._roll_of(each).skipped(diagnostic.test or "") for each in shards.steps):
            return Unchecked("run skipped that test", left_out=True)
        if any(self._roll_of(each).passed(diagnostic.test or "") for each in shards.steps):
            return Checked(Proof.NAME)
        if any(self._names_its_file(question._replace(silent=each)) for each in finished):
            return Checked(Proof.NAME)
        are_whole = shards.are_all_there and len(finished) == len(shards.steps)
        if are_whole and self._is_head and all(each.step.passed_tests for each in finished):
            return Unchecked("run did not include that test")
        return self._coverage.answer(question, shards_are_whole=are_whole)

    def _edited_out(self, test: Diagnostic) -> str | None:
        if self._is_head and self._lacks_test(test.test or ""):
            return "code no longer has that test"
        if self._is_head and self._their_edits.case_words(test) - self._edits.case_words(test):
            return "code may no longer have that case"
        if self._edits.selections - self._their_edits.selections:
            return "settings may leave that test out"
        return None
