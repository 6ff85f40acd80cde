"""The verdict on every diagnostic and every failed job."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from bot.compare.attribution import Attribution
from bot.compare.entries import Entry, gather, place_order
from bot.compare.evidence.proofs import Checked, Proof, Unchecked
from bot.compare.failures import find_failures
from bot.compare.failures.culprits import with_culprits
from bot.compare.failures.origins import JudgedDiagnostic, with_origin
from bot.compare.failures.remedies import with_remedies
from bot.compare.failures.root_causes import root_causes
from bot.compare.ids import FindingIds, assign_ids
from bot.compare.matching import match
from bot.compare.occurrences import Occurrence
from bot.compare.rereading import may_be_reread
from bot.compare.sides import Sides
from bot.diff.changes import Changes
from bot.model.jobs import Comparison
from bot.model.patch import UNKNOWN_PATCH
from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Finding, Verdict, VersionChange

_OLDER_BASELINE = "the baseline is an older commit, so other changes may be the cause"
_REREAD = "other parsers read it, and today's may give it another place"
_CHECKED = {
    Proof.PATCH: "the base does not have its line",
    Proof.NAME: "the base checked that file, and does not have it",
    Proof.WHOLE: "the base ran the same check, and does not have it",
    Proof.WITNESS: "the base ran the same tool on unchanged files, and does not have it",
}


class _Bucket(Enum):
    NEW = auto()
    FIXED = auto()
    UNCHANGED = auto()
    UNVERIFIED = auto()
    UNCOMPARED = auto()


class _Ruling(NamedTuple):
    bucket: _Bucket
    why: str = ""
    on_changed_line: bool = False
    left_out: bool = False  # The other side chose not to run what would have found it.


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large comparison keeps a million objects to its end. Tracing them nearly doubles its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def compare(
    comparisons: Sequence[Comparison],
    *,
    tree: frozenset[str] | None = None,
) -> Verdict:
    """`tree` is the head's files."""
    all_sides = [Sides(comparison, number, tree) for number, comparison in enumerate(comparisons)]
    judge = _Judge(all_sides)
    head = gather(occurrence for sides in all_sides for occurrence in sides.head)
    unchanged, gone = _match_all(all_sides, head)
    arrived = sorted((entry for entry in head if entry not in unchanged), key=place_order)
    rulings = {entry: _Ruling(_Bucket.UNCHANGED, "", judge.on_changed_line(entry)) for entry in unchanged}
    rulings |= {entry: judge.arrival(entry) for entry in arrived}
    rulings |= {entry: judge.departure(entry) for entry in gone}
    rulings |= _doubts_from_rereading(rulings, arrived, gone)
    identities = assign_ids((list(unchanged), arrived, gone), judge.added_text)
    findings = _findings(rulings, identities, unchanged)

    pairs = [(sides, pair) for sides in all_sides for pair in sides.comparison.pairs]
    jobs = [pair.head for _, pair in pairs if pair.head]
    found = with_remedies(with_culprits(find_failures(jobs), head, identities), head)
    judged = _judged_by_step(rulings, unchanged) if found else {}
    context = {
        id(pair.head): (pair, sides.comparison.own is None or sides.comparison.filtered_since)
        for sides, pair in pairs
    }
    failures = [with_origin(each, *context[id(each.job)], judged) for each in found]
    return Verdict(
        new=findings[_Bucket.NEW],
        fixed=findings[_Bucket.FIXED],
        unchanged=findings[_Bucket.UNCHANGED],
        unverified=findings[_Bucket.UNVERIFIED],
        uncompared=findings[_Bucket.UNCOMPARED],
        failures=tuple(each.failure for each in failures),
        root_causes=root_causes(failures, jobs),
        version_changes=_version_changes(rulings),
    )


def _match_all(all_sides: Sequence[Sides], head: list[Entry]) -> tuple[dict[Entry, Entry], list[Entry]]:
    """The head's entries that some baseline has, in the baseline's order, and the entries that it lost."""
    unchanged: dict[Entry, Entry] = {}
    lost: list[list[Entry]] = []
    for sides in all_sides:
        base = sorted(gather(sides.base), key=place_order)
        placed = [(entry, sides.place_of(entry)) for entry in head] if base else []
        pairs = match(base, placed, sides.forward, sides.backward)
        unchanged |= {new: old for old, new in pairs}
        partners = dict(pairs)
        lost.append([entry for entry in base if entry not in partners])
    return unchanged, _lost_once(lost)


def _lost_once(lost: list[list[Entry]]) -> list[Entry]:
    """Baselines at different commits have one diagnostic at different lines."""
    unknown = Changes(UNKNOWN_PATCH), Changes(UNKNOWN_PATCH, backwards=True)
    distinct: list[Entry] = []
    for entries in lost:
        placed = [(entry, (entry.diagnostic.path, entry.diagnostic.line)) for entry in distinct]
        partners = dict(match(entries, placed, *unknown)) if distinct else {}
        for entry in entries:
            if entry in partners:
                partners[entry].absorb(entry)
            else:
                distinct.append(entry)
    return distinct


class _Judge:
    """Rules on the diagnostics that only one side has."""

    def __init__(self, all_sides: Sequence[Sides]) -> None:
        self._sides = all_sides
        self._attributions = [
            None
            if sides.comparison.own is None
            else Attribution(
                sides.comparison.patch, sides.comparison.own, filtered_since=sides.comparison.filtered_since
            )
            for sides in all_sides
        ]

    def on_changed_line(self, entry: Entry) -> bool:
        first = entry.occurrences[0]
        return self._sides[first.source.comparison].own.touches(first.printed.path, first.printed.line)

    def added_text(self, entry: Entry) -> str | None:
        if not self.on_changed_line(entry):
            return None
        first = entry.occurrences[0]
        return self._sides[first.source.comparison].own.text(first.printed.path, first.printed.line)

    def arrival(self, entry: Entry) -> _Ruling:
        """One job that checked the base and found it clean shows that a diagnostic is new."""
        changed = self.on_changed_line(entry)
        doubts = []
        for occurrence in entry.in_each_source():
            answer = self._sides[occurrence.source.comparison].base_evidence.weigh(occurrence)
            if isinstance(answer, Unchecked):
                doubts.append(answer)
            elif not_own := self._not_own(occurrence, Attribution.brought):
                doubts.append(Unchecked(not_own))
            else:
                return _Ruling(_Bucket.NEW, _why_new(entry.diagnostic, answer.proof, changed), changed)
        return _Ruling(_Bucket.UNCOMPARED, doubts[0].reason, changed, any(each.left_out for each in doubts))

    def departure(self, entry: Entry) -> _Ruling:
        """Fixed if every job that had it looked again, or if one did and its code may have changed."""
        by_job: dict[int, str | None] = {}
        dropped: set[int] = set()
        edited = False
        for occurrence in entry.in_each_source():
            sides, path = self._sides[occurrence.source.comparison], occurrence.printed.path
            answer = sides.head_evidence.weigh(occurrence)
            doubt = (
                self._not_own(occurrence, Attribution.removed)
                if isinstance(answer, Checked)
                else answer.reason
            )
            job, pair = id(occurrence.source.job), occurrence.source.pair
            by_job[job] = doubt and by_job.get(job, doubt)
            if pair.head is None and not occurrence.source.job.artifact_only:
                dropped.add(job)
            edited |= doubt is None and (
                occurrence.printed.test is None and sides.forward.may_differ(path or "")
            )
        # A leg that the matrix no longer has cannot outvote one that looked again.
        voters = [job for job in by_job if job not in dropped] or list(by_job)
        doubts = [doubt for job in voters if (doubt := by_job[job])]
        return _Ruling(_Bucket.UNVERIFIED, doubts[0]) if doubts and not edited else _Ruling(_Bucket.FIXED)

    def _not_own(
        self, occurrence: Occurrence, accounts: Callable[[Attribution, Diagnostic], bool]
    ) -> str | None:
        attribution = self._attributions[occurrence.source.comparison]
        return _OLDER_BASELINE if attribution and not accounts(attribution, occurrence.printed) else None


def _doubts_from_rereading(
    rulings: Mapping[Entry, _Ruling], arrived: Sequence[Entry], gone: Sequence[Entry]
) -> dict[Entry, _Ruling]:
    doubted = dict.fromkeys(may_be_reread(arrived, gone), _Bucket.UNCOMPARED)
    doubted |= dict.fromkeys(may_be_reread(gone, arrived), _Bucket.UNVERIFIED)
    return {entry: rulings[entry]._replace(bucket=bucket, why=_REREAD) for entry, bucket in doubted.items()}


def _why_new(diagnostic: Diagnostic, proof: Proof, on_changed_line: bool) -> str:
    if diagnostic.test:
        return "it does not fail on the base"
    if on_changed_line:
        return "it is on a changed line, and the base does not have it"
    return _CHECKED[proof]


def _findings(
    rulings: Mapping[Entry, _Ruling], identities: Mapping[Entry, FindingIds], partners: Mapping[Entry, Entry]
) -> dict[_Bucket, tuple[Finding, ...]]:
    buckets: dict[_Bucket, list[Finding]] = {bucket: [] for bucket in _Bucket}
    for entry, ruling in rulings.items():
        identity = identities[entry]
        buckets[ruling.bucket].append(
            Finding(
                id=identity.id,
                long_ids=identity.long_ids,
                diagnostic=entry.diagnostic,
                jobs=entry.jobs,
                why=ruling.why,
                on_changed_line=ruling.on_changed_line,
                ambient=entry.ambient,
                on_base=partners[entry].diagnostic if entry in partners else None,
            )
        )
    return {bucket: tuple(sorted(findings, key=_urgency)) for bucket, findings in buckets.items()}


def _urgency(finding: Finding) -> tuple[bool, bool, bool]:
    return finding.ambient, not finding.on_changed_line, finding.diagnostic.severity is not Severity.ERROR


def _judged_by_step(
    rulings: Mapping[Entry, _Ruling], unchanged: Mapping[Entry, Entry]
) -> dict[tuple[int, int], list[JudgedDiagnostic]]:
    """For each step of each scan, what became of its diagnostics."""
    judged: dict[tuple[int, int], list[JudgedDiagnostic]] = defaultdict(list)
    for entry, ruling in rulings.items():
        old_in = unchanged[entry].occurrences[0].source.ref if entry in unchanged else None
        for occurrence in entry.occurrences:
            outcome = JudgedDiagnostic(
                occurrence.printed, ruling.bucket is _Bucket.NEW, old_in, ruling.left_out
            )
            for source in occurrence.sources:
                judged[id(source.scan), occurrence.printed.step].append(outcome)
    return judged


def _version_changes(rulings: Mapping[Entry, _Ruling]) -> tuple[VersionChange, ...]:
    unexplained: Iterable[Entry] = (
        entry
        for entry, ruling in rulings.items()
        if ruling.bucket is _Bucket.NEW and not ruling.on_changed_line and not entry.ambient
    )
    changes: dict[VersionChange, None] = {}
    for source in dict.fromkeys(source for entry in unexplained for source in entry.sources):
        head, base = source.job.scan, source.pair.base and source.pair.base.scan
        for tool, version in head.versions.items() if head and base else ():
            if base and base.versions.get(tool, version) != version:
                changes[VersionChange(tool=tool, base=base.versions[tool], head=version)] = None
    return tuple(changes)
