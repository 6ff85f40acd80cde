"""Commits that hold real file contents, so that patches and merges are computed rather than declared."""

import difflib
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

# Path to new content; None deletes the file.
Edits = Mapping[str, str | bytes | None]
Files = Mapping[str, bytes]


@dataclass(frozen=True, slots=True, eq=False)
class Commit:
    sha: str
    order: int  # Greater than that of every ancestor.
    message: str
    time: datetime
    parents: tuple["Commit", ...] = field(repr=False)
    files: Files = field(repr=False)


class ConflictError(ValueError):
    """Both sides changed the same lines. GitHub starts no `pull_request` run for such a pull request."""


def blob_sha(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def edited(files: Files, edits: Edits) -> Files:
    merged = {**files, **edits}
    return {path: as_bytes(content) for path, content in merged.items() if content is not None}


def ancestry(commit: Commit) -> list[Commit]:
    """The commit and all its ancestors, newest first."""
    seen, pending = {commit}, [commit]
    while pending:
        parents = set(pending.pop().parents) - seen
        seen |= parents
        pending.extend(parents)
    return sorted(seen, key=lambda each: -each.order)


def commits_between(base: Commit, head: Commit) -> list[Commit]:
    """Git's `base..head`, oldest first."""
    known = set(ancestry(base))
    return [commit for commit in reversed(ancestry(head)) if commit not in known]


def merge_base(one: Commit, other: Commit) -> Commit:
    known = set(ancestry(one))
    return next(commit for commit in ancestry(other) if commit in known)


def merged_files(base: Commit, head: Commit) -> Files:
    origin = merge_base(base, head).files
    paths = sorted({*base.files, *head.files})
    return edited({}, {p: _merge(p, origin.get(p), base.files.get(p), head.files.get(p)) for p in paths})


def _merge(path: str, origin: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
    if theirs in (origin, ours):
        return ours
    if ours == origin:
        return theirs
    if origin is None or ours is None or theirs is None:
        raise ConflictError(f"{path} was added, moved or deleted on one side and changed on the other")
    lines = origin.splitlines(keepends=True)
    result: list[bytes] = []
    position = 0
    for start, stop, replacement in sorted(_replacements(lines, ours) | _replacements(lines, theirs)):
        if start < position:
            raise ConflictError(f"both sides changed line {start + 1} of {path}")
        result += [*lines[position:start], replacement]
        position = stop
    return b"".join([*result, *lines[position:]])


def _replacements(origin: list[bytes], content: bytes) -> set[tuple[int, int, bytes]]:
    lines = content.splitlines(keepends=True)
    return {
        (start, stop, b"".join(lines[first:last]))
        for tag, start, stop, first, last in difflib.SequenceMatcher(None, origin, lines).get_opcodes()
        if tag != "equal"
    }
