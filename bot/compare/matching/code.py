"""The passes that match diagnostics with a line, from the surest to the loosest.

Each pass works on what the earlier ones left:

1. Code that the patch moved, known by the same message, the same line and the same neighbours.
2. An equal message on the line where the base's line ended up, after shifts and renames.
3. On that line, the same fault in other words: a changed count, or another compiler.
4. The same message about the same source line, or about an edited line that took its place. `Lookalikes`
   rules out a different line that merely draws the same message.
5. In a file with no patch, the same message anywhere, in order.
6. A message that differs only by a name that the patch renames.
7. With no patch, a file that fell silent is taken for a new one that has its diagnostics.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from bot.compare.entries import MOST_ON_A_LINE, distance
from bot.compare.matching.lookalikes import Lookalikes, where
from bot.compare.matching.pool import Item, Pool
from bot.compare.matching.renames import match_renamed
from bot.compare.tools import compiles
from bot.compare.wording import quoted_names, rule, same_fault, share_a_name, without_counts, wording
from bot.diff.changes import Changes
from bot.diff.file_tree import basename
from bot.diff.syntax import is_import, squeeze
from bot.model.scan import Diagnostic

# A line without one, such as a lone brace, is the same text everywhere.
_WORD = re.compile(r"\w")
# The lines around a diagnostic's own that moved code is sought with, which tell it from a look-alike.
_BOTH_SIDES: tuple[tuple[int, ...], ...] = ((-2, -1, 1, 2), (-1, 1))
_ONE_SIDE = ((-1,), (1,))


def match_code(pool: Pool, forward: Changes, backward: Changes) -> None:
    old_paths, new_paths = {old.path for old in pool.olds}, {new.path for new in pool.news}
    # A diff may take a look-alike for a line that moved, so the same neighbours are surer than its word.
    displaced = pool.where(_may_have_moved)
    for neighbours in _BOTH_SIDES:
        displaced.pair(partial(_among_neighbours, neighbours))
    pool.pair(_at_mapped_place)
    pool.pair(_on_mapped_line)
    pool.pair(lambda item: () if item.uncharted else _line_alone(item), _by_fault)
    echoed = pool.sharing(_loosely)
    for neighbours in (*_BOTH_SIDES, *_ONE_SIDE):
        echoed.pair(partial(_among_neighbours, neighbours))
    lookalikes = Lookalikes(forward, backward)
    if_moved, if_edited = where(lookalikes.is_moved), where(lookalikes.is_edited)
    echoed.pair(_with_source_in_file, if_moved)
    echoed.pair(partial(_in_region, Changes.block), if_edited)
    moved = echoed.pair(_with_moved_source, if_moved)
    echoed.pair(partial(_in_region, Changes.hunk), if_edited)
    echoed.pair(lookalikes.in_moved_function, if_edited)
    changed = pool.where(lambda item: item.changes.lists(item.own_path))
    changed.pair(_with_source, partial(_by_fault, fits=lookalikes.is_moved))
    pool.pair(_in_block_by_rule, where(_lists_fewer_or_more))
    _match_uncharted(pool)
    match_renamed(pool, forward, backward)
    _match_likely_renames(pool, moved, gone=old_paths - new_paths, come=new_paths - old_paths)


def _may_have_moved(item: Item) -> bool:
    changes, path, line = item.changes, item.own_path, item.own_line
    return changes.text(path, line) is not None and (
        changes.touches(path, line) or changes.is_stranded(path, line)
    )


def _loosely(item: Item) -> list[str]:
    return [without_counts(words) for words in item.entry.wordings]


def _sources(item: Item) -> list[str]:
    """Its line as the tool and the patch quote it. Tools cut long lines, so the two may differ."""
    quoted = squeeze(item.entry.diagnostic.source or ""), item.changes.text(item.own_path, item.own_line)
    return [text for text in quoted if text and _WORD.search(text)]


def _at_mapped_place(item: Item) -> list[Hashable]:
    if item.line is None or item.uncharted:
        return []
    return [(item.path, item.line, item.entry.diagnostic.column, words) for words in item.entry.wordings]


def _on_mapped_line(item: Item) -> list[Hashable]:
    if item.line is None or item.uncharted:
        return []
    return [(item.path, item.line, words) for words in item.entry.wordings]


def _line_alone(item: Item) -> list[Hashable]:
    return [] if item.line is None else [(item.path, item.line)]


def _by_fault(
    olds: list[Item], news: list[Item], fits: Callable[[Item, Item], bool] = lambda old, new: True
) -> Iterator[tuple[Item, Item]]:
    """Pair what is said of one line of code, where it is the same fault in other words."""
    candidates = news[:MOST_ON_A_LINE]
    for old in olds[:MOST_ON_A_LINE]:
        said = _after_rename(old)
        if alike := [
            new
            for new in candidates
            if (_restates(said, new) or _restates(old.entry.diagnostic, new)) and fits(old, new)
        ]:
            nearest = min(alike, key=lambda new: distance(said, new.entry.diagnostic))
            candidates.remove(nearest)
            yield old, nearest


def _after_rename(old: Item) -> Diagnostic:
    """Messages name their own module, which follows its file's name."""
    diagnostic = old.entry.diagnostic
    if old.path == old.own_path:
        return diagnostic
    stem, new_stem = PurePosixPath(old.own_path).stem, PurePosixPath(old.path).stem
    return replace(
        diagnostic, message=re.sub(rf"\b{re.escape(stem)}\b", lambda _: new_stem, diagnostic.message)
    )


def _restates(old: Diagnostic, item: Item) -> bool:
    new = item.entry.diagnostic
    if same_fault(old, new):
        return True
    if old.tool != new.tool and old.code and old.code == new.code:
        return True
    # Two compilers may share no codes, but they point at the same name.
    switched = old.tool != new.tool and compiles(old.tool) and compiles(new.tool)
    return switched and share_a_name(wording(old.message), wording(new.message)) is True


def _among_neighbours(offsets: Sequence[int], item: Item) -> list[Hashable]:
    own = item.changes.text(item.own_path, item.own_line)
    if own is None:
        return []
    neighbours = [item.changes.text(item.own_path, item.own_line + offset) for offset in offsets]
    if None in neighbours or not any(_WORD.search(text or "") for text in neighbours):
        return []
    return [(words, own, *neighbours) for words in _loosely(item)]


def _with_source(item: Item) -> list[Hashable]:
    return [(item.path, source) for source in _sources(item)]


def _with_source_in_file(item: Item) -> list[Hashable]:
    return [(item.path, words, source) for source in _sources(item) for words in _loosely(item)]


def _with_moved_source(item: Item) -> list[Hashable]:
    """A line that is still where it was has not moved to another file."""
    if not item.uncharted and not item.is_touched:
        return []
    return [(words, source) for source in _sources(item) for words in _loosely(item)]


def _in_region(region_of: Callable[[Changes, str, int], int | None], item: Item) -> list[Hashable]:
    region = region_of(item.changes, item.own_path, item.own_line)
    return [] if region is None else [(item.path, region, words) for words in _loosely(item)]


def _in_block_by_rule(item: Item) -> list[Hashable]:
    code = item.entry.diagnostic.code
    return [(item.path, item.block, rule(code))] if code and item.block is not None else []


def _lists_fewer_or_more(old: Item, new: Item) -> bool:
    """rustc gives one warning for all the unused names of an import."""
    names, others = (quoted_names(item.entry.wordings[0]) for item in (old, new))
    return bool(names and others) and (names < others or others < names) and is_import(old.code)


def _match_uncharted(pool: Pool) -> None:
    """In a file with no patch, any line may have gone anywhere."""
    uncharted = pool.where(lambda item: item.uncharted)

    def in_column(item: Item) -> list[Hashable]:
        return [(item.path, item.entry.diagnostic.column, words) for words in item.entry.wordings]

    uncharted.pair(in_column)
    uncharted.pair(lambda item: [(item.path, words) for words in item.entry.wordings])
    uncharted.pair(lambda item: [(item.path, words) for words in _loosely(item)])
    uncharted.pair(_with_source, _by_fault)
    uncharted.pair(_line_alone, _by_fault)


def _match_likely_renames(pool: Pool, moved: list[tuple[Item, Item]], gone: set[str], come: set[str]) -> None:
    """With no patch, a file that fell silent is the one that took up its complaints."""

    def telltales(item: Item) -> list[Hashable]:
        marks = basename(item.path), (item.own_line, item.entry.diagnostic.column)
        return [(words, mark) for words in item.entry.wordings for mark in marks]

    one_sided = pool.where(lambda item: item.uncharted and (item.path in gone or item.path in come))
    pairs = [*moved, *one_sided.pair(telltales)]
    renames = {old.path: new.path for old, new in pairs if old.path in gone and new.path in come}
    if renames:
        for old in one_sided.olds:
            old.path = renames.get(old.path, old.path)
        _match_uncharted(pool)
