"""Which job, step or artifact of the base is which of the head."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product

_WORD = re.compile(r"[^\W\d_]+(?:\+\+|#)?|\d+(?:\.\d+)*")
# Beyond this many candidate pairs, leftovers are paired in order, which keeps the cost linear.
_MOST_CANDIDATES = 100_000
# Words that stand where a version would.
_VERSION_WORDS = frozenset({"latest", "v", "x", "rc", "dev"})
_FILE_TYPES = frozenset({"txt", "log", "gz"})


def pair_names(head: Sequence[str], base: Sequence[str]) -> list[tuple[int | None, int | None]]:
    """Pair indexes by name, then by likeness. The head's come in order, then the base's leftovers."""
    partner: dict[int, int] = {}
    head_words, base_words = [_words(name) for name in head], [_words(name) for name in base]

    def leftovers() -> tuple[list[int], list[int]]:
        taken = set(partner.values())
        return [h for h in range(len(head)) if h not in partner], [
            b for b in range(len(base)) if b not in taken
        ]

    def closest(heads: list[int], bases: list[int]) -> Iterator[tuple[int, int]]:
        if len(heads) * len(bases) > _MOST_CANDIDATES:
            return zip(heads, bases, strict=False)
        ranked = sorted(product(heads, bases), key=lambda p: -_likeness(head_words[p[0]], base_words[p[1]]))
        return _one_to_one(ranked)

    for heads, bases in _grouped(*leftovers(), head.__getitem__, base.__getitem__):
        partner.update(zip(heads, bases, strict=False))
    for heads, bases in _grouped(
        *leftovers(), lambda h: _shape(head_words[h]), lambda b: _shape(base_words[b])
    ):
        partner.update(closest(heads, bases))
    heads, bases = leftovers()
    if len(heads) * len(bases) <= _MOST_CANDIDATES:
        extended = [(h, b) for h, b in product(heads, bases) if _extends(head_words[h], base_words[b])]
        extended.sort(key=lambda pair: -_likeness(head_words[pair[0]], base_words[pair[1]]))
        partner.update(_one_to_one(extended))
    return [*((h, partner.get(h)) for h in range(len(head))), *((None, b) for b in leftovers()[1])]


def _words(name: str) -> tuple[str, ...]:
    # A commit's hash in an artifact's name differs on every run, as a version does.
    words = _WORD.findall(re.sub(r"\b(?=[a-f]*\d)[0-9a-f]{7,64}\b", "0", name.casefold()))
    return tuple(word for word in words if word not in _FILE_TYPES)


def _shape(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(word for word in words if not word[0].isdigit() and word not in _VERSION_WORDS))


def _extends(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether a name only gained words, as when a matrix gains an axis. Linux never stands in for Windows."""
    short, long = sorted((set(_shape(one)), set(_shape(other))), key=len)
    return bool(short) and one[0] == other[0] and short <= long


def _likeness(one: Sequence[str], other: Sequence[str]) -> float:
    in_place = sum(a == b for a, b in zip(one, other, strict=False))
    anywhere = (Counter(one) & Counter(other)).total()
    return (in_place + anywhere) / (len(one) + len(other) or 1)


def _grouped(
    heads: list[int],
    bases: list[int],
    head_key: Callable[[int], Hashable],
    base_key: Callable[[int], Hashable],
) -> list[tuple[list[int], list[int]]]:
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for h in heads:
        groups[head_key(h)][0].append(h)
    for b in bases:
        groups[base_key(b)][1].append(b)
    return list(groups.values())


def _one_to_one(ranked: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    heads: set[int] = set()
    bases: set[int] = set()
    for h, b in ranked:
        if h not in heads and b not in bases:
            heads.add(h)
            bases.add(b)
            yield h, b
