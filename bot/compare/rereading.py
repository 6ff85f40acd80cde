"""One line of output, read by an earlier release's parsers on one side and by today's on the other."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from bot.compare.entries import Entry
from bot.diff.path_resolution import basename


def may_be_reread(entries: Collection[Entry], others: Collection[Entry]) -> Iterator[Entry]:
    """Those `entries` that only earlier parsers saw, and that today's may have made into one of `others`.

    Parsers come to place a diagnostic that had no place, or to give it a fuller path or another line.
    """
    if not (earlier := [each for each in entries if all(source.scan.outdated for source in each.sources)]):
        return
    keys: dict[tuple[int, str], set[tuple[str, str] | None]] = defaultdict(set)
    for other in others:
        for source in other.sources:
            if not source.scan.outdated:
                keys[id(source.pair), other.diagnostic.tool].add(_key(other))
    for entry in earlier:
        key, found = _key(entry), (keys[id(source.pair), entry.diagnostic.tool] for source in entry.sources)
        if any(key in each if key else each for each in found):
            yield entry


def _key(entry: Entry) -> tuple[str, str] | None:
    diagnostic = entry.diagnostic
    return (basename(diagnostic.path), diagnostic.test or diagnostic.message) if diagnostic.path else None
