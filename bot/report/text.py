"""Results for a terminal. The verdict comes last, where a long list cannot scroll it away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.model.scan import Kind, Severity
from bot.model.verdict import Failure, Finding, Inventory, Report, RootCause, Verdict
from bot.report import sentences
from bot.report.controls import harmless, harmless_line
from bot.report.phrases import Phrase, Quote, job_quote, listing, place, plain, seen_in
from bot.report.tally import Mood, counted, headline, is_ambient, mood, verdict_of

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "1;31", "1;32", "1;33", "36"
_MOODS = {Mood.BAD: _RED, Mood.WORSE: _YELLOW, Mood.CLEAR: _GREEN}
_LISTED_JOBS = 10

Paragraph = list[str]


@dataclass(frozen=True, slots=True)
class _Pen:
    colour: bool

    def paint(self, text: str, style: str) -> str:
        line = harmless_line(text)
        return f"\x1b[{style}m{line}\x1b[0m" if self.colour else line

    def write(self, phrase: Phrase) -> str:
        return "".join(
            self.paint(piece.text, _CYAN) if isinstance(piece, Quote) else plain((piece,)) for piece in phrase
        )


def render_text(subject: Inventory | Verdict | Report, *, colour: bool) -> str:
    pen = _Pen(colour)
    paragraphs = _inventory(subject, pen) if isinstance(subject, Inventory) else _comparison(subject, pen)
    return "\n\n".join("\n".join(lines) for lines in paragraphs if any(lines)) + "\n"


def _inventory(inventory: Inventory, pen: _Pen) -> Iterator[Paragraph]:
    yield _findings(inventory.findings, pen, name_jobs=_has_many_jobs(inventory.findings))
    yield from _failures(inventory.root_causes, inventory.failures, None, pen)
    yield [pen.paint(headline(inventory), _BOLD)]


def _comparison(subject: Verdict | Report, pen: _Pen) -> Iterator[Paragraph]:
    verdict = verdict_of(subject)
    report = subject if isinstance(subject, Report) else None
    name_jobs = report is not None or _has_many_jobs(
        verdict.new + verdict.fixed + verdict.unchanged + verdict.unverified + verdict.uncompared
    )
    for title, style, findings in _sections(verdict):
        lines = _findings(findings, pen, name_jobs=name_jobs)
        yield [pen.paint(title, style), *(f"  {line}" for line in lines)] if findings else []
    yield [pen.write(sentences.versions_sentence(verdict.version_changes))]
    branch = report.baseline.branch if report and report.baseline else None
    yield from _failures(verdict.root_causes, verdict.failures, branch, pen)
    footer = [f"{len(counted(verdict.unchanged)):,} unchanged"]
    if report:
        said = (sentences.staleness_sentence(report), sentences.pending_sentence(report))
        yield [pen.write(phrase) for phrase in (*said, *sentences.remarks(report)) if phrase]
        footer.insert(0, plain(sentences.commits_phrase(report)))
    verdict_line = pen.paint(headline(subject), _MOODS.get(mood(subject), _BOLD))
    yield [f"{verdict_line} {pen.paint('(' + ', '.join(footer) + ')', _DIM)}"]


def _sections(verdict: Verdict) -> Iterator[tuple[str, str, Sequence[Finding]]]:
    for title, findings in (("Not compared", verdict.uncompared), ("Not verified", verdict.unverified)):
        for why, alike in groupby(sorted(counted(findings), key=_why), key=_why):
            yield f"{title}: {why}" if why else title, _BOLD, list(alike)
    for title, findings in (("New", verdict.new), ("Gone", verdict.fixed), ("Seen", verdict.uncompared)):
        yield f"{title}, from CI itself or outside the repository", _DIM, list(filter(is_ambient, findings))
    yield "Accepted", _BOLD, verdict.accepted
    yield "Fixed", _GREEN, counted(verdict.fixed)
    yield "New", _RED, counted(verdict.new)


def _why(finding: Finding) -> str:
    return finding.why


def _has_many_jobs(findings: Sequence[Finding]) -> bool:
    return len({job.name for finding in findings for job in finding.jobs}) > 1


def _findings(findings: Sequence[Finding], pen: _Pen, *, name_jobs: bool) -> Paragraph:
    return [_finding(finding, pen, name_jobs=name_jobs) for finding in findings]


def _finding(finding: Finding, pen: _Pen, *, name_jobs: bool) -> str:
    """In the form `path:line:column: severity: message`, which editors and terminals can follow."""
    diagnostic = finding.diagnostic
    label = "failed" if diagnostic.kind is Kind.TEST else diagnostic.severity.value
    where = place(diagnostic, column=True)
    parts = [
        where and pen.paint(where, _BOLD),
        pen.paint(label, _RED if diagnostic.severity is Severity.ERROR else _YELLOW),
        harmless_line(diagnostic.test or ""),
        harmless_line(diagnostic.message) if diagnostic.message != diagnostic.test else "",
    ]
    details = [diagnostic.tool, finding.id]
    if name_jobs:
        details.append(f"in {plain(seen_in(finding.jobs))}")
    if finding.acceptance:
        details.append(f"accepted by {plain(sentences.acceptance_phrase(finding.acceptance))}")
    code = f" [{pen.paint(diagnostic.code, _CYAN)}]" if diagnostic.code else ""
    return f"{': '.join(filter(None, parts))}{code} {pen.paint('(' + ', '.join(details) + ')', _DIM)}"


def _failures(
    roots: Sequence[RootCause], failures: Sequence[Failure], base_branch: str | None, pen: _Pen
) -> Iterator[Paragraph]:
    for root in roots:
        first = root.failures[0]
        lines = [pen.write(sentences.root_cause_sentence(root, base_branch))]
        if not sentences.names_its_jobs(root):
            jobs = listing([job_quote(failure.job) for failure in root.failures], _LISTED_JOBS)
            lines.append(f"  {pen.write(jobs)}")
        lines += [f"  {pen.paint('|', _RED)} {line}" for line in harmless(first.excerpt).splitlines()]
        if first.job.url:
            lines.append(f"  {pen.paint(first.job.url, _DIM)}")
        yield lines
    yield [pen.write(sentences.bystanders_sentence(failures))]
