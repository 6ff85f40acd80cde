"""Which elements of two sequences correspond.

This is a patience diff over runs of several elements. `difflib` takes cubic time on repetitive text, and
whoever opens a pull request chooses the text.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

Link = tuple[int, int]  # An index in the old sequence, and one in the new.

# The length of the runs that each round seeks. 0 extends the links that there are.
_ROUNDS = (16, 8, 4, 0, 2, 1, 0)


def align(old: Sequence[str], new: Sequence[str]) -> list[Link]:
    """Equal elements, in order. Long shared runs are linked first, and then what lies between them."""
    links: list[Link] = []
    for length in _ROUNDS:
        for olds, news in list(gaps(links, len(old), len(new))):
            here, there = old[olds.start : olds.stop], new[news.start : news.stop]
            found = _shared_runs(length, here, there) if length else _shared_ends(here, there)
            links += ((olds[at], news[other]) for at, other in found)
        links.sort()
    return links


def gaps(links: Sequence[Link], old_length: int, new_length: int) -> Iterator[tuple[range, range]]:
    """The stretches between links in which both sequences have something."""
    start = other_start = 0
    for at, other in (*links, (old_length, new_length)):
        if at > start and other > other_start:
            yield range(start, at), range(other_start, other)
        start, other_start = at + 1, other + 1


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> Iterator[Link]:
    shorter = min(len(old), len(new))
    front = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    back = next((at for at in range(shorter - front) if old[~at] != new[~at]), shorter - front)
    yield from ((at, at) for at in range(front))
    yield from ((len(old) - at, len(new) - at) for at in range(back, 0, -1))


def _shared_runs(length: int, old: Sequence[str], new: Sequence[str]) -> Iterator[Link]:
    """Runs that occur equally often in both are taken to correspond in order."""
    here, there = _starts(length, old), _starts(length, new)
    starts = sorted(
        link
        for run, ats in here.items()
        if len(ats) == len(there.get(run, ()))
        for link in zip(ats, there[run], strict=True)
    )
    reached = other_reached = 0
    for at, other in _longest_rising(starts):
        for step in range(max(reached - at, other_reached - other, 0), length):
            yield at + step, other + step
        reached, other_reached = at + length, other + length


def _starts(length: int, sequence: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    starts = defaultdict(list)
    for at in range(len(sequence) - length + 1):
        starts[tuple(sequence[at : at + length])].append(at)
    return starts


def _longest_rising(links: Sequence[Link]) -> list[Link]:
    """The most links that do not cross, of some that are in the old sequence's order."""
    ends: list[int] = []
    ranks = []
    for _, other in links:
        rank = bisect_left(ends, other)
        ends[rank : rank + 1] = [other]
        ranks.append(rank)
    chosen: list[Link] = []
    for link, rank in zip(reversed(links), reversed(ranks), strict=True):
        if rank == len(ends) - len(chosen) - 1:
            chosen.append(link)
    return chosen[::-1]
