"""Which commit brought a diagnostic. Pure.

A mark only names a diagnostic. What was added, and which mark became which, is the comparison's to say.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from bot.compare import testnames
from bot.compare.ids import digest
from bot.compare.message_identity import rule, without_counts, wording
from bot.diff.path_resolution import basename
from bot.history.breakage import landing
from bot.model.github import Run
from bot.model.history import Marks, Point, RunDelta
from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Finding, Landing, Verdict

_MARK_LENGTH = 8
_EXAMPLES = 5
_EXAMPLE_CHARACTERS = 200


def head_marks(verdict: Verdict) -> dict[str, str]:
    """By the id of each finding that the head has."""
    found = (*verdict.new, *verdict.unchanged, *verdict.uncompared)
    return _marks((each, each.diagnostic) for each in found)


def base_marks(verdict: Verdict, workflow: str | None = None) -> dict[str, str]:
    """By the id of each finding that the base has, the mark that it has there."""
    found = (*verdict.unchanged, *verdict.fixed, *verdict.unverified)
    own = (each for each in found if workflow is None or any(job.workflow == workflow for job in each.jobs))
    return _marks((each, each.on_base or each.diagnostic) for each in own)


def _marks(placed: Iterable[tuple[Finding, Diagnostic]]) -> dict[str, str]:
    """A mark outlasts a shift of lines. Twins are numbered from the top."""
    marks, twins = {}, Counter[str]()
    for finding, each in sorted(placed, key=lambda pair: _place(pair[1])):
        if not finding.ambient:
            essence = _essence(each)
            twins[essence] += 1
            marks[finding.id] = _mark(essence, twins[essence])
    return marks


def _mark(essence: str, twin: int = 1) -> str:
    return digest(f"{essence} {twin}")[:_MARK_LENGTH]


def is_same(one: Diagnostic, other: Diagnostic) -> bool:
    """For two readings of one run."""
    return (_essence(one), one.line, one.column) == (_essence(other), other.line, other.column)


def _place(diagnostic: Diagnostic) -> tuple[str, int, int]:
    return diagnostic.path or "", diagnostic.line or 0, diagnostic.column or 0


def _essence(diagnostic: Diagnostic) -> str:
    if diagnostic.test:
        return str(testnames.words(diagnostic.test))
    words = without_counts(wording(diagnostic.message))
    return f"{basename(diagnostic.path or '')} {rule(diagnostic.code)} {words}"


def marks_of(verdict: Verdict) -> Marks:
    marks, tests = head_marks(verdict), []
    by_severity: dict[Severity, dict[str, list[str]]] = {each: defaultdict(list) for each in Severity}
    for finding in (*verdict.new, *verdict.unchanged, *verdict.uncompared):
        each = finding.diagnostic
        if mark := marks.get(finding.id):
            tests += [mark] if each.test else []
            if not each.test:
                by_severity[each.severity][each.tool].append(mark)
    warnings, errors = (
        {tool: tuple(sorted(found)) for tool, found in sorted(by_severity[severity].items())}
        for severity in (Severity.WARNING, Severity.ERROR)
    )
    return Marks(warnings=warnings, errors=errors, tests=tuple(sorted(tests)))


def change_of(verdict: Verdict, against: Run) -> RunDelta:
    now, before = head_marks(verdict), base_marks(verdict)
    added, fixed = ([each for each in found if not each.ambient] for found in (verdict.new, verdict.fixed))
    taken = set(before.values())
    moved = {now[key]: before[key] for key in now.keys() & before.keys() if now[key] != before[key]}
    unproven = {now[each.id]: "" for each in verdict.uncompared if now.get(each.id) in taken}
    return RunDelta(
        against=against.commit,
        attempt=(against.id, against.attempt),
        added=frozenset(now[each.id] for each in added),
        moved=moved | unproven,
        fixed=len(fixed),
        uncompared=sum(not each.ambient for each in verdict.uncompared),
        added_examples=tuple(map(_example, added[:_EXAMPLES])),
        fixed_examples=tuple(map(_example, fixed[:_EXAMPLES])),
    )


def without_tests(change: RunDelta, tests: Collection[str]) -> RunDelta:
    """As far as its examples show that it has them."""
    added, fixed = (
        tuple(each for each in examples if each.test not in tests)
        for examples in (change.added_examples, change.fixed_examples)
    )
    return replace(
        change,
        added=change.added - {_mark(_essence(each)) for each in change.added_examples if each.test in tests},
        fixed=change.fixed - len(change.fixed_examples) + len(fixed),
        added_examples=added,
        fixed_examples=fixed,
    )


def _example(finding: Finding) -> Diagnostic:
    each = finding.diagnostic
    return replace(each, message=each.message[:_EXAMPLE_CHARACTERS], text="", source=None, context=None)


def former_marks(line: Sequence[Point], mark: str) -> set[str]:
    """Every mark that a diagnostic of `line[0]` may have had."""
    marks = {mark}
    for change in (change for point in line for run in point.runs.values() for change in run.changes):
        marks |= {change.moved[each] for each in marks if each in change.moved}
    return marks


def brought_by(
    line: Sequence[Point], workflow_id: int, mark: str, stored: Mapping[str, Collection[str]]
) -> Landing:
    """Follow a diagnostic of `line[0]` back through the comparisons, until one shows that it was added."""
    points = {point.commit.sha: point for point in line}

    def has(sha: str, mark: str) -> bool:
        record = points[sha].runs.get(workflow_id) if sha in points else None
        return record is not None and mark in stored.get(record.marks or "", ())

    commit = line[0].commit
    while has(commit.sha, mark):
        for change in points[commit.sha].runs[workflow_id].changes:
            if mark in change.added:
                return landing(commit, after=None if change.against == commit.parent else change.against)
            if has(change.against, older := change.moved.get(mark, mark)):
                commit, mark = points[change.against].commit, older
                break
        else:
            break
    return landing(commit, or_earlier=True)
