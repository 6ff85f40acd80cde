"""The changes between two commits."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Hunk:
    old_start: int
    new_start: int
    lines: tuple[str, ...]  # Each begins with " ", "-" or "+".
    heading: str = ""  # What follows the "@@": an earlier line, which git takes for the function's first.


@dataclass(frozen=True, slots=True, kw_only=True)
class FileChange:
    old_path: str | None  # None for an added file.
    new_path: str | None  # None for a deleted file.
    # Empty for a pure rename. None when the file changed and its patch is not to be had.
    hunks: tuple[Hunk, ...] | None

    @property
    def paths(self) -> set[str]:
        return {path for path in (self.old_path, self.new_path) if path}


@dataclass(frozen=True, slots=True, kw_only=True)
class Patch:
    files: tuple[FileChange, ...] = ()
    # False when files that are not listed may have changed too.
    complete: bool = True

    @property
    def paths(self) -> set[str]:
        """Of every listed file, before and after."""
        return {path for file in self.files for path in file.paths}


UNKNOWN_PATCH = Patch(complete=False)
