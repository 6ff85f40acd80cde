"""Results for a terminal, in the comment's order. The verdict comes last, where it cannot scroll away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.model.scan import Diagnostic, Kind, Severity
from bot.model.verdict import Failure, Finding, Inventory, Report, Verdict
from bot.report import cause_sentences as said
from bot.report import sentences
from bot.report.control_characters import harmless, harmless_line
from bot.report.escape import publishable_lines
from bot.report.failure_summaries import Account, accounts_of, quoted_notices
from bot.report.groups import by_urgency
from bot.report.quoting import Phrase, Quote, count, listing, place, plain, seen_in
from bot.report.tally import Mood, counted, flakes, headline, is_ambient, mood, verdict_of, without_flakes

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "1;31", "1;32", "1;33", "36"
_MOODS = {Mood.BAD: _RED, Mood.WORSE: _YELLOW, Mood.CLEAR: _GREEN}
_NEW = "New"
_LISTED_JOBS = 10
_BRIEF_GROUP = 5
_LONGEST_FIX = 8

Paragraph = list[str]


@dataclass(frozen=True, slots=True)
class _Pen:
    colour: bool
    brief: bool

    def paint(self, text: str, style: str) -> str:
        line = harmless_line(text)
        return f"\x1b[{style}m{line}\x1b[0m" if self.colour else line

    def write(self, phrase: Phrase) -> str:
        return "".join(
            self.paint(piece.text, _CYAN) if isinstance(piece, Quote) else plain((piece,)) for piece in phrase
        )


def render_text(subject: Inventory | Verdict | Report, *, colour: bool, brief: bool) -> str:
    """If `brief`, only the first few of each group are listed, with their fixes."""
    pen = _Pen(colour, brief)
    paragraphs = _inventory(subject, pen) if isinstance(subject, Inventory) else _comparison(subject, pen)
    return "\n\n".join("\n".join(lines) for lines in paragraphs if any(lines)) + "\n"


def _inventory(inventory: Inventory, pen: _Pen) -> Iterator[Paragraph]:
    accounts = accounts_of(inventory)
    yield from _failures(accounts, inventory.failures, None, pen)
    yield _findings(
        inventory.findings, accounts, pen, name_jobs=_has_many_jobs(inventory.findings), fixes=pen.brief
    )
    yield [pen.paint(headline(inventory), _BOLD)]


def _comparison(subject: Verdict | Report, pen: _Pen) -> Iterator[Paragraph]:
    verdict = verdict_of(subject)
    report = subject if isinstance(subject, Report) else None
    name_jobs = report is not None or _has_many_jobs(
        verdict.new + verdict.fixed + verdict.unchanged + verdict.unverified + verdict.uncompared
    )
    accounts = accounts_of(verdict)
    yield from _failures(accounts, verdict.failures, report, pen)
    for title, style, findings in _sections(verdict):
        fixes = report is not None and title == _NEW
        lines = _findings(findings, accounts, pen, name_jobs=name_jobs, fixes=fixes)
        yield [pen.paint(title, style), *(line and f"  {line}" for line in lines)] if lines else []
    yield [pen.write(sentences.versions_sentence(verdict.version_changes))]
    footer = [f"{len(counted(verdict.unchanged)):,} unchanged"]
    if report:
        limits = (sentences.staleness_sentence(report), sentences.pending_sentence(report))
        yield [pen.write(phrase) for phrase in (*limits, *sentences.remarks(report)) if phrase]
        footer.insert(0, plain(sentences.commits_phrase(report)))
    verdict_line = pen.paint(headline(subject), _MOODS.get(mood(subject), _BOLD))
    yield [f"{verdict_line} {pen.paint('(' + ', '.join(footer) + ')', _DIM)}"]


def _sections(verdict: Verdict) -> Iterator[tuple[str, str, Sequence[Finding]]]:
    yield _NEW, _RED, without_flakes(verdict.new)
    yield "Known flakes", _BOLD, flakes(verdict.new)
    yield "Fixed", _GREEN, counted(verdict.fixed)
    yield "Accepted", _BOLD, verdict.accepted
    for title, findings in (("Not compared", verdict.uncompared), ("Not verified", verdict.unverified)):
        for why, alike in groupby(sorted(counted(findings), key=_why), key=_why):
            yield f"{title}: {why}" if why else title, _BOLD, list(alike)
    for title, findings in (("New", verdict.new), ("Gone", verdict.fixed), ("Seen", verdict.uncompared)):
        yield f"{title}, from CI itself or outside the repository", _DIM, list(filter(is_ambient, findings))


def _why(finding: Finding) -> str:
    return finding.why


def _has_many_jobs(findings: Sequence[Finding]) -> bool:
    return len({job.name for finding in findings for job in finding.jobs}) > 1


def _findings(
    findings: Sequence[Finding], accounts: Sequence[Account], pen: _Pen, *, name_jobs: bool, fixes: bool
) -> Paragraph:
    """A terminal has no folds, so a group's members follow its heading."""
    lines: Paragraph = []
    was_group = False
    quoted = {id for account in accounts for id in account.quoted}
    told = quoted_notices(accounts, findings)
    for group in by_urgency(each for each in findings if each.id not in told):
        first, is_group = group[0].diagnostic, len(group) > 1
        if lines and (is_group or was_group):
            lines.append("")
        was_group = is_group
        listed = group[:_BRIEF_GROUP] if pen.brief and len(group) > _BRIEF_GROUP + 1 else group
        if is_group and first.test:
            error = (
                "one error, which is quoted above" if group[0].id in quoted else harmless_line(first.message)
            )
            lines.append(": ".join([*_opening(first, pen), count(len(group), "test"), error]))
            lines += [
                f"  {harmless_line(each.diagnostic.test or '')} {_details(each, pen, name_jobs=name_jobs)}"
                for each in listed
            ]
        else:
            lines += [pen.paint(f"{first.code or first.tool} × {len(group):,}", _DIM)] * is_group
            for finding in listed:
                lines.append(_finding(finding, pen, name_jobs=name_jobs))
                lines += _fix(finding.diagnostic) if fixes else ()
        if rest := len(group) - len(listed):
            lines.append(pen.paint(f"  and {rest:,} more, which --format json lists", _DIM))
    return lines


def _fix(diagnostic: Diagnostic) -> list[str]:
    """For a reader who has no log at hand. A long one is left to JSON."""
    from bot.report.review import fix_rows  # It loads a Markdown parser, which a scan has no time for.

    rows = fix_rows(diagnostic)
    return [f"    {harmless(row)}" for row in rows] if len(rows) <= _LONGEST_FIX else []


def _opening(diagnostic: Diagnostic, pen: _Pen) -> Iterator[str]:
    if where := place(diagnostic, column=True):
        yield pen.paint(where, _BOLD)
    label = "failed" if diagnostic.kind is Kind.TEST else diagnostic.severity.value
    yield pen.paint(label, _RED if diagnostic.severity is Severity.ERROR else _YELLOW)


def _finding(finding: Finding, pen: _Pen, *, name_jobs: bool) -> str:
    """In the form `path:line:column: severity: message`, which editors and terminals can follow."""
    diagnostic = finding.diagnostic
    parts = [
        *_opening(diagnostic, pen),
        harmless_line(diagnostic.test or ""),
        harmless_line(diagnostic.message) if diagnostic.message != diagnostic.test else "",
    ]
    code = f" [{pen.paint(diagnostic.code, _CYAN)}]" if diagnostic.code else ""
    return f"{': '.join(filter(None, parts))}{code} {_details(finding, pen, name_jobs=name_jobs)}"


def _details(finding: Finding, pen: _Pen, *, name_jobs: bool) -> str:
    details = [finding.diagnostic.tool, finding.id]
    if name_jobs:
        details.append(f"in {plain(seen_in(finding.jobs))}")
    if finding.flake:
        details.append(f"failed in {plain(sentences.flake_phrase(finding.flake))}")
    if finding.acceptance:
        details.append(f"accepted by {plain(sentences.acceptance_phrase(finding.acceptance))}")
    return pen.paint(f"({', '.join(details)})", _DIM)


def _failures(
    accounts: Sequence[Account], failures: Sequence[Failure], report: Report | None, pen: _Pen
) -> Iterator[Paragraph]:
    for account in accounts:
        root, first = account.root, account.first
        jobs = listing(list(map(said.failed_job_quote, root.failures)), _LISTED_JOBS)
        lines = [] if said.names_its_jobs(root) else [pen.write(jobs)]
        lines += _step(first, pen)
        if tests := said.tests_phrase(account):
            lines.append(pen.write(tests))
        lines += [f"{pen.paint('|', _RED)} {line}" for line in harmless(account.excerpt).splitlines()]
        if advice := said.advice_sentence(root.failures, report, in_comment=False):
            lines.append(pen.write(advice))
        if url := first.url or first.job.url:
            lines.append(pen.paint(url, _DIM))
        yield [pen.write(said.cause_sentence(account, report)), *(f"  {line}" for line in lines)]
    yield [pen.write(said.bystanders_sentence(failures))]


def _step(failure: Failure, pen: _Pen) -> Iterator[str]:
    command = publishable_lines(
        failure.command or "", most_lines=said.COMMAND_LINES, most_bytes=said.COMMAND_BYTES
    )
    first, *rest = command.split("\n")
    if name := said.step_name(failure):
        yield pen.write(("Step: ", Quote(name)))
    if rest:
        yield "CI ran:"
        yield from (f"{pen.paint('>', _DIM)} {line}" for line in (first, *rest))
    elif first:
        yield pen.write(("CI ran: ", Quote(first)))
