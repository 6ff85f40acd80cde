"""Whether a side that lacks a diagnostic got to look for it.

Code that a side does not have needs no check: a diagnostic in a deleted file is fixed, and one in an added
file is new if the base's job ran at all. Code that only moved to or from such a file must still be checked.

A command that loses a flag such as `-Wextra`, or gains one such as `--exclude`, fixes nothing on lines that
were not edited. One that loses any other word, unless that word only changes its output, fixes nothing in
files that were not edited.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import PurePosixPath

from bot.compare.evidence.counterparts import Counterparts, Missing
from bot.compare.evidence.scope import CommandScope
from bot.compare.evidence.settings import SettingsChange
from bot.compare.evidence.step import Edit, Question, StepEvidence
from bot.compare.evidence.tests import Runs
from bot.compare.notices import headline, unplaced_headlines
from bot.compare.occurrences import Occurrence
from bot.diff.changes import Changes
from bot.model.jobs import Pair
from bot.model.scan import Diagnostic, Kind


class Evidence:
    """One side of a comparison, asked about the diagnostics that only the other side has.

    `changes` is the patch as seen from this side, and `theirs` as seen from the other.
    """

    def __init__(
        self, pairs: Sequence[Pair], occurrences: Sequence[Occurrence], changes: Changes, theirs: Changes
    ) -> None:
        self._is_head = changes.backwards
        self._find = Counterparts(pairs, occurrences, is_head=self._is_head)
        self._changes, self._theirs = changes, theirs
        self._runs = Runs(self._find, changes, theirs)
        self._scope = cache(lambda asker, reach, tool: CommandScope(asker.script, reach.script, tool))
        self._notices = cache(lambda source: unplaced_headlines(self._find.job(source.pair)))

    def doubt(self, occurrence: Occurrence) -> str | None:
        """Why this side's silence proves nothing, in a few words. None if it checked, and found nothing."""
        diagnostic, source = occurrence.printed, occurrence.source
        path = self._path_of(diagnostic)
        if diagnostic.path and path is None and (self._is_head or self._find.ran(source)):
            return None
        if diagnostic.test and self._runs.clears(occurrence):
            return None
        reach = self._find.step(source, diagnostic.step, diagnostic.tool)
        if isinstance(reach, Missing):
            # Another tool vouches only for code that is not there at all.
            is_absent = not diagnostic.test and self._edit_of(diagnostic.path, diagnostic.line) is Edit.ABSENT
            if not (reach.rival and is_absent):
                return reach.why
            reach = reach.rival
        if occurrence.annotated and headline(diagnostic.message) in self._notices(source):
            return f"{self._find.side} has the same notice, at a place that is not known"
        if diagnostic.kind is Kind.CI:
            return None
        asker = self._find.reach(source.job, source.scan, diagnostic.step)
        if diagnostic.test:
            doubt = self._runs.doubt(occurrence, asker, reach, self._scope(asker, reach, diagnostic.tool))
        else:
            doubt = self._doubt_of_code(diagnostic, path, asker, reach)
            if not doubt and (destination := self._destination(diagnostic)) not in (None, path):
                doubt = self._doubt_of_code(diagnostic, destination, asker, reach)
        return doubt and f"{self._find.side}'s {doubt}"

    def _path_of(self, diagnostic: Diagnostic) -> str | None:
        """The file that holds the diagnostic's code on this side. None if that code is not here."""
        if not diagnostic.path:
            return None
        path = self._theirs.other_path(diagnostic.path)
        text = self._theirs.text(diagnostic.path, diagnostic.line)
        return path or self._changes.file_with(text) or self._destination(diagnostic)

    def _destination(self, diagnostic: Diagnostic) -> str | None:
        """A file of its type to which its line may have moved. A short line is known by its neighbours."""
        path, line, theirs = diagnostic.path or "", diagnostic.line or 0, self._theirs
        if not theirs.touches(path, line) or not self._changes.adds(theirs.text(path, line)):
            return None
        texts = (theirs.text(path, at) for at in (line, line + 1, line - 1) if theirs.touches(path, at))
        file = next(filter(None, map(self._changes.file_with, texts)), None)
        return file if file and PurePosixPath(file).suffix == PurePosixPath(path).suffix else None

    @cached_property
    def _settings(self) -> SettingsChange:
        return SettingsChange(self._theirs, self._changes)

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
        self, diagnostic: Diagnostic, path: str | None, asker: StepEvidence, reach: StepEvidence
    ) -> str | None:
        edit = self._edit_of(diagnostic.path, diagnostic.line)
        scope = self._scope(asker, reach, diagnostic.tool)
        if diagnostic.path and path and scope.leaves_out(diagnostic.path, path):
            return "command does not name that file"
        if self._is_head and not self._was_edited(diagnostic) and not reach.applies_rule(diagnostic, path):
            if scope.mutes_rules or (edit is Edit.NONE and scope.is_narrower(diagnostic.path)):
                return "step has another command, which may check less"
            if self._settings.may_silence(diagnostic, path):
                return "settings may have switched that check off"
        return reach.doubt(Question(diagnostic, path, edit, asker, self._is_head))

    def _was_edited(self, diagnostic: Diagnostic) -> bool:
        """Whether its line was changed, and not just moved."""
        path, line = diagnostic.path, diagnostic.line
        return self._theirs.touches(path, line) and not self._changes.file_with(self._theirs.text(path, line))
