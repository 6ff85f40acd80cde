"""Which diagnostic of the base is which of the head."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial

from bot.compare.annotation_places import headline
from bot.compare.entries import Entry
from bot.compare.matching.failed_tests import match_tests
from bot.compare.matching.line_passes import match_code
from bot.compare.matching.pool import Item, Pool
from bot.compare.message_identity import without_counts, without_lines, wording
from bot.compare.random_values import without_random_values
from bot.compare.tools import is_about_many_files
from bot.diff.changes import Changes

Place = tuple[str | None, int | None]


def match(
    base: Sequence[Entry], head: Sequence[tuple[Entry, Place]], forward: Changes, backward: Changes
) -> list[tuple[Entry, Entry]]:
    """Each matched entry of the base, with its partner. The head's come with their place in the patch.

    An entry is in several pairs only where its line was wrapped, and the tool repeats itself on each piece.
    """

    @cache
    def is_uncharted(head_path: str) -> bool:
        return backward.is_uncharted(head_path) or forward.is_uncharted(backward.other_path(head_path) or "")

    olds = [_old_item(entry, forward, is_uncharted) for entry in base]
    news = [
        Item(entry, backward, path or "", line or 0, path or "", line, is_uncharted(path or ""))
        for entry, (path, line) in head
    ]

    packages: defaultdict[str, tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((olds, news)):
        for item in items:
            packages[item.entry.diagnostic.package][side].append(item)
    # Namesakes stay within their package. One whose package is not known may then be any of them.
    repeats = [pair for items in packages.values() for pair in _match_within(Pool(*items), forward, backward)]
    if "" in packages and len(packages) > 1:
        unknown_olds, unknown_news = packages[""]
        repeats += _match_within(Pool(unknown_olds, news), forward, backward)
        repeats += _match_within(Pool(olds, unknown_news), forward, backward)
    pairs = [(item, item.partner) for item in olds if item.partner]
    return [(old.entry, new.entry) for old, new in (*pairs, *repeats)]


def _match_within(pool: Pool, forward: Changes, backward: Changes) -> Sequence[tuple[Item, Item]]:
    match_tests(pool.where(lambda item: item.test), forward, backward)
    pool.where(lambda item: is_about_many_files(item.entry.diagnostic)).pair(_by_message)
    repeats = match_code(pool.where(lambda item: item.own_line and not item.test), forward, backward)
    _match_unplaced(pool.where(lambda item: not item.test))
    return repeats


def _old_item(entry: Entry, forward: Changes, is_uncharted: Callable[[str], bool]) -> Item:
    path, line = entry.diagnostic.path or "", entry.diagnostic.line or 0
    new_path = forward.other_path(path)
    if new_path is None:
        return Item(entry, forward, path, line, path, None, forward.is_uncharted(path))
    new_line, depth = forward.follow(path, line)
    return Item(entry, forward, path, line, new_path, None if depth else new_line, is_uncharted(new_path))


def _match_unplaced(pool: Pool) -> None:
    unplaced = pool.where(lambda item: not item.own_line)
    for loosen in (str, without_lines, without_counts, _without_any_values):
        unplaced.pair(partial(_with_context, loosen))
    pool.pair(_as_notice)


def _without_any_values(words: str) -> str:
    return without_counts(without_random_values(words))


def _with_context(loosen: Callable[[str], str], item: Item) -> list[Hashable]:
    context = loosen(wording(item.entry.diagnostic.context or ""))
    return [(item.path, loosen(words), context) for words in item.entry.wordings]


def _as_notice(item: Item) -> list[Hashable]:
    """Keys that pair a notice with no place and the same notice as the other side's annotations place it."""
    if item.own_path and not any(occurrence.annotated for occurrence in item.entry.occurrences):
        return []
    head_lacks_place = item.changes.backwards != bool(item.own_path)
    return [(headline(item.entry.diagnostic.message), head_lacks_place)]


def _by_message(item: Item) -> list[Hashable]:
    return list(item.entry.wordings)
