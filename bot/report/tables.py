"""Diagnostics as Markdown tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Finding, Report, Verdict
from bot.report.escape import inline, row, span, words
from bot.report.layout import EntryList
from bot.report.phrases import count, place, seen_in
from bot.report.places import place_quote, tree_of, tree_url
from bot.report.sentences import acceptance_phrase
from bot.report.tally import buckets, counted, is_ambient

_OPEN_ROWS = 10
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
    return f"{text} {span(diagnostic.code)}" if diagnostic.code else text


def open_table(title: str, findings: Sequence[Finding], tree: str | None, *extra: _Column) -> EntryList:
    """The first rows in the open, and the rest folded."""
    listing = _table(title, findings, tree, lambda rest: f"{rest:,} more", *extra)
    listing.in_open, listing.share = _OPEN_ROWS, _OPEN_ROWS
    return listing


def to_act_on(verdict: Verdict, report: Report | None) -> Iterator[EntryList]:
    tree = tree_url(report)
    yield open_table("New", counted(verdict.new), tree)
    touched = [finding for finding in counted(verdict.uncompared) if finding.on_changed_line]
    yield open_table("On changed lines", touched, tree, _why_column("Not compared because"))


def for_reference(verdict: Verdict, report: Report | None) -> Iterator[EntryList]:
    head, base = tree_url(report), tree_url(report, on_base=True)
    yield _table("Fixed", counted(verdict.fixed), base, lambda rest: f"{rest:,} fixed", mark="✅")
    accepted_by = _Column("Accepted by", _acceptance)
    yield _table("Accepted", counted(verdict.accepted), head, lambda rest: f"{rest:,} accepted", accepted_by)
    uncompared = counted(verdict.uncompared)
    elsewhere = [finding for finding in uncompared if not finding.on_changed_line]
    label = "not compared" if len(elsewhere) == len(uncompared) else "more not compared"
    yield _with_reasons("Not compared", label, elsewhere, head)
    yield _with_reasons("Not verified", "not verified", counted(verdict.unverified), base)
    yield _ambient(verdict, head)


def _table(
    title: str,
    findings: Sequence[Finding],
    tree: str | None,
    summary: Callable[[int], str],
    *extra: _Column,
    mark: str = "",
) -> EntryList:
    what = _Column(
        title, lambda finding: f"{mark or icon(finding.diagnostic)} {description(finding.diagnostic)}"
    )
    where = _Column("Where", lambda finding: _where(finding.diagnostic, tree_of(finding, tree)))
    stacked = _Column(
        title, lambda finding: "<br>".join(filter(None, (what.cell(finding), where.cell(finding))))
    )
    widest = max((len(place(finding.diagnostic)) for finding in findings), default=0)
    columns = [
        *([what, where] if 0 < widest <= _WIDEST_PLACE else [stacked]),
        _Column("Seen in", lambda finding: inline(seen_in(finding.jobs))),
        *extra,
        _Column("Id", lambda finding: span(finding.id)),
    ]
    return EntryList(
        entries=(row(*(column.cell(finding) for column in columns)) for finding in findings),
        total=len(findings),
        table_head=f"{row(*(column.title for column in columns))}\n{row(*[':--'] * len(columns))}",
        summary=summary,
    )


def _where(diagnostic: Diagnostic, tree: str | None) -> str:
    return inline((place_quote(diagnostic, tree),)) if diagnostic.path else ""


def _why_column(title: str) -> _Column:
    return _Column(title, lambda finding: words(finding.why))


def _acceptance(finding: Finding) -> str:
    return inline(acceptance_phrase(finding.acceptance)) if finding.acceptance else ""


def _with_reasons(title: str, label: str, findings: Sequence[Finding], tree: str | None) -> EntryList:
    """The reasons are in the fold's label, and also in a column where they differ."""
    reasons = list(dict.fromkeys(finding.why for finding in findings if finding.why))
    named = "; ".join(reasons[:2]) + ("; and other reasons" if len(reasons) > 2 else "")
    extra = [_why_column("Why")] if len(reasons) > 1 else []
    return _table(title, findings, tree, lambda rest: f"{rest:,} {label}{named and ': '}{named}", *extra)


def _ambient(verdict: Verdict, tree: str | None) -> EntryList:
    states = {"new": "appeared", "accepted": "accepted", "uncompared": "not compared", "fixed": "gone"}
    lists = buckets(verdict)
    state = {finding: word for name, word in states.items() for finding in lists[name] if is_ambient(finding)}
    return _table(
        "Notice",
        list(state),
        tree,
        lambda rest: f"{count(rest, 'notice')} from CI itself or from outside the repository",
        _Column("State", state.__getitem__),
    )
