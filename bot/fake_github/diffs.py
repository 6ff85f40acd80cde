"""What changed between two commits, with renames found as git finds them."""

import difflib
import io
from dataclasses import dataclass
from functools import lru_cache

from bot.fake_github.history import Commit, blob_sha

RENAME_LIKENESS = 0.5


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    path: str
    previous_path: str | None
    status: str
    sha: str
    hunks: str  # Empty for a binary file and a pure rename.
    additions: int
    deletions: int


@lru_cache(maxsize=1024)
def changes(base: Commit, head: Commit) -> tuple[Change, ...]:
    removed = {path: content for path, content in base.files.items() if path not in head.files}
    found = []
    for path, content in head.files.items():
        if path in base.files:
            if content != base.files[path]:
                found.append(_change(path, "modified", base.files[path], content))
        elif source := _rename_source(content, removed):
            found.append(_change(path, "renamed", removed.pop(source), content, source))
        else:
            found.append(_change(path, "added", b"", content))
    found += [_change(path, "removed", content, b"") for path, content in removed.items()]
    return tuple(sorted(found, key=lambda change: change.path))


def _rename_source(content: bytes, removed: dict[str, bytes]) -> str | None:
    lines = content.splitlines()
    scores = (
        (difflib.SequenceMatcher(None, old.splitlines(), lines).quick_ratio(), path)
        for path, old in removed.items()
    )
    likeness, path = max(scores, default=(0.0, ""))
    return path if likeness >= RENAME_LIKENESS else None


def _change(path: str, status: str, old: bytes, new: bytes, previous_path: str | None = None) -> Change:
    binary = b"\0" in old or b"\0" in new
    # GitHub's patch is bare hunks: it has no ---/+++ header, and no line break at its end.
    lines = [] if binary else list(difflib.unified_diff(_lines(old), _lines(new)))[2:]
    hunks = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    return Change(
        path=path,
        previous_path=previous_path,
        status=status,
        sha=blob_sha(new or old),
        hunks=hunks.removesuffix("\n"),
        additions=sum(line.startswith("+") for line in lines),
        deletions=sum(line.startswith("-") for line in lines),
    )


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in io.BytesIO(content)]
