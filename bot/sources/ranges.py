"""Decides which parts of a remote zip to fetch."""

import posixpath
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple
from zipfile import ZipInfo

from bot.limits import GUESSED_SHARE, KB, MAX_FETCHED_BYTES, MAX_RANGES, MIN_GUESSED_BYTES
from bot.sources.file_name_filter import Promise, extension, is_archive_name, promise
from bot.sources.zips import entry_name

# A gap this small costs less to fetch than another request does.
_SMALL_GAP = 2 * KB
# How many files named as something else are fetched in case they are reports, and how large.
_LONG_SHOTS = 10
_LONG_SHOT_BYTES = 32 * KB


class Span(NamedTuple):
    start: int
    stop: int


class Member(NamedTuple):
    """A file that may be a log or report, and where its header and data lie."""

    info: ZipInfo
    name: str
    span: Span
    promise: Promise

    @property
    def size(self) -> int:
        return self.span.stop - self.span.start


def candidates(infos: Sequence[ZipInfo], directory_start: int) -> list[Member]:
    """The files worth a look, likeliest first.

    Generated documentation and data come by the thousand, so a file that is unlike its neighbours is
    likelier than one of many.
    """
    starts = sorted({info.header_offset for info in infos if info.header_offset < directory_start})
    stops = dict(pairwise([*starts, directory_start]))
    members = []
    for info in infos:
        name, start = entry_name(info.filename), info.header_offset
        if start >= 0 and start in stops and not name.endswith("/"):
            members.append(Member(info, name, Span(start, stops.pop(start)), promise(name)))
    members = [member for member in members if member.promise is not Promise.NONE and not _is_product(member)]
    families = Counter(map(_family, members))
    kinds = Counter(extension(member.name) for member in members)
    members.sort(key=lambda m: (-m.promise, families[_family(m)], kinds[extension(m.name)], m.size))
    long_shots = [m for m in members if m.promise is Promise.LITTLE and m.size <= _LONG_SHOT_BYTES]
    return [member for member in members if member.promise > Promise.LITTLE] + long_shots[:_LONG_SHOTS]


def affordable(members: Sequence[Member], size: int) -> Sequence[Member]:
    """As many of `members`, in order, as the limits allow from a zip of `size` bytes."""
    likely = [m for m in members if m.promise is Promise.MUCH and m.size <= MAX_FETCHED_BYTES]
    chosen = _extended([], likely, MAX_FETCHED_BYTES)
    allowance = max(MIN_GUESSED_BYTES, int(size * GUESSED_SHARE))
    others = [m for m in members if m.promise < Promise.MUCH and m.size <= allowance]
    return _extended(chosen, others, min(MAX_FETCHED_BYTES, _cost(chosen) + allowance))


def coalesce(spans: Iterable[Span]) -> list[Span]:
    """Ranges that cover `spans`. Where there would be too many, the narrowest gaps are fetched too."""
    ordered = sorted(spans)
    if not ordered:
        return []
    gaps = [Span(a.stop, b.start) for a, b in pairwise(ordered) if b.start - a.stop > _SMALL_GAP]
    kept = sorted(sorted(gaps, key=lambda gap: gap.start - gap.stop)[: MAX_RANGES - 1])
    edges = [ordered[0].start, *(edge for gap in kept for edge in gap), ordered[-1].stop]
    return list(map(Span, edges[::2], edges[1::2]))


def _extended(chosen: list[Member], more: list[Member], budget: int) -> list[Member]:
    count = bisect_right(range(1, len(more) + 1), budget, key=lambda count: _cost(chosen + more[:count]))
    return chosen + more[:count]


def _cost(members: Iterable[Member]) -> int:
    return sum(stop - start for start, stop in coalesce(member.span for member in members))


def _family(member: Member) -> tuple[str, str]:
    return posixpath.dirname(member.name), extension(member.name)


def _is_product(member: Member) -> bool:
    """A large archive whose name says nothing of logs or tests is a release, or a site to deploy."""
    is_archive = is_archive_name(member.name.removesuffix(".gz"))
    return is_archive and member.promise is Promise.SOME and member.size > MIN_GUESSED_BYTES
