"""One comparison, made ready: its diagnostics under their real paths, and its patch from both ends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from bot.compare.edited_namesakes import Side, place_surplus, split_reprinted, split_reprinted_tests
from bot.compare.entries import Entry
from bot.compare.evidence import Evidence
from bot.compare.matching import Place
from bot.compare.namesakes import Folders, keep_only_telling_packages
from bot.compare.occurrences import Occurrence, occurrences_of, printed_paths, respell
from bot.diff.changes import Changes
from bot.diff.path_resolution import (
    PathIndex,
    base_tree,
    is_foreign,
    resolve_by_spelling,
    resolve_in_folders,
    resolve_in_tree,
)
from bot.diff.syntax import squeeze
from bot.model.jobs import Comparison
from bot.model.patch import Patch
from bot.model.scan import Diagnostic, Replacement

_MOST_NAMESAKES = 32


class Sides:
    def __init__(self, comparison: Comparison, number: int, tree: frozenset[str] | None) -> None:
        self.comparison, self.number = comparison, number
        pairs = comparison.pairs
        self.head = occurrences_of(((pair.head, pair) for pair in pairs), number)
        self.base = occurrences_of(((pair.base, pair) for pair in pairs), number)
        built = None if tree is None else _built_tree(tree, comparison)
        old = None if built is None else base_tree(built, comparison.patch)
        self.forward = Changes(comparison.patch, tree=old)
        self.backward = Changes(comparison.patch, backwards=True, tree=built)
        if built is None or old is None:
            self._unify_spellings()
        else:
            head_index, base_index = PathIndex(built), PathIndex(old)
            self._place_in_folders(base_index, head_index, is_tree=True)
            respell(self.head, resolve_in_tree(printed_paths(self.head), head_index, base_index))
            respell(self.base, resolve_in_tree(printed_paths(self.base), base_index, head_index))
            split_reprinted(*self._both())
        place_surplus(*self._both())
        split_reprinted_tests(*self._both())
        keep_only_telling_packages(self.base, self.head, self.forward.renames)
        self._to_merge = Changes(comparison.from_head or Patch())
        if comparison.from_head:
            _place_in_head(self.head, Changes(comparison.from_head, backwards=True))

    def _both(self) -> tuple[Side, Side]:
        return Side(self.base, self.forward), Side(self.head, self.backward)

    def _place_in_folders(self, base_files: PathIndex, head_files: PathIndex, *, is_tree: bool) -> None:
        both = [*self.head, *self.base]
        self.base = list(Folders(both, base_files, is_tree=is_tree).place(self.base))
        self.head = list(Folders(both, head_files, is_tree=is_tree).place(self.head))

    def _unify_spellings(self) -> None:
        changed = [
            path for file in self.comparison.patch.files for path in (file.old_path, file.new_path) if path
        ]
        index = PathIndex(changed)
        self._place_in_folders(index, index, is_tree=False)
        shared = split_reprinted(*self._both())
        both = [*self.head, *self.base]
        respell(both, resolve_by_spelling(printed_paths(both), changed))
        strays = {
            path for path in printed_paths(both) - index.paths if not is_foreign(path) and index.fitting(path)
        }
        if strays := strays - shared:
            respell(both, resolve_in_folders(strays, set(self._folders(strays, index)), index))

    def _folders(self, strays: set[str], changed: PathIndex) -> Iterator[str]:
        """Where tools ran, as shown by a line that a tool and the patch both quote, or by a rename."""
        for occurrences, changes in ((self.base, self.forward), (self.head, self.backward)):
            for each in (occurrence.printed for occurrence in occurrences):
                if each.source and each.path and each.path in strays:
                    for path in islice(changed.fitting(each.path), _MOST_NAMESAKES):
                        if changes.text(path, each.line) == squeeze(each.source):
                            yield path.removesuffix(each.path)
        olds, news = printed_paths(self.base), printed_paths(self.head)
        for stray in (strays & olds) - news:
            for path in islice(changed.fitting(stray), _MOST_NAMESAKES):
                folder, renamed = path.removesuffix(stray), self.forward.renames.get(path, "")
                if renamed.startswith(folder) and renamed.removeprefix(folder) in news:
                    yield folder

    def place_of(self, entry: Entry) -> Place:
        """Where a diagnostic of the head lies in the commit that these jobs built."""
        path, line = entry.diagnostic.path, entry.diagnostic.line
        if not self.comparison.from_head or not path:
            return path, line
        for occurrence in entry.occurrences:
            if occurrence.source.comparison == self.number:
                return occurrence.printed.path, occurrence.printed.line
        return self._to_merge.other_path(path) or path, line and self._to_merge.follow(path, line)[0]

    @cached_property
    def own(self) -> Changes:
        """The pull request's own changes, as seen from the commit that was built."""
        own = self.comparison.own
        return self.backward if own is None else Changes(own, backwards=True)

    @cached_property
    def base_evidence(self) -> Evidence:
        return Evidence(self.comparison.pairs, [*self.base, *self.head], self.forward, self.backward)

    @cached_property
    def head_evidence(self) -> Evidence:
        return Evidence(self.comparison.pairs, [*self.base, *self.head], self.backward, self.forward)


def _built_tree(tree: frozenset[str], comparison: Comparison) -> frozenset[str]:
    merged = comparison.from_head.files if comparison.from_head else ()
    lost = {file.old_path for file in merged}
    gained = {file.new_path for file in (*merged, *comparison.patch.files) if file.new_path}
    return (tree - lost) | gained


def _place_in_head(occurrences: Sequence[Occurrence], to_head: Changes) -> None:
    for occurrence in occurrences:
        printed = occurrence.printed
        # A file that only the base branch has keeps the place that it has there.
        if printed.path and to_head.lists(printed.path) and (path := to_head.other_path(printed.path)):
            line, occurrence.drift = to_head.follow(printed.path, printed.line) if printed.line else (None, 0)
            occurrence.shown = replace(printed, path=path, line=line, fix=_fix_in_head(printed, to_head))


def _fix_in_head(printed: Diagnostic, to_head: Changes) -> tuple[Replacement, ...]:
    """No fix, unless the head has each of its lines as the test merge has them, and none in between."""
    path, moved = printed.path or "", []
    for each in printed.fix:
        (line, before), (end_line, after) = (to_head.follow(path, at) for at in (each.line, each.end_line))
        has_same_length = end_line - line == each.end_line - each.line
        is_edited = any(to_head.touches(path, at) for at in range(each.line, each.end_line + 1))
        if before or after or is_edited or not has_same_length or to_head.is_uncharted(path):
            return ()
        moved.append(replace(each, line=line, end_line=end_line))
    return tuple(moved)
