"""Results as Markdown: the verdict, then what to act on, then the rest behind folds."""

from collections.abc import Iterator

from bot.model.verdict import Inventory, Report, Verdict
from bot.report import sentences, tables
from bot.report.cause_sentences import bystanders_sentence
from bot.report.escape import inline
from bot.report.failed_jobs import failed_jobs, told
from bot.report.failure_summaries import accounts_of, quoted_notices
from bot.report.quoting import Phrase, count
from bot.report.size_budget import EntryList, Part, lay_out
from bot.report.tally import Mood, counted, headline, mood, verdict_of

_ICONS = {Mood.BAD: "🔴", Mood.WORSE: "🟡", Mood.WAITING: "⏳", Mood.UNSURE: "⚪", Mood.CLEAR: "✅"}
_OPEN_REMARKS = 4


def render_markdown(subject: Inventory | Verdict) -> str:
    if isinstance(subject, Verdict):
        return lay_out([*body(subject), footer(subject)])
    accounts = accounts_of(subject)
    shown = told(accounts) | quoted_notices(accounts, subject.findings)
    return lay_out(
        [
            f"**logscan: {headline(subject)}**",
            *failed_jobs(accounts, None),
            inline(bystanders_sentence(subject.failures)),
            *tables.open_table("Diagnostic", subject.findings, None, shown),
        ]
    )


def body(subject: Verdict | Report) -> Iterator[Part]:
    verdict = verdict_of(subject)
    report = subject if isinstance(subject, Report) else None
    yield f"{_ICONS[mood(subject)]} **logscan: {headline(subject)}**"
    if report:
        yield _line("🕓", sentences.staleness_sentence(report))
        yield _line("🚦", sentences.queue_sentence(report))
    accounts = accounts_of(verdict)
    yield from failed_jobs(accounts, report)
    yield inline(bystanders_sentence(verdict.failures))
    yield from tables.to_act_on(verdict, report, told(accounts))
    yield _line("🔧", sentences.versions_sentence(verdict.version_changes))
    if report:
        yield _line("⏳", sentences.pending_sentence(report))
        yield _remarks(report)
    yield from tables.for_reference(verdict, report)


def footer(subject: Verdict | Report) -> str:
    parts = [f"{len(counted(verdict_of(subject).unchanged)):,} unchanged"]
    if isinstance(subject, Report):
        counts = parts if subject.has_results and subject.baseline else []
        parts = [inline(sentences.commits_phrase(subject)), *counts, *_offer(subject), "`/logscan help`"]
    return f"<sub>{' · '.join(parts)}</sub>"


def _offer(report: Report) -> Iterator[str]:
    """Nothing is posted unasked, so people must learn that there is something to ask for."""
    fixes = sum(bool(each.diagnostic.fix and not each.commit) for each in counted(report.verdict.new))
    if fixes and not report.newer_head:
        yield f"{fixes:,} with a tool's fix, which the author can `/logscan suggest`"


def _line(icon: str, phrase: Phrase) -> str:
    return f"{icon} {inline(phrase)}" if phrase else ""


def _remarks(report: Report) -> EntryList:
    remarks = list(dict.fromkeys(sentences.remarks(report)))
    return EntryList(
        entries=(_line("ℹ️", remark) for remark in remarks),
        total=len(remarks),
        in_open=_OPEN_REMARKS,
        summary=lambda rest: count(rest, "more note"),
    )
