"""Diagnostics whose messages differ only by a name that the patch changes.

The name must change where it is declared. Importing or calling something else is not a rename. Nor is a name
that changes only on the diagnostic's own line, as an unused variable's does: one variable may as well have
been dropped and another added.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from bot.compare.matching.lookalikes import where
from bot.compare.matching.pool import Item, Pool
from bot.compare.wording import rule, without_counts
from bot.diff.changes import Changes
from bot.diff.file_tree import basename
from bot.diff.syntax import declared, declared_at, names_and_gaps, squeeze

Renames = set[tuple[str, str]]

_SMALL_BLOCK = 8


def match_renamed(pool: Pool, forward: Changes, backward: Changes) -> None:
    """A variable under another name has no new fault, but a call to another function may have."""
    if not (pool.olds and pool.news) or not (renames := set(_declared_anew(forward, backward))):
        return
    changed = {name for pair in renames for name in pair}
    old_uses, new_uses = _uses(forward), _uses(backward)

    def masked(text: str) -> tuple[str, ...]:
        names, gaps = names_and_gaps(text)
        return (*("" if name in changed else name for name in names), *map(squeeze, gaps))

    def keys(item: Item) -> list[Hashable]:
        code, message = rule(item.entry.diagnostic.code), _message(item)
        if changed.isdisjoint(names_and_gaps(message)[0]):
            return []
        file = item.path if item.changes.other_path(item.own_path) else basename(item.path)
        return [(file, masked(item.code) if item.is_touched else item.line, code, masked(message))]

    def fits(old: Item, new: Item) -> bool:
        differences = _differences(_message(old), _message(new)) | _differences(old.code, new.code)
        # A name that changes on this line alone may as well have been dropped, and another added.
        is_alone = any(1 in (old_uses[before], new_uses[after]) for before, after in differences)
        return differences <= renames and not (is_alone and old.is_touched)

    pool.pair(keys, where(fits))


def _uses(changes: Changes) -> Counter[str]:
    """How many changed lines and paths hold each name."""
    lines = (changes.code(path, line) for path, line, _ in changes.changed_lines())
    return Counter(name for text in (*lines, *changes.paths) for name in set(names_and_gaps(text)[0]))


def _message(item: Item) -> str:
    return without_counts(item.entry.wordings[0])


def _differences(old: str, new: str) -> Renames:
    pairs = zip(names_and_gaps(old)[0], names_and_gaps(new)[0], strict=False)
    return {(before, after) for before, after in pairs if before != after}


def _declared_anew(forward: Changes, backward: Changes) -> Iterator[tuple[str, str]]:
    """The old and new name of each module that the patch moves, and each declaration that it keeps."""
    # Git shows a short file that is both moved and edited as one deleted and one added.
    arrived = {basename(path): path for path in backward.paths if backward.other_path(path) is None}
    for path in forward.paths:
        other_path = forward.other_path(path) or arrived.get(basename(path), "")
        if other_path:
            yield from _differences(path, other_path)
        for removed, added in zip(forward.blocks(path), backward.blocks(other_path), strict=False):
            if removed and added:
                yield from _renames_in(removed, added)


def _renames_in(removed: list[str], added: list[str]) -> Iterator[tuple[str, str]]:
    kept = set(map(squeeze, removed)).intersection(map(squeeze, added))
    # In a larger block, a name that remains may be another function's.
    remaining = {name for line in added for name in declared(line)} if len(added) <= _SMALL_BLOCK else ()
    by_shape: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((removed, added)):
        for line in lines:
            if squeeze(line) not in kept:
                by_shape[tuple(map(squeeze, names_and_gaps(line)[1]))][side].append(line)
    for olds, news in by_shape.values():
        for old, new in zip(olds, news, strict=False):
            before, after = names_and_gaps(old)[0], names_and_gaps(new)[0]
            pairs = ((before[at], after[at]) for at in declared_at(old))
            yield from ((name, other) for name, other in pairs if name != other and name not in remaining)
