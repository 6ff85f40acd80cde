"""Whether a side that lacks a diagnostic got to look for it."""

from collections.abc import Sequence
from functools import cache

from bot.compare import testnames
from bot.compare.changes import Changes
from bot.compare.evidence.counterparts import Counterparts, Missing
from bot.compare.evidence.reach import Edit, Question, Reach
from bot.compare.evidence.scope import Scope, Settings
from bot.compare.notices import headline, unplaced_headlines
from bot.compare.outcomes import outcome_of
from bot.compare.sightings import Sighting, Source
from bot.compare.testruns import Edits, Roll, file_of
from bot.compare.tools import is_unloaded_file
from bot.model.jobs import Pair
from bot.model.scan import Diagnostic, Kind, Outcome


def _has_namesake(sighting: Sighting) -> bool:
    """Whether its step also passed a test of that id, as one of Cargo's other test programs may hold."""
    diagnostic, steps = sighting.printed, sighting.source.scan.steps
    return any(diagnostic.test in step.passed_tests for step in steps[diagnostic.step : diagnostic.step + 1])


class Evidence:
    """One side of a comparison, asked about the diagnostics that only the other side has.

    `changes` is the patch as seen from this side, and `theirs` as seen from the other.
    """

    def __init__(
        self, pairs: Sequence[Pair], sightings: Sequence[Sighting], changes: Changes, theirs: Changes
    ) -> None:
        self._is_head = changes.backwards
        self._find = Counterparts(pairs, sightings, is_head=self._is_head)
        self._changes, self._theirs = changes, theirs
        self._edits, self._their_edits = Edits(changes), Edits(theirs)
        self._renames = testnames.module_renames(theirs.renames)
        self._rolls: dict[int, Roll] = {}
        self._scope = cache(lambda asker, reach, tool: Scope(asker.step, reach.step, tool))
        self._settings = Settings(theirs, changes)
        self._ran = cache(lambda source: bool((job := self._find.job(source.pair)) and job.scans))
        self._notices = cache(lambda source: unplaced_headlines(self._find.job(source.pair)))

    def doubt(self, sighting: Sighting) -> str | None:
        """Why this side's silence proves nothing, in a few words. None if it checked, and found nothing."""
        diagnostic, source = sighting.printed, sighting.source
        path = self._path_of(diagnostic)
        if diagnostic.path and path is None and (self._is_head or self._ran(source)):
            return None
        if diagnostic.test and not _has_namesake(sighting) and self._clears_test(diagnostic.test, source):
            return None
        reach = self._find.step(source, diagnostic.step, diagnostic.tool)
        if isinstance(reach, Missing):
            # Another tool vouches only for code that is not there at all.
            if (
                not reach.rival
                or diagnostic.test
                or self._edit_of(diagnostic.path, diagnostic.line) < Edit.ABSENT
            ):
                return reach.why
            reach = reach.rival
        if sighting.annotated and headline(diagnostic.message) in self._notices(source):
            return f"{self._find.side} has the same notice, at a place that is not known"
        if diagnostic.kind is Kind.CI:
            return None
        asker = self._find.reach(source.job, source.scan, diagnostic.step)
        if diagnostic.test:
            doubt = self._doubt_of_test(diagnostic, source, asker, reach)
        else:
            doubt = self._doubt_of_code(diagnostic, path, asker, reach)
        return doubt and f"{self._find.side}'s {doubt}"

    def _path_of(self, diagnostic: Diagnostic) -> str | None:
        """The file that holds the diagnostic's code on this side. None if that code is not here."""
        if not diagnostic.path:
            return None
        path = self._theirs.other_path(diagnostic.path)
        return path or self._changes.file_with(self._theirs.text(diagnostic.path, diagnostic.line))

    def _edit_of(self, path: str | None, line: int | None) -> Edit:
        theirs = self._theirs
        if not path or not theirs.may_differ(path):
            return Edit.NONE
        if theirs.is_uncharted(path):
            return Edit.NEARBY
        if theirs.has_no_heir(path, line) and not self._changes.file_with(theirs.text(path, line)):
            return Edit.ABSENT
        return Edit.FILE if theirs.hunk(path, line or 0) is None else Edit.NEARBY

    def _doubt_of_code(
        self, diagnostic: Diagnostic, path: str | None, asker: Reach, reach: Reach
    ) -> str | None:
        edit = self._edit_of(diagnostic.path, diagnostic.line)
        scope = self._scope(asker, reach, diagnostic.tool)
        if diagnostic.path and path and scope.leaves_out(diagnostic.path, path):
            return "command does not name that file"
        if self._is_head and not self._was_edited(diagnostic) and not reach.applies_rule(diagnostic, path):
            if scope.mutes_rules or (scope.is_narrower and edit is Edit.NONE):
                return "step has another command, which may check less"
            if self._settings.may_silence(diagnostic, path):
                return "settings may have switched that check off"
        return reach.doubt(Question(diagnostic, path, edit, asker, self._is_head))

    def _was_edited(self, diagnostic: Diagnostic) -> bool:
        """Whether its line was changed, and not just moved."""
        path, line = diagnostic.path, diagnostic.line
        return self._theirs.touches(path, line) and not self._changes.file_with(self._theirs.text(path, line))

    def _roll(self, source: Source) -> Roll:
        job = self._find.job(source.pair)
        if id(job) not in self._rolls:
            self._rolls[id(job)] = Roll(job.scans if job else (), self._renames)
        return self._rolls[id(job)]

    def _clears_test(self, test: str, source: Source) -> bool:
        """Whether the test is known not to fail here, whatever became of the step that runs it."""
        if self._roll(source).passed(test):
            return True
        if self._is_head:
            return False
        if self._lacks_test(test) and self._ran(source):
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

    def _doubt_of_test(
        self, diagnostic: Diagnostic, source: Source, asker: Reach, reach: Reach
    ) -> str | None:
        test, step = diagnostic.test or "", reach.step
        if self._roll(source).skipped(test) or self._edits.skips(test, diagnostic.path):
            return "run skipped that test"
        if self._lacks_test(test):
            return "code no longer has that test"
        path = self._path_of(diagnostic)
        if self._is_head and self._their_edits.case_words(test, diagnostic.path) - self._edits.case_words(
            test, path
        ):
            return "code may no longer have that case"
        if self._edits.selections - self._their_edits.selections:
            return "settings may leave that test out"
        scope, file = self._scope(asker, reach, diagnostic.tool), file_of(diagnostic) or ""
        own_file = self._theirs.other_path(file) or file
        if file and scope.leaves_out(file, own_file):
            return "command does not name that file"
        line = self._theirs.follow(diagnostic.path or "", diagnostic.line)[0] if diagnostic.line else None
        if not reach.ran_all_tests(diagnostic) and not reach.progress.passed(diagnostic, line):
            return "tests stopped before that one"
        if file.endswith(".py") and not self._theirs.lists(file) and reach.progress.omits(file):
            return "run did not include that file"
        if diagnostic.unit in step.reused:
            return "run took that test's result from a cache"
        if diagnostic.unit and (step.built or step.reused) and diagnostic.unit not in step.built:
            return "build did not run that task"
        unlisted = reach.names_passes(diagnostic.tool) and not is_unloaded_file(diagnostic)
        # On the base, a test that a whole run did not include is one that did not exist.
        may_be_left_out = unlisted or scope.is_narrower
        if self._is_head and may_be_left_out and not self._roll(source).passed(test):
            return "run did not include that test"
        return None
