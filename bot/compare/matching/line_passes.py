"""The passes that match diagnostics with a line, from the surest to the loosest.

Each pass works on what the earlier ones left:

1. The same message atop the same file, on code that was only reformatted, or that moved with its neighbours.
2. An equal message on the line where the base's line ended up, after shifts and renames.
3. On that line, the same fault in other words: a changed count, or another compiler.
4. The same message on code that was edited in place, or moved and lightly edited.
5. The same message about the same source line, or about an edited line that took its place. `Lookalikes`
   rules out a different line that merely draws the same message.
6. A message about a whole file or function, wherever in it.
7. In a file with no patch, the same message anywhere, in order.
8. A message that differs by a name that the patch renames, or that changed with its line.
9. With no patch, a file that fell silent is taken for a new one that has its diagnostics.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from bot.compare.matching.edits import EditedLines
from bot.compare.matching.lookalikes import Lookalikes, where
from bot.compare.matching.moves import by_resemblance, by_surroundings, near_moved_lines
from bot.compare.matching.pool import Item, Pool, if_as_many
from bot.compare.matching.renames import Renames, match_renamed
from bot.compare.matching.restatements import by_fault, is_reworded, restates
from bot.compare.matching.scopes import Scopes, of_whole_file
from bot.compare.message_identity import quoted_names, rule
from bot.diff.changes import Changes
from bot.diff.path_resolution import basename
from bot.diff.rewrites import Rewrites, run_from
from bot.diff.syntax import is_import, squeeze

# A line without one, such as a lone brace, is the same text everywhere.
_WORD = re.compile(r"\w")
# The lines around a diagnostic's own that moved code is sought with, which tell it from a look-alike.
_BOTH_SIDES: tuple[tuple[int, ...], ...] = ((-2, -1, 1, 2), (-1, 1))
_TWO_ON_ONE_SIDE = ((-2, -1), (1, 2))
_ONE_SIDE = ((-1,), (1,))


def match_code(pool: Pool, forward: Changes, backward: Changes) -> list[tuple[Item, Item]]:
    """Gives items their partners. Returns the further pairs in which one item only repeats a matched one."""
    old_paths, new_paths = {old.path for old in pool.olds}, {new.path for new in pool.news}
    olds, lookalikes, rewrites = pool.olds, Lookalikes(forward, backward), Rewrites(forward, backward)
    scopes, edited = Scopes(pool, lookalikes), EditedLines(rewrites, lookalikes)
    scopes.match_files(pool.where(lambda item: item.own_line == 1))
    # A diff may take a look-alike for a line that moved, so the same neighbours are surer than its word.
    displaced = pool.where(_may_have_moved)
    for neighbours in _BOTH_SIDES:
        displaced.pair(partial(_among_neighbours_in_file, neighbours), if_as_many)
    # Code that is still in its place was copied, if another file has it too.
    edited.match_reformatted(displaced.sharing(lambda item: item.gists))
    for neighbours in _BOTH_SIDES:
        displaced.pair(partial(_among_neighbours, neighbours), if_as_many)
    pool.pair(_at_mapped_place)
    pool.pair(_on_mapped_line)
    pool.pair(lambda item: () if item.uncharted else _line_alone(item), by_fault(restates))
    echoed = pool.sharing(lambda item: item.gists)
    moved = _match_same_message(echoed, edited, lookalikes)
    scopes.match(echoed)
    changed = pool.where(lambda item: item.changes.lists(item.own_path))
    changed.pair(
        _with_source, by_fault(lambda old, new: restates(old, new) and lookalikes.is_moved(old, new))
    )
    pool.pair(_in_block_by_rule, where(_lists_fewer_or_more))
    _match_uncharted(pool)
    renames = Renames(forward, backward, rewrites)
    match_renamed(pool, renames, rewrites)
    reworded = changed.sharing(_rule)
    edited.match_reworded(reworded, lambda: renames.names)
    reworded.pair(of_whole_file, if_as_many)
    reworded.where(_may_have_moved).pair(
        _rule, by_resemblance(lambda old, new: is_reworded(old, new) and lookalikes.may_travel(old, new))
    )
    _match_likely_renames(pool, moved, gone=old_paths - new_paths, come=new_paths - old_paths)
    spare = pool.where(lambda item: item.is_touched)
    matched = [(old, old.partner) for old in olds if old.partner] if spare.olds or spare.news else []
    return list(edited.repeats(spare, matched))


def _match_same_message(pool: Pool, edited: EditedLines, lookalikes: Lookalikes) -> list[tuple[Item, Item]]:
    """Returns the pairs that only their source line ties, which may be all that shows a file's new name."""
    if_moved, if_edited = where(lookalikes.is_moved), where(lookalikes.is_edited)
    for neighbours in (*_BOTH_SIDES, *_TWO_ON_ONE_SIDE):
        pool.pair(partial(_among_neighbours, neighbours), if_as_many)
    for neighbours in _BOTH_SIDES:
        pool.pair(partial(_among_neighbours, neighbours), by_surroundings)
    edited.match_edited(pool)
    for neighbours in _ONE_SIDE:
        pool.pair(partial(_among_neighbours, neighbours), by_surroundings)
    pool.where(_may_have_moved).pair(lambda item: item.gists, by_resemblance(lookalikes.may_travel))
    pool.pair(_with_source_in_file, if_moved)
    pool.where(_may_have_moved).pair(_before_same_tokens, if_moved)
    edited.match_rewrapped(pool)
    pool.pair(partial(_in_region, Changes.block), if_edited)
    moved = pool.pair(_with_moved_source, if_moved)
    pool.pair(partial(_in_region, Changes.hunk), if_edited)
    pool.pair(lookalikes.in_moved_function, if_edited)
    pool.pair(near_moved_lines, where(lookalikes.is_moved_and_edited))
    return moved


def _rule(item: Item) -> list[Hashable]:
    return [(item.entry.diagnostic.tool, rule(item.entry.diagnostic.code))]


def _may_have_moved(item: Item) -> bool:
    return item.changes.may_have_moved(item.own_path, item.own_line)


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


def _among_neighbours(offsets: Sequence[int], item: Item) -> list[Hashable]:
    own = item.changes.text(item.own_path, item.own_line)
    if own is None:
        return []
    neighbours = item.changes.texts_around(item.own_path, item.own_line, offsets)
    are_telling = all if offsets in _TWO_ON_ONE_SIDE else any
    if not (neighbours and are_telling(map(_WORD.search, neighbours))):
        return []
    return [(words, own, *neighbours) for words in item.gists]


def _among_neighbours_in_file(offsets: Sequence[int], item: Item) -> list[Hashable]:
    return [(item.path, key) for key in _among_neighbours(offsets, item)]


def _before_same_tokens(item: Item) -> list[Hashable]:
    run = run_from(item.changes, item.own_path, item.own_line, item.entry.diagnostic.column or 0)
    return [(words, run) for words in item.gists] if run else []


def _with_source(item: Item) -> list[Hashable]:
    return [(item.path, source) for source in _sources(item)]


def _with_source_in_file(item: Item) -> list[Hashable]:
    return [(item.path, words, source) for source in _sources(item) for words in item.gists]


def _with_moved_source(item: Item) -> list[Hashable]:
    """A line that is still where it was has not moved to another file."""
    if not item.uncharted and not item.is_touched:
        return []
    return [(words, source) for source in _sources(item) for words in item.gists]


def _in_region(region_of: Callable[[Changes, str, int], int | None], item: Item) -> list[Hashable]:
    region = region_of(item.changes, item.own_path, item.own_line)
    return [] if region is None else [(item.path, region, words) for words in item.gists]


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
    uncharted.pair(lambda item: [(item.path, words) for words in item.gists])
    uncharted.pair(_with_source, by_fault(restates))
    uncharted.pair(_line_alone, by_fault(restates))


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
