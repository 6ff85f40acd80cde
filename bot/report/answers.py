"""The replies to slash commands."""

from collections.abc import Iterator

from bot.commands import PREFIX, Verb, help_table
from bot.compare.policy import lookup
from bot.model.verdict import Answer, Finding, Report
from bot.report.escape import fence, inline, span
from bot.report.layout import EntryList, blocks
from bot.report.phrases import Phrase, Quote, count, job_quote, listing, note_phrase
from bot.report.places import place_quote, tree_of, tree_url
from bot.report.sentences import acceptance_phrase
from bot.report.tables import description, icon
from bot.report.tally import buckets

_OPEN_ANSWERS = 5
_EXPLAINED_FINDINGS = 3
_NAMED_JOBS = 20

_JUDGEMENTS = {
    "new": "It counts as new",
    "fixed": "It counts as fixed",
    "unchanged": "It counts as unchanged",
    "unverified": "It could not be verified",
    "uncompared": "It could not be compared",
    "accepted": "It would count as new",
}
_USUAL_REASONS = {
    "new": "the base was checked and does not have it",
    "fixed": "the head was checked and no longer has it",
    "unchanged": "the base has it too",
}


def answers(report: Report) -> EntryList:
    """The newest first, so that it is the last to be cut."""
    return EntryList(
        entries=_entries(report),
        total=len(report.answers),
        in_open=_OPEN_ANSWERS,
        summary=lambda rest: count(rest, "earlier answer"),
    )


def _entries(report: Report) -> Iterator[str]:
    has_helped = False
    for answer in reversed(report.answers):
        body = ""
        if answer.verb == Verb.HELP and not (answer.refused or has_helped):
            body, has_helped = help_table(), True
        elif answer.verb == Verb.EXPLAIN and not answer.refused and answer.target:
            body = _explanations(answer, report)
        yield blocks(_opening(answer), body)


def _opening(answer: Answer) -> str:
    asked = span(f"{PREFIX} {answer.verb} {answer.target}")
    line = f"{'🚫' if answer.refused else '💬'} {asked} from {span(answer.user)}"
    if answer.refused:
        line += " was refused"
    return f"{line}. {inline(note_phrase(answer.note))}" if answer.note else f"{line}."


def _explanations(answer: Answer, report: Report) -> str:
    found = lookup(report.verdict, answer.target)
    if not found:
        return "" if answer.note else f"No diagnostic of this commit has the id {span(answer.target)}."
    shown = [_explanation(finding, report) for finding in found[:_EXPLAINED_FINDINGS]]
    if len(found) > len(shown):
        shown.append(f"*{len(found) - len(shown):,} more have that code. Ask for each by its id.*")
    return blocks(*shown)


def _explanation(finding: Finding, report: Report) -> str:
    diagnostic = finding.diagnostic
    bucket = next(name for name, findings in buckets(report.verdict).items() if finding in findings)
    tree = tree_of(finding, tree_url(report, on_base=bucket in ("fixed", "unverified")))
    where: Phrase = (" at ", place_quote(diagnostic, tree)) if diagnostic.path else ()
    jobs = listing([job_quote(job) for job in finding.jobs], _NAMED_JOBS)
    return blocks(
        f"{icon(diagnostic)} {description(diagnostic)}{inline((', from ', Quote(diagnostic.tool), *where))}",
        fence(diagnostic.text or diagnostic.message, most_lines=100, most_bytes=10_000),
        inline((*_judgement(finding, bucket), " Seen in ", *jobs, ".")),
    )


def _judgement(finding: Finding, bucket: str) -> Phrase:
    reason = finding.why or _USUAL_REASONS.get(bucket)
    sentence: Phrase = (f"{_JUDGEMENTS[bucket]}: {reason}." if reason else f"{_JUDGEMENTS[bucket]}.",)
    if finding.acceptance:
        return (*sentence, " It was accepted by ", *acceptance_phrase(finding.acceptance), ".")
    return sentence
