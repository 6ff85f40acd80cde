"""Diagnostics as Markdown tables."""

from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple

from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Finding, Report, Verdict
from bot.report.escape import inline, row, span, words
from bot.report.groups import Group, by_urgency
from bot.report.places import place_quote, tree_of, tree_url
from bot.report.quoting import count, place, seen_in
from bot.report.sentences import acceptance_phrase, flake_phrase
from bot.report.size_budget import EntryList
from bot.report.tally import buckets, counted, flakes, is_ambient, without_flakes

_OPEN_ROWS = 10
# Enough of one message to say what a rule is about.
_EXAMPLE_CHARACTERS = 60
# A path does not wrap. In a column of its own, a longer one pushes the ids out of sight.
_WIDEST_PLACE = 32


class _Column(NamedTuple):
    title: str
    cell: Callable[[Finding], str]


def icon(diagnostic: Diagnostic) -> str:
    return "❌" if diagnostic.severity is Severity.ERROR else "⚠️"


def description(diagnostic: Diagnostic) -> str:
    message = diagnostic.message if diagnostic.message != diagnostic.test else ""
    text = "<br>".join(span(part) for part in (diagnostic.test, message) if part)
    return f"{span(diagnostic.code)} {text}" if diagnostic.code else text


def group_description(group: Group) -> str:
    first = group[0].diagnostic
    if len(group) == 1:
        return description(first)
    if first.test:
        return f"{count(len(group), 'test')}: {span(first.message)}"
    if first.code:
        return f"{span(first.code)} × {len(group):,}: {span(first.message, _EXAMPLE_CHARACTERS)}"
    return f"{span(first.message)} and {len(group) - 1:,} like it"


def group_place(group: Group, tree: str | None) -> str:
    first = group[0]
    if not first.diagnostic.path:
        return ""
    others = len({place(finding.diagnostic) for finding in group}) - 1
    where = inline((place_quote(first.diagnostic, tree_of(first, tree)),))
    return f"{where} and {others:,} more" if others else where


def table_head(*titles: str) -> str:
    return f"{row(*titles)}\n{row(*[':--'] * len(titles))}"


def open_table(
    title: str, findings: Sequence[Finding], tree: str | None, told: Set[str], *extra: _Column, of: str = ""
) -> Iterator[EntryList]:
    """The first groups in the open, unless a failed job has `told` them. The fold has what those lack."""
    groups = by_urgency(findings)
    untold = [
        tuple(sorted(group, key=lambda finding: finding.id in told))
        for group in groups
        if not all(finding.id in told for finding in group)
    ]
    shown = untold[:_OPEN_ROWS]
    table = _table(title, shown, tree, lambda rest: f"{rest:,} more", *extra)
    table.in_open = table.share = _OPEN_ROWS
    yield table
    whole = {id(group[0]) for group in shown if len(group) == 1}
    # What is nowhere else comes first, and so is the last to be cut.
    unseen = [finding for group in untold[_OPEN_ROWS:] for finding in group]
    whole |= set(map(id, unseen))
    summarised = [finding for group in groups for finding in group if id(finding) not in whole]
    details = f"Details and ids{of}" if summarised else ""
    label = f"{len(unseen):,} more, and details of those above" if unseen and details else details
    rows = _each([*unseen, *summarised])
    yield _table(title, rows, tree, lambda rest: label or f"{rest:,} more", *extra)


def to_act_on(verdict: Verdict, report: Report | None, told: Set[str]) -> Iterator[EntryList]:
    tree = tree_url(report)
    yield from open_table("New", without_flakes(verdict.new), tree, told, of=" of what is new")
    touched = [finding for finding in counted(verdict.uncompared) if finding.on_changed_line]
    yield from open_table(
        "On changed lines",
        touched,
        tree,
        told,
        _why_column("Not compared because"),
        of=" of those on changed lines",
    )
    yield from open_table(
        "Known flake", flakes(verdict.new), tree, told, _Column("Failed in", _flake), of=" of known flakes"
    )


def for_reference(verdict: Verdict, report: Report | None) -> Iterator[EntryList]:
    head, base = tree_url(report), tree_url(report, on_base=True)
    yield _table("Fixed", _each(counted(verdict.fixed)), base, lambda rest: f"{rest:,} fixed", mark="✅")
    accepted_by = _Column("Accepted by", _acceptance)
    yield _table(
        "Accepted", _each(counted(verdict.accepted)), head, lambda rest: f"{rest:,} accepted", accepted_by
    )
    uncompared = counted(verdict.uncompared)
    elsewhere = [finding for finding in uncompared if not finding.on_changed_line]
    label = "not compared" if len(elsewhere) == len(uncompared) else "more not compared"
    yield _with_reasons("Not compared", label, elsewhere, head)
    yield _with_reasons("Not verified", "not verified", counted(verdict.unverified), base)
    yield _ambient(verdict, head)


def _each(findings: Sequence[Finding]) -> list[Group]:
    return [(finding,) for finding in findings]


def _table(
    title: str,
    groups: Sequence[Group],
    tree: str | None,
    summary: Callable[[int], str],
    *extra: _Column,
    mark: str = "",
) -> EntryList:
    widest = max((len(place(group[0].diagnostic)) for group in groups), default=0)
    is_stacked = not 0 < widest <= _WIDEST_PLACE
    has_ids = any(len(group) == 1 for group in groups)

    def cells(group: Group) -> Iterator[str]:
        first = group[0]
        what = f"{mark or ('🔁' if first.flake else icon(first.diagnostic))} {group_description(group)}"
        where = group_place(group, tree)
        yield from ["<br>".join(filter(None, (what, where)))] if is_stacked else [what, where]
        yield inline(seen_in(list(dict.fromkeys(job for finding in group for job in finding.jobs))))
        yield from (column.cell(first) for column in extra)
        if has_ids:
            yield span(first.id) if len(group) == 1 else ""

    titles = [title, *["Where"] * (not is_stacked), "Jobs", *(column.title for column in extra)]
    return EntryList(
        entries=(row(*cells(group)) for group in groups),
        total=len(groups),
        table_head=table_head(*titles, *["Id"] * has_ids),
        summary=summary,
    )


def _flake(finding: Finding) -> str:
    return inline(flake_phrase(finding.flake)) if finding.flake else ""


def _why_column(title: str) -> _Column:
    return _Column(title, lambda finding: words(finding.why))


def _acceptance(finding: Finding) -> str:
    return inline(acceptance_phrase(finding.acceptance)) if finding.acceptance else ""


def _with_reasons(title: str, label: str, findings: Sequence[Finding], tree: str | None) -> EntryList:
    """The reasons are in the fold's label, and also in a column where they differ."""
    reasons = list(dict.fromkeys(finding.why for finding in findings if finding.why))
    named = "; ".join(reasons[:2]) + ("; and other reasons" if len(reasons) > 2 else "")
    extra = [_why_column("Why")] if len(reasons) > 1 else []
    return _table(
        title, _each(findings), tree, lambda rest: f"{rest:,} {label}{named and ': '}{named}", *extra
    )


def _ambient(verdict: Verdict, tree: str | None) -> EntryList:
    states = {"new": "appeared", "accepted": "accepted", "uncompared": "not compared", "fixed": "gone"}
    lists = buckets(verdict)
    state = {finding: word for name, word in states.items() for finding in lists[name] if is_ambient(finding)}
    return _table(
        "Notice",
        _each(list(state)),
        tree,
        lambda rest: f"{count(rest, 'notice')} from CI itself or from outside the repository",
        _Column("State", state.__getitem__),
    )
