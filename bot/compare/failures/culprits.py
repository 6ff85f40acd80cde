"""Which of a report's findings failed each job."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bot.compare.entries import Entry
from bot.compare.failures import OWN_CAUSES, FailedJob
from bot.compare.ids import FindingIds


def with_culprits(
    failures: Sequence[FailedJob], entries: Iterable[Entry], identities: Mapping[Entry, FindingIds]
) -> list[FailedJob]:
    """The ids come in the order of `entries`."""
    blamed = [failed for failed in failures if failed.failure.cause in OWN_CAUSES]
    sorts = {
        (id(failed.scan), failed.step): {(each.kind, each.severity) for each in failed.culprits}
        for failed in blamed
    }
    ids: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
    for entry in entries if any(sorts.values()) else ():
        for occurrence in entry.occurrences:
            printed = occurrence.printed
            for source in occurrence.sources:
                step = id(source.scan), printed.step
                if (printed.kind, printed.severity) in sorts.get(step, ()):
                    ids[step][identities[entry].id] = None
    return [
        replace(failed, failure=replace(failed.failure, culprits=tuple(ids[id(failed.scan), failed.step])))
        for failed in failures
    ]
