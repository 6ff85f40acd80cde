"""One entry for each distinct diagnostic, however many jobs and reports show it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import islice

from bot.compare import testnames
from bot.compare.paths import is_foreign
from bot.compare.sightings import Sighting, Source
from bot.compare.wording import rule, same_fault, wording
from bot.model.scan import Diagnostic, Kind, Severity
from bot.model.verdict import JobRef

# How many diagnostics on one line are compared word by word. Minified code may have thousands.
MOST_ON_A_LINE = 32


@dataclass(slots=True, eq=False)
class Entry:
    diagnostic: Diagnostic  # The fullest of its sightings.
    sightings: list[Sighting]
    wordings: tuple[str, ...]  # One for each way in which a tool put it.

    @property
    def jobs(self) -> tuple[JobRef, ...]:
        if len(self.sightings) == 1:
            return (self.sightings[0].source.ref,)
        return tuple(dict.fromkeys(sighting.source.ref for sighting in self.sightings))

    @property
    def ambient(self) -> bool:
        diagnostic = self.diagnostic
        outside = diagnostic.severity is Severity.WARNING and is_foreign(diagnostic.path or "")
        return diagnostic.kind is Kind.CI or (diagnostic.kind is Kind.CODE and outside)

    def absorb(self, other: "Entry") -> None:
        self.sightings += other.sightings
        self.wordings = tuple(dict.fromkeys(self.wordings + other.wordings))


def place_order(entry: Entry) -> tuple[bool, str, int, int, str]:
    each = entry.diagnostic
    return each.path is None, each.path or "", each.line or 0, each.column or 0, each.test or ""


def gather(sightings: Iterable[Sighting]) -> list[Entry]:
    """The distinct diagnostics, in the order first seen."""
    entries = _repeats(sightings)
    if len({sighting.source for entry in entries for sighting in entry.sightings}) > 1:
        absorbed = _restatements(entries) | _respelt_tests(entries)
        entries = [entry for entry in entries if entry not in absorbed]
    for entry in entries:
        if len(entry.sightings) > 1:
            entry.diagnostic = _fullest(entry.sightings)
    return entries


def _repeats(sightings: Iterable[Sighting]) -> list[Entry]:
    entries = []
    by_identity: dict[Hashable, list[Entry]] = defaultdict(list)
    for sighting in sightings:
        shown = sighting.shown
        words = wording(shown.message)
        identity: Hashable = shown.test or (words, shown.path, shown.line, shown.column, sighting.drift)
        if shown.line is None and not shown.test:
            identity = (identity, shown.kind, wording(shown.context or ""))
        twins = by_identity[identity]
        for entry in twins[:MOST_ON_A_LINE]:
            if not _another_rule(entry, sighting):
                entry.sightings.append(sighting)
                break
        else:
            twins.append(Entry(shown, [sighting], (words,)))
            entries.append(twins[-1])
    return entries


def _another_rule(entry: Entry, sighting: Sighting) -> bool:
    """Two rules of one tool may say the same thing about one place, and each must be silenced."""
    one, other = entry.diagnostic, sighting.shown
    return bool(one.code and other.code) and one.tool == other.tool and rule(one.code) != rule(other.code)


def _sources(entry: Entry) -> set[Source]:
    return {sighting.source for sighting in entry.sightings}


def _restatements(entries: list[Entry]) -> set[Entry]:
    """Fold in what another compiler or a report says of a line. What one log lists twice stays two."""
    by_line: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.diagnostic.path and not entry.diagnostic.test:
            by_line[entry.diagnostic.path, entry.diagnostic.line, entry.sightings[0].drift].append(entry)
    absorbed = set()
    for on_line in by_line.values():
        kept = on_line[:1]
        for entry in on_line[1:]:
            if host := _host(entry, kept[:MOST_ON_A_LINE]):
                host.absorb(entry)
                absorbed.add(entry)
            else:
                kept.append(entry)
    return absorbed


def _host(entry: Entry, candidates: list[Entry]) -> Entry | None:
    sources, diagnostic = _sources(entry), entry.diagnostic
    hosts = [
        other
        for other in candidates
        if sources.isdisjoint(_sources(other)) and same_fault(other.diagnostic, diagnostic)
    ]
    return min(hosts, key=lambda host: distance(host.diagnostic, diagnostic), default=None)


def distance(one: Diagnostic, other: Diagnostic) -> tuple[bool, int]:
    """Orders the diagnostics of a line by how like another they are."""
    return wording(one.message) != wording(other.message), abs((one.column or 0) - (other.column or 0))


def _respelt_tests(entries: list[Entry]) -> set[Entry]:
    """Fold each test of a report into the same test of a log."""
    tests = [(testnames.words(entry.diagnostic.test), entry) for entry in entries if entry.diagnostic.test]
    index = testnames.IdIndex((words, entry) for words, entry in tests if not is_reported(entry))
    absorbed = set()
    for words, entry in tests:
        if is_reported(entry):
            sources = _sources(entry)
            found = islice(index.find(words), MOST_ON_A_LINE)
            hosts = [host for host in found if sources.isdisjoint(_sources(host))]
            if hosts:
                min(hosts, key=lambda host: host.diagnostic.path != entry.diagnostic.path).absorb(entry)
                absorbed.add(entry)
    return absorbed


def is_reported(entry: Entry) -> bool:
    """Whether only structured reports show it."""
    return all(sighting.source.scan.is_report for sighting in entry.sightings)


def _fullest(sightings: list[Sighting]) -> Diagnostic:
    """The choice must not hang on the order of jobs, because the id is made from it."""

    def rank(sighting: Sighting) -> tuple[bool, bool, bool, str]:
        shown = sighting.shown
        return sighting.source.scan.is_report, shown.line is None, shown.source is None, shown.message

    best = min(sightings, key=rank).shown
    code = best.code or next((sighting.shown.code for sighting in sightings if sighting.shown.code), None)
    # Reports grade findings on scales of their own, so a log's word stands.
    graded = [sighting for sighting in sightings if not sighting.source.scan.is_report] or sightings
    failing = any(sighting.shown.severity is Severity.ERROR for sighting in graded)
    severity = Severity.ERROR if failing else best.severity
    return (
        best
        if (code, severity) == (best.code, best.severity)
        else replace(best, code=code, severity=severity)
    )
