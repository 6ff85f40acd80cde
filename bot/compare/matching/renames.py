"""Diagnostics whose messages differ only by a name that the patch changes.

The name must change where it is declared. Importing or calling something else is not a rename. Nor is a name
that changes only on the diagnostic's own line, as an unused variable's does: one variable may as well have
been dropped and another added. A parameter is known by its position, and `_total` is plainly `total`.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cached_property

from bot.compare.matching.edits import heirs
from bot.compare.matching.lookalikes import where
from bot.compare.matching.pool import Item, Pool
from bot.compare.message_identity import rule
from bot.diff.changes import Changes
from bot.diff.outline import Outline
from bot.diff.path_resolution import basename
from bot.diff.rewrites import Rewrites
from bot.diff.syntax import declared_names, function_defined, names_and_gaps, squeeze

Rename = tuple[str, str]

# Further off, a name that is still declared may be another function's.
_NEARBY = 4


class Renames:
    """Found when first asked for, since that compares every hunk."""

    def __init__(self, forward: Changes, backward: Changes, rewrites: Rewrites) -> None:
        self._forward, self._backward, self._rewrites = forward, backward, rewrites

    @cached_property
    def _declared(self) -> list[tuple[Rename, bool]]:
        return list(_declared_anew(self._forward, self._backward, self._rewrites))

    @cached_property
    def all(self) -> set[Rename]:
        return {rename for rename, _ in self._declared}.union(_moved_modules(self._rewrites))

    @cached_property
    def sure(self) -> set[Rename]:
        """A name that changes on one line alone may as well have been dropped, and another added."""
        old_uses, new_uses = (
            _uses(side) if self.all else Counter() for side in (self._forward, self._backward)
        )
        spread = {
            (before, after) for before, after in self.all if 1 not in (old_uses[before], new_uses[after])
        }
        return spread.union(rename for rename, is_plain in self._declared if is_plain)

    @cached_property
    def names(self) -> set[str]:
        return {name for rename in self.sure for name in rename}


def match_renamed(pool: Pool, renames: Renames, rewrites: Rewrites) -> None:
    """A variable under another name has no new fault, but a call to another function may have."""
    pool = pool.sharing(lambda item: [(rule(item.entry.diagnostic.code), *names_and_gaps(item.gists[0])[1])])
    if not (pool.olds and renames.all):
        return
    changed = {name for pair in renames.all for name in pair}

    def masked(text: str) -> tuple[str, ...]:
        names, gaps = names_and_gaps(text)
        return (*("" if name in changed else name for name in names), *map(squeeze, gaps))

    def said(item: Item) -> list[Hashable]:
        if changed.isdisjoint(names_and_gaps(item.gists[0])[0]):
            return []
        return [(rule(item.entry.diagnostic.code), masked(item.gists[0]))]

    def on_same_line(item: Item) -> list[Hashable]:
        file = item.path if item.changes.other_path(item.own_path) else basename(item.path)
        return [(file, masked(item.code) if item.is_touched else item.line, key) for key in said(item)]

    def on_edited_line(item: Item) -> list[Hashable]:
        return [(place, key) for key in said(item) for place in heirs(item, rewrites)]

    def explained(differences: set[Rename], old: Item) -> bool:
        return differences <= (renames.sure if old.is_touched else renames.all)

    def in_words(old: Item, new: Item) -> set[Rename]:
        return _differences(old.gists[0], new.gists[0])

    pool.pair(
        on_same_line,
        where(lambda old, new: explained(in_words(old, new) | _differences(old.code, new.code), old)),
    )
    pool.pair(on_edited_line, where(lambda old, new: explained(in_words(old, new), old)))


def _uses(changes: Changes) -> Counter[str]:
    """How many changed lines and paths hold each name."""
    lines = (changes.code(path, line) for path, line, _ in changes.changed_lines())
    return Counter(name for text in (*lines, *changes.paths) for name in set(names_and_gaps(text)[0]))


def _differences(old: str, new: str) -> set[Rename]:
    pairs = zip(names_and_gaps(old)[0], names_and_gaps(new)[0], strict=False)
    return {(before, after) for before, after in pairs if before != after}


def _moved_modules(rewrites: Rewrites) -> Iterator[Rename]:
    return (rename for path, other in rewrites.successors.items() for rename in _differences(path, other))


def _declared_anew(forward: Changes, backward: Changes, rewrites: Rewrites) -> Iterator[tuple[Rename, bool]]:
    """The old and new name of each declaration that the patch keeps, and whether it is plainly one."""
    outline = Outline(forward)
    for path, new_path in rewrites.successors.items():
        for old, new in rewrites.swaps(path):
            signature = outline.signature(path, old.line)
            if old.text not in declared_names(signature or forward.code(path, old.line)):
                continue
            nearby = (
                line
                for line in range(new.line - _NEARBY, new.line + _NEARBY + 1)
                if backward.touches(new_path, line)
            )
            if not any(old.text in declared_names(backward.code(new_path, line)) for line in nearby):
                is_parameter = signature is not None and function_defined(signature) != old.text
                yield (old.text, new.text), is_parameter or _bare(old.text) == _bare(new.text)


def _bare(name: str) -> str:
    return name.replace("_", "").casefold()
