"""The replies to slash commands."""

from collections.abc import Iterator

from bot.commands import PREFIX, Verb, help_table
from bot.compare.policy import lookup
from bot.model.verdict import Answer, Failure, Finding, Report
from bot.report import cause_sentences as said
from bot.report.escape import fence, inline, span
from bot.report.places import place_quote, tree_of, tree_url
from bot.report.quoting import Phrase, Quote, count, job_quote, joined, listing, note_phrase
from bot.report.review import fix_block
from bot.report.sentences import acceptance_phrase, flake_phrase, landing_phrase
from bot.report.size_budget import EntryList, blocks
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
    if failures := [each for each in report.verdict.failures if each.id == answer.target.casefold()]:
        return blocks(*(_failure(failure, report) for failure in failures[:_EXPLAINED_FINDINGS]))
    found = lookup(report.verdict, answer.target)
    if not found:
        return (
            ""
            if answer.note
            else f"No diagnostic or failed job of this commit has the id {span(answer.target)}."
        )
    shown = [_explanation(finding, report) for finding in found[:_EXPLAINED_FINDINGS]]
    if len(found) > len(shown):
        shown.append(f"*{len(found) - len(shown):,} more have that code. Ask for each by its id.*")
    return blocks(*shown)


def _failure(failure: Failure, report: Report) -> str:
    step: Phrase = (", in step ", Quote(failure.step)) if failure.step else ()
    opening = (said.failed_job_quote(failure), f" {said.what_happened(failure)}", *step, ".")
    origin = list(said.origin_sentences([failure], report)) or [("Where this comes from is not known.",)]
    command = fence(failure.command or "", most_lines=100, most_bytes=10_000)
    excerpt = fence(failure.excerpt, most_lines=100, most_bytes=10_000)
    return blocks(
        f"❌ {inline(joined([opening, *origin], ' '))}",
        command and blocks("CI ran:", command),
        excerpt and blocks("Its log says:", excerpt),
        inline(said.advice_sentence([failure], report)),
    )


def _explanation(finding: Finding, report: Report) -> str:
    diagnostic = finding.diagnostic
    bucket = next(name for name, findings in buckets(report.verdict).items() if finding in findings)
    tree = tree_of(finding, tree_url(report, on_base=bucket in ("fixed", "unverified")))
    where: Phrase = (" at ", place_quote(diagnostic, tree)) if diagnostic.path else ()
    jobs = listing([job_quote(job) for job in finding.jobs], _NAMED_JOBS)
    return blocks(
        f"{icon(diagnostic)} {description(diagnostic)}{inline((', from ', Quote(diagnostic.tool), *where))}",
        fence(diagnostic.text or diagnostic.message, most_lines=100, most_bytes=10_000),
        fix_block(diagnostic),
        inline((*_judgement(finding, bucket), *_history(finding, report), " Seen in ", *jobs, ".")),
    )


def _judgement(finding: Finding, bucket: str) -> Phrase:
    reason = finding.why or _USUAL_REASONS.get(bucket)
    sentence: Phrase = (f"{_JUDGEMENTS[bucket]}: {reason}." if reason else f"{_JUDGEMENTS[bucket]}.",)
    if finding.acceptance:
        return (*sentence, " It was accepted by ", *acceptance_phrase(finding.acceptance), ".")
    return sentence


def _history(finding: Finding, report: Report) -> Phrase:
    landing, flake = finding.brought_by, finding.flake
    brought = (" It came with ", *landing_phrase(landing, report), ".") if landing else ()
    if landing and landing.or_earlier:
        brought = (" It is older than the record, and came with ", *landing_phrase(landing, report), ".")
    return (
        (*brought, " It is a known flake, which failed in ", *flake_phrase(flake), ".") if flake else brought
    )
