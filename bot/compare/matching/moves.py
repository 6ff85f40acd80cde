"""Diagnostics on code that was moved and lightly edited, known by a like line beside a like neighbour."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from itertools import product

from bot.compare.entries import MOST_ON_A_LINE
from bot.compare.matching.pool import Item, Pairing, in_order
from bot.diff.syntax import LONGEST_LINE

_WORD = re.compile(r"\w+")
_ALIKE = 0.6
# Shorter lines, such as `return None`, resemble one another everywhere.
_SHORTEST, _SHORTEST_NEIGHBOUR = 16, 10
_NEAR, _SHORTEST_ANCHOR = 6, 12
_RAREST_WORDS = 3
_MOST_PAIRS = 100


def by_resemblance(fits: Callable[[Item, Item], bool]) -> Pairing:
    """Pair the most alike first, so that a look-alike does not take the place of the line itself."""

    def pairing(olds: list[Item], news: list[Item]) -> Iterator[tuple[Item, Item]]:
        scored = [(score, pair) for pair in _candidates(olds, news) if (score := _resemblance(*pair))]
        for _, (old, new) in sorted(scored, key=lambda each: -each[0]):
            if not (old.partner or new.partner) and fits(old, new):
                yield old, new

    return pairing


def by_surroundings(olds: list[Item], news: list[Item]) -> Iterator[tuple[Item, Item]]:
    """Pair twins. Where one side has more, those in the likest company are the same."""
    if len(olds) != len(news) and len(olds) * len(news) <= _MOST_PAIRS:
        in_turn = set(in_order(olds, news))
        pairs = sorted(product(olds, news), key=lambda pair: (-_company(*pair), pair not in in_turn))
        yield from ((old, new) for old, new in pairs if not (old.partner or new.partner))
    else:
        yield from in_order(olds, news)


def near_moved_lines(item: Item) -> list[Hashable]:
    """Keys that tie it to each changed line nearby, and so to its like in code that moved as a whole."""
    changes, path, line, block = item.changes, item.own_path, item.own_line, item.block
    if block is None:
        return []
    offsets = (
        step for step in range(-_NEAR, _NEAR + 1) if step and changes.block(path, line + step) == block
    )
    texts = ((step, changes.text(path, line + step) or "") for step in offsets)
    return [
        (words, step, text) for step, text in texts if len(text) >= _SHORTEST_ANCHOR for words in item.gists
    ]


def _candidates(olds: list[Item], news: list[Item]) -> Iterator[tuple[Item, Item]]:
    """Each old line with the new ones that have its rarest words. Trying all would take quadratic time."""
    having: dict[str, list[Item]] = defaultdict(list)
    for new in news:
        for word in _words(new):
            having[word].append(new)
    for old in olds:
        groups = sorted((having[word] for word in _words(old) if word in having), key=len)
        # A word that very many lines have picks out none of them.
        telling = [group for group in groups if len(group) <= MOST_ON_A_LINE] or groups
        found = (new for group in telling[:_RAREST_WORDS] for new in group[:MOST_ON_A_LINE])
        yield from ((old, new) for new in dict.fromkeys(found))


def _words(item: Item) -> list[str]:
    if len(_text(item)) < _SHORTEST:
        return []
    return list(dict.fromkeys(_WORD.findall(item.code[:LONGEST_LINE])))


def _resemblance(old: Item, new: Item) -> float:
    own = _overlap(_text(old), _text(new))
    if own < _ALIKE:
        return 0
    has_neighbour = any(_overlap_beside(old, new, step) >= _ALIKE for step in (-1, 1))
    return 2 * own + _company(old, new) if has_neighbour else 0


def _company(old: Item, new: Item) -> float:
    return sum(_overlap_beside(old, new, step) / abs(step) for step in (-2, -1, 1, 2))


def _overlap_beside(old: Item, new: Item, step: int) -> float:
    text = _text(old, step)
    return _overlap(text, _text(new, step)) if len(text) >= _SHORTEST_NEIGHBOUR else 0


def _text(item: Item, step: int = 0) -> str:
    """Its line, or one above or below it, past a blank one."""
    text = item.changes.text(item.own_path, item.own_line + step)
    if step and text == "":
        text = item.changes.text(item.own_path, item.own_line + step + (1 if step > 0 else -1))
    return (text or "")[:LONGEST_LINE]


def _overlap(one: str, other: str) -> float:
    """Compared by pairs of characters, so that a name which gains a prefix is still like itself."""
    pairs, others = _character_pairs(one), _character_pairs(other)
    return 2 * len(pairs & others) / (len(pairs) + len(others) or 1)


@lru_cache(1 << 12)
def _character_pairs(text: str) -> frozenset[str]:
    return frozenset(text[at : at + 2] for at in range(len(text) - 1))
