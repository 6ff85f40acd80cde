"""Which diagnostic of the base is which of the head: one to one, from the surest pass to the loosest."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from bot.compare import testnames
from bot.compare.changes import Changes
from bot.compare.entries import MOST_ON_A_LINE, Entry, distance, is_reported
from bot.compare.notices import headline
from bot.compare.paths import basename
from bot.compare.wording import same_fault, share_a_name, squeeze, without_counts, without_lines, wording
from bot.model.scan import Diagnostic, Kind

_WORD = re.compile(r"\w")
# The lines around a diagnostic's own that moved code is first tried with.
_NEIGHBOURHOODS = ((-2, -1, 0, 1, 2), (-1, 0, 1), (-1, 0), (0, 1))


@dataclass(slots=True, eq=False)
class _Item:
    entry: Entry
    changes: Changes  # As seen from the item's own side.
    own_path: str
    own_line: int
    column: int | None
    # Its place in the head's terms. `line` is None where the patch removed it.
    path: str
    line: int | None
    partner: "_Item | None" = None

    @property
    def uncharted(self) -> bool:
        return self.changes.is_uncharted(self.own_path)

    @property
    def sources(self) -> list[str]:
        quoted = squeeze(self.entry.diagnostic.source or "")
        return [text for text in (quoted, self.changes.text(self.own_path, self.own_line)) if text]

    @property
    def loose_wordings(self) -> list[str]:
        return [without_counts(words) for words in self.entry.wordings]


Keys = Callable[[_Item], Iterable[Hashable]]
Pairing = Callable[[list[_Item], list[_Item]], Iterable[tuple[_Item, _Item]]]
Place = tuple[str | None, int | None]


def match(
    base: Sequence[Entry], head: Sequence[tuple[Entry, Place]], forward: Changes, backward: Changes
) -> dict[Entry, Entry]:
    """Each matched entry of the base, with its partner. The head's come with their place in the patch."""
    olds = [_old_item(entry, forward) for entry in base]
    news = [_item(entry, place, backward) for entry, place in head]
    tests = _Pool(*([item for item in side if item.entry.diagnostic.test] for side in (olds, news)))
    _match_tests(tests, forward)
    rest = [[item for item in side if not item.entry.diagnostic.test] for side in (olds, news)]
    _match_placed(_Pool(*([item for item in side if item.own_line] for side in rest)))
    _match_unplaced(_Pool(*([item for item in side if not item.partner] for side in rest)))
    return {item.entry: item.partner.entry for item in olds if item.partner}


def _item(entry: Entry, place: Place, changes: Changes) -> _Item:
    path, line = place[0] or "", place[1] or 0
    return _Item(entry, changes, path, line, entry.diagnostic.column, path, line)


def _old_item(entry: Entry, forward: Changes) -> _Item:
    item = _item(entry, (entry.diagnostic.path, entry.diagnostic.line), forward)
    if forward.lists(item.path):
        new_path = forward.other_path(item.path)
        line, depth = forward.follow(item.path, item.own_line)
        item.path, item.line = new_path or item.path, None if depth or not new_path else line
    return item


class _Pool:
    """What the passes so far have left of both sides."""

    def __init__(self, olds: list[_Item], news: list[_Item]) -> None:
        self.olds, self.news = olds, news

    def pair(self, keys: Keys, pairing: Pairing | None = None) -> list[tuple[_Item, _Item]]:
        """Pair the items that share a key."""
        if not self.olds or not self.news:
            return []
        old_groups, new_groups = _grouped(self.olds, keys), _grouped(self.news, keys)
        pairs = []
        for key, olds in old_groups.items():
            if news := new_groups.get(key):
                olds, news = (
                    [old for old in olds if not old.partner],
                    [new for new in news if not new.partner],
                )
                for old, new in (pairing or _in_order)(olds, news):
                    old.partner, new.partner = new, old
                    pairs.append((old, new))
        if pairs:
            self.prune()
        return pairs

    def prune(self) -> None:
        self.olds = [old for old in self.olds if not old.partner]
        self.news = [new for new in self.news if not new.partner]


def _grouped(items: list[_Item], keys: Keys) -> dict[Hashable, list[_Item]]:
    groups: dict[Hashable, list[_Item]] = defaultdict(list)
    for item in items:
        for key in keys(item):
            group = groups[key]
            if not group or group[-1] is not item:
                group.append(item)
    return groups


def _position(item: _Item) -> tuple[str, int, int]:
    return item.path, item.own_line, item.column or 0


def _in_order(olds: list[_Item], news: list[_Item]) -> Iterable[tuple[_Item, _Item]]:
    """Pair twins from the top. The side that has more passes over those that break the others' shift."""
    if len(olds) == len(news) == 1:
        return ((olds[0], news[0]),)
    olds, news = sorted(olds, key=_position), sorted(news, key=_position)
    if len(olds) <= len(news):
        return zip(olds, _aligned(olds, news), strict=True)
    return zip(_aligned(news, olds), news, strict=True)


def _aligned(few: list[_Item], many: list[_Item]) -> Iterator[_Item]:
    at = shift = 0
    for done, item in enumerate(few):
        expected = item.own_line + shift
        last = len(many) - len(few) + done
        while at < last and _is_nearer(many[at + 1], many[at], item.path, expected):
            at += 1
        shift = many[at].own_line - item.own_line
        yield many[at]
        at += 1


def _is_nearer(one: _Item, other: _Item, path: str, line: int) -> bool:
    same_file = one.path == other.path == path
    return (
        same_file
        and one.own_line != other.own_line
        and abs(one.own_line - line) <= abs(other.own_line - line)
    )


def _match_placed(pool: _Pool) -> None:
    old_paths, new_paths = {old.path for old in pool.olds}, {new.path for new in pool.news}
    pool.pair(_at_charted_place)
    pool.pair(_on_charted_line)
    pool.pair(lambda item: () if item.uncharted else _line_alone(item), _by_fault)
    for around in _NEIGHBOURHOODS:
        pool.pair(partial(_with_neighbours, around))
    pool.pair(_with_source_in_file)
    pool.pair(partial(_in_region, Changes.block))
    moved = pool.pair(_with_moved_source)
    pool.pair(partial(_in_region, Changes.hunk))
    _match_uncharted(pool)
    _match_likely_renames(pool, moved, gone=old_paths - new_paths, come=new_paths - old_paths)


def _at_charted_place(item: _Item) -> list[Hashable]:
    if item.line is None or item.uncharted:
        return []
    return [(item.path, item.line, item.column, words) for words in item.entry.wordings]


def _on_charted_line(item: _Item) -> list[Hashable]:
    if item.line is None or item.uncharted:
        return []
    return [(item.path, item.line, words) for words in item.entry.wordings]


def _line_alone(item: _Item) -> list[Hashable]:
    return [] if item.line is None else [(item.path, item.line)]


def _by_fault(olds: list[_Item], news: list[_Item]) -> Iterator[tuple[_Item, _Item]]:
    """Pair what is said of one line of code, where it is the same fault in other words."""
    candidates = news[:MOST_ON_A_LINE]
    for old in olds[:MOST_ON_A_LINE]:
        said = _after_rename(old)
        alike = [new for new in candidates if _restates(said, new.entry)]
        if alike:
            nearest = min(alike, key=lambda new: distance(said, new.entry.diagnostic))
            candidates.remove(nearest)
            yield old, nearest


def _after_rename(old: _Item) -> Diagnostic:
    """Messages name their own module, and follow its file's name."""
    diagnostic = old.entry.diagnostic
    if old.path == old.own_path:
        return diagnostic
    stem, new_stem = PurePosixPath(old.own_path).stem, PurePosixPath(old.path).stem
    message = re.sub(rf"\b{re.escape(stem)}\b", lambda _: new_stem, diagnostic.message)
    return replace(diagnostic, message=message)


def _restates(old: Diagnostic, entry: Entry) -> bool:
    new = entry.diagnostic
    if any(same_fault(old, said) for said in {sighting.shown for sighting in entry.sightings}):
        return True
    # Two compilers share no codes, but they point at the same name.
    return old.tool != new.tool and share_a_name(wording(old.message), wording(new.message)) is True


def _with_neighbours(around: Sequence[int], item: _Item) -> list[Hashable]:
    if item.changes.text(item.own_path, item.own_line) is None:
        return []
    lines = [item.changes.text(item.own_path, item.own_line + offset) for offset in around]
    if None in lines or not _WORD.search("".join(filter(None, lines))):
        return []
    return [(words, *lines) for words in item.loose_wordings]


def _with_source(item: _Item) -> list[tuple[str, str]]:
    # A lone brace is the same text everywhere.
    sources = [source for source in item.sources if _WORD.search(source)]
    return [(words, source) for source in sources for words in item.loose_wordings]


def _with_source_in_file(item: _Item) -> list[Hashable]:
    return [(item.path, key) for key in _with_source(item)]


def _with_moved_source(item: _Item) -> Sequence[Hashable]:
    return _with_source(item) if item.changes.may_differ(item.own_path) else ()


def _in_region(region_of: Callable[[Changes, str, int], int | None], item: _Item) -> list[Hashable]:
    region = region_of(item.changes, item.own_path, item.own_line)
    return [] if region is None else [(item.path, region, words) for words in item.loose_wordings]


def _match_uncharted(pool: _Pool) -> None:
    """In a file with no patch, any line may have gone anywhere."""

    def uncharted(keys: Keys) -> Keys:
        return lambda item: keys(item) if item.uncharted else ()

    pool.pair(uncharted(lambda item: [(item.path, item.column, words) for words in item.entry.wordings]))
    pool.pair(uncharted(lambda item: [(item.path, words) for words in item.entry.wordings]))
    pool.pair(uncharted(lambda item: [(item.path, words) for words in item.loose_wordings]))
    pool.pair(_source_alone, _by_fault)
    pool.pair(uncharted(_line_alone), _by_fault)


def _source_alone(item: _Item) -> list[Hashable]:
    if not item.changes.may_differ(item.own_path):
        return []
    return [(item.path, source) for source in item.sources if _WORD.search(source)]


def _match_likely_renames(
    pool: _Pool, moved: list[tuple[_Item, _Item]], gone: set[str], come: set[str]
) -> None:
    """With no patch, a file that fell silent is the one that took up its complaints."""

    def telltales(item: _Item) -> list[Hashable]:
        if not item.uncharted or (item.path not in gone and item.path not in come):
            return []
        marks = (basename(item.path), (item.own_line, item.column))
        return [(words, mark) for words in item.entry.wordings for mark in marks]

    pairs = [*moved, *pool.pair(telltales)]
    renames = {old.path: new.path for old, new in pairs if old.path in gone and new.path in come}
    if renames:
        for old in pool.olds:
            old.path = renames.get(old.path, old.path) if old.uncharted else old.path
        _match_uncharted(pool)


def _match_unplaced(pool: _Pool) -> None:
    def with_context(loosen: Callable[[str], str]) -> Keys:
        def keys(item: _Item) -> list[Hashable]:
            context = loosen(wording(item.entry.diagnostic.context or ""))
            return (
                []
                if item.own_line
                else [(item.path, loosen(words), context) for words in item.entry.wordings]
            )

        return keys

    for loosen in (str, without_lines, without_counts):
        pool.pair(with_context(loosen))
    pool.pair(_as_notice)


def _as_notice(item: _Item) -> list[Hashable]:
    """A notice has its place only on a side whose annotations were read."""
    entry = item.entry
    if entry.diagnostic.kind is Kind.CI or not item.own_path:
        return [(headline(entry.diagnostic.message), item.changes.backwards)]
    if any(sighting.annotated for sighting in entry.sightings):
        return [(headline(entry.diagnostic.message), not item.changes.backwards)]
    return []


def _match_tests(pool: _Pool, forward: Changes) -> None:
    def words(item: _Item) -> testnames.Words:
        return testnames.words(item.entry.diagnostic.test or "")

    renames = testnames.module_renames(forward.renames)
    pool.pair(lambda item: [item.entry.diagnostic.test])
    index = testnames.IdIndex((words(new), new) for new in pool.news)
    for old in pool.olds:
        name = testnames.renamed(words(old), renames)
        candidates = index.exactly(name) or index.exactly(words(old))
        if not candidates:
            # Only a log and a report qualify one test differently.
            reported = is_reported(old.entry)
            candidates = [
                new for new in index.find(name)[:MOST_ON_A_LINE] if is_reported(new.entry) != reported
            ]
        if new := next((new for new in candidates if not new.partner), None):
            old.partner, new.partner = new, old
