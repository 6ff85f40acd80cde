"""Failed jobs as Markdown: a line for each cause, or one cause alone with its excerpt."""

from collections.abc import Iterator, Sequence

from bot.model.scan import EXCERPT_LINES, Cause
from bot.model.verdict import Failure, Origin, Report
from bot.report import cause_sentences as said
from bot.report.escape import fence, fold, inline, row, span
from bot.report.failure_summaries import Account
from bot.report.places import tree_url
from bot.report.quoting import Phrase, Quote, count, joined
from bot.report.size_budget import EntryList, Part, blocks
from bot.report.tables import group_description, group_place, table_head

_OPEN_CAUSES = 6
# With very many causes, short excerpts let more of them be quoted.
_FULL_EXCERPTS = 10
_SHORT_EXCERPT_LINES = 5
_EXCERPT_BYTES = 8_000
_GIST_CHARACTERS = 120
_LISTED_JOBS = 30


def failed_jobs(accounts: Sequence[Account], report: Report | None) -> Iterator[Part]:
    if len(accounts) == 1:
        entries = (_alone(account, report) for account in accounts)
        yield EntryList(entries=entries, total=1, in_open=1, summary=lambda rest: "The failure")
        return
    yield EntryList(
        entries=(_row(account, report) for account in accounts),
        total=len(accounts),
        table_head=table_head("Job", "Why", "Next"),
        in_open=_OPEN_CAUSES,
        summary=lambda rest: count(rest, "more failure"),
        share=_OPEN_CAUSES,
    )
    yield EntryList(
        entries=(
            _from_the_log(account, EXCERPT_LINES if index < _FULL_EXCERPTS else _SHORT_EXCERPT_LINES)
            for index, account in enumerate(accounts)
        ),
        total=len(accounts),
        summary=lambda rest: "What the logs say",
    )


def told(accounts: Sequence[Account]) -> frozenset[str]:
    """The ids of the findings that `failed_jobs` shows without a click."""
    if len(accounts) == 1:
        return accounts[0].quoted
    return frozenset(id for account in accounts[:_OPEN_CAUSES] for id in account.named)


def _icon(failures: Sequence[Failure]) -> str:
    if all(failure.origin is Origin.BASE for failure in failures):
        return "⚪"
    if all(failure.origin is Origin.FLAKY or failure.cause is Cause.INFRASTRUCTURE for failure in failures):
        return "🔁"
    return "⏱️" if failures[0].cause is Cause.TIMEOUT else "❌"


def _lines(*lines: str) -> str:
    return "<br>".join(filter(None, lines))


def _alone(account: Account, report: Report | None) -> str:
    root, first = account.root, account.first
    tests = inline(said.tests_phrase(account))
    where = group_place(account.groups[0][:1], tree_url(report)) if account.groups else ""
    if where:
        is_only = len(account.groups) == 1 and (tests or len(account.groups[0]) == 1)
        where = f"{'at' if is_only else 'first at'} {where}"
    what = ", ".join(filter(None, (tests, where)))
    facts = [what and what[0].upper() + what[1:], inline(said.step_phrase(first))]
    if len(root.failures) == 1 and first.id:
        facts.append(f"Failure id {span(first.id)}")
    return blocks(
        f"{_icon(root.failures)} {inline(said.cause_sentence(account, report))}",
        " · ".join(filter(None, facts)),
        fence(account.excerpt, most_lines=EXCERPT_LINES, most_bytes=_EXCERPT_BYTES),
        f"👉 {inline(advice)}" if (advice := said.advice_sentence(root.failures, report)) else "",
        fold("What CI ran", script) if (script := long_command(first)) else "",
        fold(f"The {count(len(root.failures), 'job')}", inline(_jobs(account))) if root.failures[1:] else "",
    )


def _row(account: Account, report: Report | None) -> str:
    root = account.root
    origins = joined(said.origin_sentences(root.failures, report, brief=True), " ")
    return row(
        _lines(f"{_icon(root.failures)} {inline(said.jobs_phrase(root))}", inline(said.shared_phrase(root))),
        _lines(_why(account, report), inline(origins)),
        _next(root.failures, report),
    )


def _next(failures: Sequence[Failure], report: Report | None) -> str:
    if advice := said.advice_sentence(failures, report):
        # On a line of its own, a command is less often wrapped.
        return _lines(*(inline((piece,)).strip() for piece in advice))
    return inline(said.step_phrase(failures[0]))


def _why(account: Account, report: Report | None) -> str:
    if account.groups:
        lead, *rest = account.groups
        others = sum(map(len, (*rest, *account.repeated)))
        error = f"{group_description(lead)} {group_place(lead[:1], tree_url(report))}".rstrip()
        return f"{error}, and {others:,} more" if others else error
    if account.repeated:
        return inline(said.tests_phrase(account))
    happened = said.what_happened(account.first).capitalize()
    return f"{happened}: {span(gist, _GIST_CHARACTERS)}" if (gist := account.gist) else f"{happened}."


def _jobs(account: Account) -> Phrase:
    """Each with its id."""
    failures = account.root.failures
    jobs: list[Phrase] = [
        (said.failed_job_quote(failure), *((" (id ", Quote(failure.id), ")") if failure.id else ()))
        for failure in failures[:_LISTED_JOBS]
    ]
    if len(failures) > len(jobs):
        jobs.append((f"and {len(failures) - len(jobs):,} more",))
    return ("In ", *joined(jobs, ", "), ".")


def _from_the_log(account: Account, most_lines: int) -> str:
    first = account.first
    facts = (
        _jobs(account),
        *((*each, ".") for each in (said.step_phrase(first), said.tests_phrase(account)) if each),
    )
    script = long_command(first)
    return blocks(
        inline(joined(facts, " ")),
        fence(account.excerpt, most_lines=most_lines, most_bytes=_EXCERPT_BYTES),
        script and fold("What CI ran", script),
    )


def long_command(failure: Failure) -> str:
    """A code block of the command, if it is too long for a sentence."""
    if not failure.command or said.has_short_command(failure):
        return ""
    return fence(failure.command, most_lines=said.COMMAND_LINES, most_bytes=said.COMMAND_BYTES)
