"""Fits a page into a number of bytes, by leaving out whole entries of its lists."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from bot.report.escape import fold

# GitHub's bound on a comment, in characters, and on a check run's summary, in bytes.
GITHUB_BYTES = 65_535


@dataclass(slots=True, kw_only=True)
class EntryList:
    """A list that may be cut. Its entries are written only as they are needed."""

    entries: Iterator[str]
    total: int
    # Such as "| A | B |\n| --- | --- |" for rows. Without it, each entry is a block of its own.
    table_head: str = ""
    in_open: int = 0  # How many entries stand before the fold.
    summary: Callable[[int], str]  # The fold's label, given how many entries it stands for.
    share: int = 1  # How many entries it takes on each turn, when lists compete for room.
    kept: list[str] = field(default_factory=list)

    def markdown(self) -> str:
        shown, folded = self.kept[: self.in_open], self.kept[self.in_open :]
        omitted = self.total - len(self.kept)
        notice = f"*{omitted:,} more not shown, to stay within GitHub's size limit.*" if omitted else ""
        rest = self.total - len(shown)
        behind = fold(self.summary(rest), blocks(self._join(folded), notice)) if rest else ""
        return blocks(self._join(shown), behind)

    def _join(self, entries: Sequence[str]) -> str:
        return "\n".join((self.table_head, *entries)) if self.table_head and entries else blocks(*entries)


Part = str | EntryList


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def lay_out(parts: Sequence[Part], room: int = GITHUB_BYTES - 1) -> str:
    """The page, ending in a line break. Lists take turns, so that a long one cannot crowd out the others."""

    def page() -> str:
        return blocks(*(part if isinstance(part, str) else part.markdown() for part in parts)) + "\n"

    listings = [part for part in parts if isinstance(part, EntryList)]
    _take_turns(listings, room - _size(page()))
    # Separators and table heads come with the entries, and were not counted.
    while _size(text := page()) > room:
        max(listings, key=lambda listing: len(listing.kept)).kept.pop()
    return text


def _take_turns(listings: Sequence[EntryList], room: int) -> None:
    hungry = list(listings)
    while hungry:
        listing = hungry.pop(0)
        taken = 0
        for entry in islice(listing.entries, listing.share):
            if _size(entry) > room:
                break
            room -= _size(entry)
            listing.kept.append(entry)
            taken += 1
        if taken == listing.share:
            hungry.append(listing)


def _size(text: str) -> int:
    return len(text.encode())
