"""Results as Markdown: the verdict, then what to act on, then the rest behind folds."""

from collections.abc import Iterator, Sequence

from bot.model.scan import EXCERPT_LINES, Cause
from bot.model.verdict import Failure, Inventory, Origin, Report, RootCause, Verdict
from bot.report import sentences, tables
from bot.report.escape import fence, fold, inline
from bot.report.layout import EntryList, Part, blocks, lay_out
from bot.report.phrases import Phrase, count, job_quote, listing
from bot.report.tally import Mood, counted, headline, mood, verdict_of

_ICONS = {Mood.BAD: "🔴", Mood.WORSE: "🟡", Mood.WAITING: "⏳", Mood.UNSURE: "⚪", Mood.CLEAR: "✅"}
_OPEN_CAUSES = 3
_OPEN_REMARKS = 4
# With very many causes, short excerpts let more of them be named.
_FULL_EXCERPTS = 10
_SHORT_EXCERPT_LINES = 5
_EXCERPT_BYTES = 8_000
_LISTED_JOBS = 30


def render_markdown(subject: Inventory | Verdict) -> str:
    if isinstance(subject, Verdict):
        return lay_out([*body(subject), footer(subject)])
    table = tables.open_table("Diagnostic", subject.findings, None)
    failures = _failures(subject.root_causes, subject.failures, None)
    return lay_out([f"**logscan: {headline(subject)}**", *failures, table])


def body(subject: Verdict | Report) -> Iterator[Part]:
    verdict = verdict_of(subject)
    report = subject if isinstance(subject, Report) else None
    yield f"{_ICONS[mood(subject)]} **logscan: {headline(subject)}**"
    if report:
        yield _line("🕓", sentences.staleness_sentence(report))
        yield _line("🚦", sentences.queue_sentence(report))
    yield from _failures(verdict.root_causes, verdict.failures, report)
    yield from tables.to_act_on(verdict, report)
    yield _line("🔧", sentences.versions_sentence(verdict.version_changes))
    if report:
        yield _line("⏳", sentences.pending_sentence(report))
        yield _remarks(report)
    yield from tables.for_reference(verdict, report)


def footer(subject: Verdict | Report) -> str:
    parts = [f"{len(counted(verdict_of(subject).unchanged)):,} unchanged"]
    if isinstance(subject, Report):
        counts = parts if subject.has_results and subject.baseline else []
        parts = [inline(sentences.commits_phrase(subject)), *counts, "`/logscan help`"]
    return f"<sub>{' · '.join(parts)}</sub>"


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


def _failures(
    roots: Sequence[RootCause], failures: Sequence[Failure], report: Report | None
) -> Iterator[Part]:
    yield EntryList(
        entries=(
            _root_cause(root, report, EXCERPT_LINES if index < _FULL_EXCERPTS else _SHORT_EXCERPT_LINES)
            for index, root in enumerate(sorted(roots, key=_was_there_before))
        ),
        total=len(roots),
        in_open=_OPEN_CAUSES,
        summary=lambda rest: count(rest, "more failure"),
        share=_OPEN_CAUSES,
    )
    yield inline(sentences.bystanders_sentence(failures))


def _was_there_before(root: RootCause) -> bool:
    return all(failure.origin in (Origin.BASE, Origin.FLAKY) for failure in root.failures)


def _root_cause(root: RootCause, report: Report | None, most_lines: int) -> str:
    first = root.failures[0]
    branch = report.baseline.branch if report and report.baseline else None
    sentence = sentences.root_cause_sentence(root, branch)
    if report and (first.cause is Cause.INFRASTRUCTURE or first.origin is Origin.FLAKY):
        sentence += (" `/logscan retry` runs the failed jobs again.",)
    jobs = inline(("In ", *listing([job_quote(failure.job) for failure in root.failures], _LISTED_JOBS), "."))
    return blocks(
        _line("⏱️" if first.cause is Cause.TIMEOUT else "❌", sentence),
        fence(first.excerpt, most_lines=most_lines, most_bytes=_EXCERPT_BYTES),
        "" if sentences.names_its_jobs(root) else fold(f"The {count(len(root.failures), 'job')}", jobs),
    )
