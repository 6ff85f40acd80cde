"""What some jobs hold, with nothing to compare them to."""

from collections.abc import Sequence

from bot.compare.entries import gather, place_order
from bot.compare.failures import find_failures
from bot.compare.failures.culprits import with_culprits
from bot.compare.failures.remedies import with_remedies
from bot.compare.failures.root_causes import root_causes
from bot.compare.ids import assign_short_ids
from bot.compare.namesakes import Folders, keep_only_telling_packages
from bot.compare.occurrences import occurrences_of, printed_paths, respell
from bot.diff.path_resolution import PathIndex, resolve_by_spelling
from bot.model.jobs import Job, Pair
from bot.model.verdict import Finding, Inventory


def take_inventory(jobs: Sequence[Job], *, group_failures: bool = True) -> Inventory:
    """Findings come in the order of the logs. Only output for people groups failures by root cause."""
    occurrences = occurrences_of((job, Pair(head=job, base=None)) for job in jobs)
    occurrences = list(Folders(occurrences, PathIndex(()), is_tree=False).place(occurrences))
    keep_only_telling_packages((), occurrences, {})
    respell(occurrences, resolve_by_spelling(printed_paths(occurrences)))
    entries = gather(occurrences)
    identities = assign_short_ids(([], sorted(entries, key=place_order)))
    failures = with_remedies(with_culprits(find_failures(jobs), entries, identities), entries)
    return Inventory(
        findings=tuple(
            Finding(
                id=identities[entry].id,
                diagnostic=entry.diagnostic,
                jobs=entry.jobs,
                ambient=entry.ambient,
            )
            for entry in entries
        ),
        failures=tuple(each.failure for each in failures),
        root_causes=root_causes(failures, jobs) if group_failures else (),
    )
