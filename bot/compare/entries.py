"""One entry for each distinct diagnostic, however many jobs and reports show it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from bot.compare import testnames
from bot.compare.message_identity import rule, same_fault, wording
from bot.compare.occurrences import Occurrence, Source
from bot.compare.random_values import random_values, without_random_values
from bot.diff.path_resolution import is_foreign
from bot.model.jobs import Job
from bot.model.scan import Diagnostic, Kind, Severity
from bot.model.verdict import JobRef

# How many diagnostics on one line are compared word by word. Minified code may have thousands.
MOST_ON_A_LINE = 32


@dataclass(slots=True, eq=False)
class Entry:
    diagnostic: Diagnostic  # The fullest of its occurrences.
    occurrences: list[Occurrence]
    wordings: tuple[str, ...]  # One for each way in which a tool put it.

    @property
    def sources(self) -> Iterator[Source]:
        return (source for occurrence in self.occurrences for source in occurrence.sources)

    @property
    def jobs(self) -> tuple[JobRef, ...]:
        if len(self.occurrences) == 1 and not self.occurrences[0].echoes:
            return (self.occurrences[0].source.ref,)
        return tuple(dict.fromkeys(source.ref for source in self.sources))

    def in_each_source(self) -> Iterator[Occurrence]:
        return (each for occurrence in self.occurrences for each in occurrence.apart())

    @property
    def ambient(self) -> bool:
        diagnostic = self.diagnostic
        outside = diagnostic.severity is Severity.WARNING and is_foreign(diagnostic.path or "")
        return diagnostic.kind is Kind.CI or (diagnostic.kind is Kind.CODE and outside)

    def absorb(self, other: "Entry") -> None:
        self.occurrences += other.occurrences
        self.wordings = tuple(dict.fromkeys(self.wordings + other.wordings))


def place_order(entry: Entry) -> tuple[bool, str, int, int, str]:
    each = entry.diagnostic
    return each.path is None, each.path or "", each.line or 0, each.column or 0, each.test or ""


def gather(occurrences: Iterable[Occurrence]) -> list[Entry]:
    """The distinct diagnostics, in the order first seen."""
    entries = _repeats(occurrences)
    if len({source for entry in entries for source in entry.sources}) > 1:
        absorbed = _restatements(entries) | _respelt_tests(entries)
        absorbed |= _random_cases([entry for entry in entries if entry not in absorbed])
        entries = [entry for entry in entries if entry not in absorbed]
    for entry in entries:
        if len(entry.occurrences) > 1:
            entry.diagnostic = _fullest(entry.occurrences)
    return entries


def _repeats(occurrences: Iterable[Occurrence]) -> list[Entry]:
    entries = []
    by_identity: dict[Hashable, list[Entry]] = defaultdict(list)
    for occurrence in occurrences:
        shown = occurrence.shown
        words = wording(shown.message)
        identity: Hashable = shown.test or (words, shown.path, shown.line, shown.column, occurrence.drift)
        if shown.line is None and not shown.test:
            identity = (identity, shown.kind, wording(shown.context or ""))
        twins = by_identity[identity, shown.package]
        for entry in twins[:MOST_ON_A_LINE]:
            if not _another_rule(entry, occurrence):
                entry.occurrences.append(occurrence)
                break
        else:
            twins.append(Entry(shown, [occurrence], (words,)))
            entries.append(twins[-1])
    return entries


def _another_rule(entry: Entry, occurrence: Occurrence) -> bool:
    """Two rules of one tool may say the same thing about one place, and each must be silenced."""
    one, other = entry.diagnostic, occurrence.shown
    return bool(one.code and other.code) and one.tool == other.tool and rule(one.code) != rule(other.code)


def _sources(entry: Entry) -> set[Source]:
    return set(entry.sources)


def _restatements(entries: list[Entry]) -> set[Entry]:
    """Fold in what another compiler or a report says of a line. What one log lists twice stays two."""
    by_line: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.diagnostic.path and not entry.diagnostic.test:
            each = entry.diagnostic
            by_line[each.package, each.path, each.line, entry.occurrences[0].drift].append(entry)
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
                min(hosts, key=partial(_unlike_test, entry)).absorb(entry)
                absorbed.add(entry)
    return absorbed


def _unlike_test(one: Entry, other: Entry) -> tuple[bool, bool]:
    values, other_values = (random_values(each.diagnostic.test or "") for each in (one, other))
    return values != other_values, one.diagnostic.path != other.diagnostic.path


def _random_cases(entries: list[Entry]) -> set[Entry]:
    """Fold together the cases of a test that differ only in each job's random value, in their order."""
    hosts: dict[Hashable, Entry] = {}
    seen: Counter[Hashable] = Counter()
    varying = [entry for entry in entries if random_values(entry.diagnostic.test or "")]
    all_jobs = {id(source.job): source.job for entry in varying for source in entry.sources}
    named = {case for job in all_jobs.values() for case in cases_named(job)}
    absorbed = set()
    for entry in varying:
        test, jobs = entry.diagnostic.test or "", {id(source.job) for source in entry.sources}
        # A value that two jobs share is not random.
        if len(jobs) == 1 and testnames.case(test) not in named:
            name = without_random_values(test)
            seen[name, *jobs] += 1
            if (host := hosts.setdefault((name, seen[name, *jobs]), entry)) is not entry:
                host.absorb(entry)
                absorbed.add(entry)
    return absorbed


def cases_named(job: Job) -> set[tuple[str, ...]]:
    """The tests that a job names as passed or skipped."""
    steps = (step for scan in job.scans for step in scan.steps)
    return {testnames.case(test) for step in steps for test in step.passed_tests | step.skipped_tests}


def is_reported(entry: Entry) -> bool:
    """Whether only structured reports show it."""
    return all(occurrence.source.scan.is_report for occurrence in entry.occurrences)


def _fullest(occurrences: list[Occurrence]) -> Diagnostic:
    """The choice must not hang on the order of jobs, because the id is made from it."""

    def rank(occurrence: Occurrence) -> tuple[bool, bool, bool, str]:
        shown = occurrence.shown
        return occurrence.source.scan.is_report, shown.line is None, shown.source is None, shown.message

    best = min(occurrences, key=rank).shown
    code = best.code or next(
        (occurrence.shown.code for occurrence in occurrences if occurrence.shown.code), None
    )
    # Reports grade findings on scales of their own, so a log's word stands.
    graded = [occurrence for occurrence in occurrences if not occurrence.source.scan.is_report] or occurrences
    failing = any(occurrence.shown.severity is Severity.ERROR for occurrence in graded)
    severity = Severity.ERROR if failing else best.severity
    fix = best.fix or next((occurrence.shown.fix for occurrence in occurrences if occurrence.shown.fix), ())
    is_same = (code, severity, fix) == (best.code, best.severity, best.fix)
    return best if is_same else replace(best, code=code, severity=severity, fix=fix)
