"""What the patch did to the line of a diagnostic that only one side has."""

from pathlib import PurePosixPath

from bot.compare.evidence.question import Edit
from bot.compare.matching.scopes import speaks_of_a_scope
from bot.compare.message_identity import quoted_names, wording
from bot.diff.changes import Changes
from bot.diff.syntax import squeeze
from bot.model.scan import Diagnostic

_MOST_HEIRS = 200


class LineEdits:
    """`changes` is the patch as seen from the silent side, and `theirs` from the side with the diagnostic."""

    def __init__(self, changes: Changes, theirs: Changes) -> None:
        self.changes, self.theirs = changes, theirs

    def path_of(self, diagnostic: Diagnostic) -> str | None:
        """The silent side's file that holds the diagnostic's code. None if that code is not there."""
        if not diagnostic.path:
            return None
        path = self.theirs.other_path(diagnostic.path)
        text = self.theirs.text(diagnostic.path, diagnostic.line)
        return path or self.changes.file_with(text) or self.destination(diagnostic)

    def destination(self, diagnostic: Diagnostic) -> str | None:
        """A file of its type to which its line may have moved. A short line is known by its neighbours."""
        path, line, theirs = diagnostic.path or "", diagnostic.line or 0, self.theirs
        if not theirs.touches(path, line) or not self.changes.adds(theirs.text(path, line)):
            return None
        texts = (theirs.text(path, at) for at in (line, line + 1, line - 1) if theirs.touches(path, at))
        file = next(filter(None, map(self.changes.file_with, texts)), None)
        return file if file and PurePosixPath(file).suffix == PurePosixPath(path).suffix else None

    def edit_of(self, diagnostic: Diagnostic) -> Edit:
        theirs, path, line = self.theirs, diagnostic.path, diagnostic.line
        if not path or not theirs.may_differ(path):
            return Edit.NONE
        if theirs.is_uncharted(path):
            return Edit.NEARBY
        if theirs.has_no_heir(path, line) and not self.changes.file_with(theirs.text(path, line)):
            return Edit.ABSENT
        return Edit.FILE if theirs.hunk(path, line or 0) is None else Edit.NEARBY

    def was_edited(self, diagnostic: Diagnostic) -> bool:
        """Whether its line was changed, and not just moved."""
        path, line = diagnostic.path, diagnostic.line
        return self.theirs.touches(path, line) and not self.changes.file_with(self.theirs.text(path, line))

    def lacks_line(self, diagnostic: Diagnostic) -> bool:
        """Whether the silent side has neither the faulty line nor one in its place."""
        return self.edit_of(diagnostic) is Edit.ABSENT and _is_about_its_line(diagnostic)

    def accounts_for(self, diagnostic: Diagnostic) -> bool:
        """Whether the patch adds, deletes or edits the very line, and the fault is not plainly kept."""
        if not (self.was_edited(diagnostic) and _is_about_its_line(diagnostic)):
            return False
        path, line = diagnostic.path or "", diagnostic.line or 0
        block, other = self.theirs.block(path, line), self.theirs.other_path(path)
        heirs = (
            squeeze("".join(self.changes.block_lines(other, block, _MOST_HEIRS)))
            if other and block is not None
            else ""
        )
        own, names = self.theirs.text(path, line) or "", quoted_names(wording(diagnostic.message))
        # The line was only wrapped or joined, or it still has all that the message speaks of.
        return not (own in heirs or (names and all(name in own and name in heirs for name in names)))


def _is_about_its_line(diagnostic: Diagnostic) -> bool:
    """A test fails for what it runs, wherever that lies."""
    return not (diagnostic.test or speaks_of_a_scope(wording(diagnostic.message)))
