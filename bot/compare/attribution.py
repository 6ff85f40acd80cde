"""With a baseline older than the commit built on: which differences are the pull request's own doing.

A difference counts on the pull request's own lines, and in files that nobody else changed in between.
A test's result counts too if the others changed only prose. Where path filters declare that the others'
changes are none of the job's business, a difference counts anywhere but in their files.
"""

from bot.diff.changes import Changes
from bot.diff.path_resolution import is_prose
from bot.model.patch import FileChange, Patch
from bot.model.scan import Diagnostic


class Attribution:
    """`whole` leads from the baseline to the commit that was built, and `own` is the last part of it."""

    def __init__(self, whole: Patch, own: Patch, *, filtered_since: bool = False) -> None:
        self._forward = Changes(whole)
        self._own = Changes(own, backwards=True)
        self._removed = Changes(own)
        own_edits = {_name(file): _edits(file) for file in own.files}
        self._only_own = {
            _name(file)
            for file in whole.files
            if file.hunks is not None and own_edits.get(_name(file)) == _edits(file)
        }
        others = [_name(file) for file in whole.files if _name(file) not in self._only_own]
        self._others, self._filtered_since = frozenset(others), filtered_since
        self._others_wrote_prose = whole.complete and bool(others) and all(map(is_prose, others))

    def brought(self, diagnostic: Diagnostic) -> bool:
        """For a diagnostic of the head."""
        return self._own.touches(diagnostic.path, diagnostic.line) or self._accounts_for(
            diagnostic, diagnostic.path
        )

    def removed(self, diagnostic: Diagnostic) -> bool:
        """For a diagnostic of the baseline."""
        path, line = diagnostic.path or "", diagnostic.line
        if self._accounts_for(diagnostic, self._forward.other_path(path) or path):
            return True
        if self._removed.lists(path) and self._removed.other_path(path) is None:
            return True
        return (
            self._forward.touches(path, line)
            and self._removed.file_with(self._forward.text(path, line)) == path
        )

    def _accounts_for(self, diagnostic: Diagnostic, path: str | None) -> bool:
        if self._filtered_since and path not in self._others:
            return True
        return path in self._only_own or (diagnostic.test is not None and self._others_wrote_prose)


def _name(file: FileChange) -> str:
    return file.new_path or file.old_path or ""


def _edits(file: FileChange) -> list[str]:
    return [line for hunk in file.hunks or () for line in hunk.lines if line[0] != " "]
