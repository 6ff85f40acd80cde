"""The diagnostics that are still unmatched, and the pairing of those that share a key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

from bot.compare.entries import Entry
from bot.compare.message_identity import without_counts
from bot.diff.changes import Changes
from bot.diff.syntax import share_kept

# The share of its words that an edited line keeps.
_STILL_THERE = 0.6


@dataclass(slots=True, eq=False)
class Item:
    """An entry of either side, while it is being matched."""

    entry: Entry
    changes: Changes  # As seen from the item's own side.
    # Its place on its own side: "" and 0 where it has none.
    own_path: str
    own_line: int
    # Its place in the head's terms. `line` is None where the patch removed it.
    path: str
    line: int | None
    uncharted: bool  # The patch does not show how its file changed.
    partner: "Item | None" = None
    _gists: tuple[str, ...] = ()

    @property
    def gists(self) -> tuple[str, ...]:
        """Its wordings, without the numbers that change as the code grows."""
        if not self._gists:
            self._gists = tuple(map(without_counts, self.entry.wordings))
        return self._gists

    @property
    def test(self) -> str:
        return self.entry.diagnostic.test or ""

    @property
    def code(self) -> str:
        return self.changes.code(self.own_path, self.own_line)

    @property
    def block(self) -> int | None:
        return self.changes.block(self.own_path, self.own_line)

    @property
    def is_touched(self) -> bool:
        return self.changes.touches(self.own_path, self.own_line)


Keys = Callable[[Item], Iterable[Hashable]]
Pairing = Callable[[list[Item], list[Item]], Iterable[tuple[Item, Item]]]


def in_order(olds: list[Item], news: list[Item]) -> Iterable[tuple[Item, Item]]:
    """Pair twins from the top. The side that has more passes over those that break the others' shift."""
    if len(olds) == len(news) == 1:
        return ((olds[0], news[0]),)
    olds, news = sorted(olds, key=_position), sorted(news, key=_position)
    if len(olds) <= len(news):
        return zip(olds, _aligned(olds, news), strict=True)
    return zip(_aligned(news, olds), news, strict=True)


def if_as_many(olds: list[Item], news: list[Item]) -> Iterable[tuple[Item, Item]]:
    """Where one side has a twin more, a later pass may know which."""
    return in_order(olds, news) if len(olds) == len(news) else ()


def _position(item: Item) -> tuple[str, int, int]:
    return item.path, item.own_line, item.entry.diagnostic.column or 0


def _aligned(few: list[Item], many: list[Item]) -> Iterator[Item]:
    at = shift = 0
    for done, item in enumerate(few):
        last = len(many) - len(few) + done
        while at < last and _is_nearer(many[at + 1], many[at], item.path, item.own_line + shift):
            at += 1
        shift = many[at].own_line - item.own_line
        yield many[at]
        at += 1


def _is_nearer(later: Item, earlier: Item, path: str, line: int) -> bool:
    if not later.path == earlier.path == path or later.own_line == earlier.own_line:
        return False
    return abs(later.own_line - line) <= abs(earlier.own_line - line)


class Pool:
    """The base's items are `olds`, and the head's `news`."""

    def __init__(self, olds: Iterable[Item], news: Iterable[Item]) -> None:
        self.olds, self.news = _single(olds), _single(news)

    def where(self, wanted: Callable[[Item], object]) -> "Pool":
        return Pool(filter(wanted, self.olds), filter(wanted, self.news))

    def sharing(self, keys: Keys) -> "Pool":
        """The items with a key that the other side has too."""
        olds, news = _grouped(self.olds, keys), _grouped(self.news, keys)
        sharers = {item for key in olds.keys() & news.keys() for side in (olds, news) for item in side[key]}
        return self.where(sharers.__contains__)

    def pair(self, keys: Keys, pairing: Pairing = in_order) -> list[tuple[Item, Item]]:
        """Pair items that share a key, and take them out."""
        old_groups = _grouped(self.olds, keys) if self.news else {}
        new_groups = _grouped(self.news, keys) if old_groups else {}
        pairs = []
        for key, olds in old_groups.items():
            if news := new_groups.get(key):
                for old, new in pairing(_single(olds), _single(news)):
                    if old.path != new.path and _are_edited_in_place(old, new):
                        continue
                    old.partner, new.partner = new, old
                    pairs.append((old, new))
        if pairs:
            self.olds, self.news = _single(self.olds), _single(self.news)
        return pairs


def _are_edited_in_place(old: Item, new: Item) -> bool:
    """Whether each line has a like one in its place. Then two files are alike, and nothing has moved."""
    for item, other in ((old, new.changes), (new, old.changes)):
        path, line = (
            item.changes.other_path(item.own_path),
            item.changes.successor(item.own_path, item.own_line),
        )
        if not (path and line and share_kept(item.code, other.code(path, line)) >= _STILL_THERE):
            return False
    return True


def _single(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item.partner is None]


def _grouped(items: list[Item], keys: Keys) -> dict[Hashable, list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        for key in keys(item):
            group = groups[key]
            if not group or group[-1] is not item:
                group.append(item)
    return groups
