"""Printed paths to the repository's files, where exactly one fits."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from bot.model.patch import Patch
from bot.scan.paths import is_absolute

_CLIMB = re.compile(r"^(?:\.\.?/)+")
# Other people's files, whose names often end as one of the repository's does.
_INSTALLED = re.compile(
    r"^/(?:usr/(?!src/)|opt/(?:hostedtoolcache|homebrew)/|rustc/|nix/|Library/|Applications/)"
    r"|/(?:site-packages|dist-packages|node_modules|_deps|\.cargo|\.rustup|\.m2|\.gradle|\.nuget|\.conan2?"
    r"|pkg/mod|vcpkg\w*|Program Files[^/]*)/"
)


def is_foreign(path: str) -> bool:
    """Whether a path starts outside the repository, or names no file, as "<string>" does."""
    return is_absolute(path) or path.startswith(("~/", "<")) or "://" in path


def is_installed(path: str) -> bool:
    return is_foreign(path) and _INSTALLED.search(path) is not None


def is_prose(path: str) -> bool:
    return path.endswith((".md", ".rst", ".adoc", ".png", ".jpg", ".svg", ".gif"))


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def _tails(path: str) -> Iterator[str]:
    """The path, then the same without each leading folder in turn."""
    while path:
        yield path
        path = path.partition("/")[2] if "/" in path else ""


class PathIndex:
    """Some files, found by how their paths end."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(paths)

    @cached_property
    def _by_tail(self) -> dict[str, list[str]]:
        by_tail = defaultdict(list)
        for path in self.paths:
            for tail in _tails(path):
                by_tail[tail].append(path)
        return by_tail

    def fitting(self, printed: str) -> Collection[str]:
        """The files that a path may mean, if it was printed from a subfolder or under another root."""
        if printed in self.paths:
            return (printed,)
        if is_foreign(printed):
            inner = None if is_installed(printed) else self.longest_tail(printed)
            return (inner,) if inner else ()
        return self._by_tail.get(_CLIMB.sub("", printed), ())

    def longest_tail(self, path: str) -> str | None:
        return next((tail for tail in _tails(path) if tail in self.paths), None)


def base_tree(tree: frozenset[str], patch: Patch) -> frozenset[str]:
    """The baseline's files, given the head's."""
    gained = {file.new_path for file in patch.files}
    return (tree - gained) | {file.old_path for file in patch.files if file.old_path}


def resolve_in_tree(printed: Iterable[str], tree: PathIndex, other: PathIndex) -> dict[str, str]:
    """Printed paths to files. One that is in doubt on either side stays as it is on both, to stay equal."""
    resolved = {}
    for path in printed:
        fitting = tree.fitting(path)
        if len(fitting) == 1 and len(other.fitting(path)) <= 1:
            (resolved[path],) = fitting
    return resolved


def resolve_in_folders(
    printed: Iterable[str], folders: Collection[str], changed: PathIndex
) -> dict[str, str]:
    """With no tree: the changed files that were printed from folders which tools are known to have run in."""
    resolved = {}
    for path in printed:
        fitting = [each for each in changed.fitting(path) if each.removesuffix(path) in folders]
        if len(fitting) == 1:
            resolved[path] = fitting[0]
    return resolved


def resolve_by_spelling(printed: Collection[str], changed: Collection[str] = ()) -> dict[str, str]:
    """With no tree: unify the spellings of one file, such as "/x/lib/a.cpp" and "../lib/a.cpp"."""
    rooted = [path for path in printed if is_foreign(path) and not is_installed(path)]
    climbing = {path: _CLIMB.sub("", path) for path in printed if path.startswith("../")}
    if not rooted and not climbing:
        return {}
    plain = {path for path in printed if not is_foreign(path) and path not in climbing}.union(changed)
    # A bare file name is too little to go by.
    known = PathIndex(path for path in (*plain, *climbing.values()) if "/" in path)
    roots = {path.removesuffix(tail) for path in rooted if (tail := known.longest_tail(path))}
    # Of two roots, one inside the other, the inner one is a subfolder that a tool ran in.
    outermost_first = sorted(roots, key=len)
    resolved = {}
    for path in rooted:
        if root := next((root for root in outermost_first if path.startswith(root)), None):
            resolved[path] = path.removeprefix(root)
    confirmed = plain.union(resolved.values())
    return resolved | {path: inner for path, inner in climbing.items() if inner in confirmed}
