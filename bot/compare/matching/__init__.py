"""Which diagnostic of the base is which of the head, one to one."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial

from bot.compare import testnames
from bot.compare.entries import MOST_ON_A_LINE, Entry, is_reported
from bot.compare.matching.code import match_code
from bot.compare.matching.pool import Item, Pool
from bot.compare.notices import headline
from bot.compare.testruns import Edits
from bot.compare.wording import template, without_counts, without_lines, wording
from bot.diff.changes import Changes

Place = tuple[str | None, int | None]


def match(
    base: Sequence[Entry], head: Sequence[tuple[Entry, Place]], forward: Changes, backward: Changes
) -> dict[Entry, Entry]:
    """Each matched entry of the base, with its partner. The head's come with their place in the patch."""

    @cache
    def is_uncharted(head_path: str) -> bool:
        return backward.is_uncharted(head_path) or forward.is_uncharted(backward.other_path(head_path) or "")

    olds = [_old_item(entry, forward, is_uncharted) for entry in base]
    news = [
        Item(entry, backward, path or "", line or 0, path or "", line, is_uncharted(path or ""))
        for entry, (path, line) in head
    ]

    pool = Pool(olds, news)
    _match_tests(pool.where(_test), forward, backward)
    pool.where(_is_about_many_files).pair(_by_message)
    match_code(pool.where(lambda item: item.own_line and not _test(item)), forward, backward)
    _match_unplaced(pool.where(lambda item: not _test(item)))
    return {item.entry: item.partner.entry for item in olds if item.partner}


def _old_item(entry: Entry, forward: Changes, is_uncharted: Callable[[str], bool]) -> Item:
    path, line = entry.diagnostic.path or "", entry.diagnostic.line or 0
    new_path = forward.other_path(path)
    if new_path is None:
        return Item(entry, forward, path, line, path, None, forward.is_uncharted(path))
    new_line, depth = forward.follow(path, line)
    return Item(entry, forward, path, line, new_path, None if depth else new_line, is_uncharted(new_path))


def _match_unplaced(pool: Pool) -> None:
    unplaced = pool.where(lambda item: not item.own_line)
    for loosen in (str, without_lines, without_counts):
        unplaced.pair(partial(_with_context, loosen))
    pool.pair(_as_notice)


def _with_context(loosen: Callable[[str], str], item: Item) -> list[Hashable]:
    context = loosen(wording(item.entry.diagnostic.context or ""))
    return [(item.path, loosen(words), context) for words in item.entry.wordings]


def _as_notice(item: Item) -> list[Hashable]:
    """A notice has its place only on a side whose annotations were read. The key names the other side."""
    if item.own_path and not any(occurrence.annotated for occurrence in item.entry.occurrences):
        return []
    head_lacks_place = item.changes.backwards != bool(item.own_path)
    return [(headline(item.entry.diagnostic.message), head_lacks_place)]


def _is_about_many_files(item: Item) -> bool:
    """Pylint puts duplicated code and import cycles at the top of whichever module it read last."""
    return item.entry.diagnostic.code in ("R0801", "R0401")


def _by_message(item: Item) -> list[Hashable]:
    return list(item.entry.wordings)


def _test(item: Item) -> str:
    return item.entry.diagnostic.test or ""


def _match_tests(pool: Pool, forward: Changes, backward: Changes) -> None:
    pool.pair(lambda item: [_test(item)])
    _match_respelt_tests(pool, forward)
    edits = {forward: Edits(forward), backward: Edits(backward)}

    def when_redefined(item: Item) -> list[Hashable]:
        """A test that was moved keeps its name, and one that was renamed keeps its assertion."""
        test, diagnostic = _test(item), item.entry.diagnostic
        failure = testnames.parameters(test), template(wording(diagnostic.message))
        if item.own_line and item.uncharted:
            renamed = [(item.path, wording(diagnostic.message))] if edits[item.changes].defines(test) else []
            return [(testnames.own_name(test), item.own_line, failure), *renamed]
        if not edits[item.changes].defines(test):
            return []
        return [
            (testnames.own_name(test), failure),
            *([(item.path, item.line, failure)] if item.line else []),
        ]

    def when_parametrised(item: Item) -> list[Hashable]:
        """A test that gains cases fails in one of them as it did alone. The key names the side with cases."""
        test = _test(item)
        if not edits[item.changes].defines(test):
            return []
        head_has_cases = item.changes.backwards == bool(testnames.parameters(test))
        return [(item.path, testnames.own_name(test), wording(item.entry.diagnostic.message), head_has_cases)]

    def when_regrouped(item: Item) -> list[Hashable]:
        """A class, module or suite that is renamed renames each test in it."""
        test = _test(item)
        if not edits[item.changes].defines_group_of(test):
            return []
        name = testnames.own_name(test), testnames.parameters(test)
        return [(name, item.path, item.line), (name, template(wording(item.entry.diagnostic.message)))]

    pool.pair(when_redefined)
    pool.pair(when_regrouped)
    pool.pair(when_parametrised)
    pool.pair(_when_renumbered)


def _when_renumbered(item: Item) -> list[Hashable]:
    """Runners number the cases that they cannot name, so adding one renames those after it."""
    if not (item.line and item.changes.lists(item.own_path)):
        return []
    message = wording(item.entry.diagnostic.message)
    return [(item.path, item.line, testnames.unnumbered(_test(item)), message)]


def _match_respelt_tests(pool: Pool, forward: Changes) -> None:
    renames = testnames.module_renames(forward.renames)
    index = testnames.IdIndex((testnames.words(_test(new)), new) for new in pool.news)
    for old in pool.olds:
        words = testnames.words(_test(old))
        renamed = testnames.renamed(words, renames)
        candidates = index.exactly(renamed) or index.exactly(words)
        if not candidates:
            # Only a log and a report qualify one test differently.
            namesakes = index.find(renamed)[:MOST_ON_A_LINE]
            candidates = [new for new in namesakes if is_reported(new.entry) != is_reported(old.entry)]
        if new := next((new for new in candidates if not new.partner), None):
            old.partner, new.partner = new, old
