"""What is said about failed jobs, in words that every format shares: what, whose, and what to type."""

from collections.abc import Iterator, Sequence

from bot.model.scan import Cause
from bot.model.verdict import Failure, Origin, Report, RootCause
from bot.report.escape import is_verbatim
from bot.report.failure_summaries import Account
from bot.report.quoting import Link, Phrase, Quote, count, joined, listing
from bot.report.sentences import flake_phrase, landing_phrase
from bot.report.tally import with_cause

_NAMED_JOBS = 3
_SHORT_COMMAND = 100
# How much is shown of a longer one.
COMMAND_LINES = 10
COMMAND_BYTES = 2_000

_WHAT_HAPPENED = {
    Cause.BUILD: "failed to build",
    Cause.TEST: "failed in tests",
    Cause.LINT: "failed a lint check",
    Cause.INFRASTRUCTURE: "hit an infrastructure problem",
    Cause.TIMEOUT: "timed out",
    Cause.CANCELLED: "was cancelled",
    Cause.DOWNSTREAM: "failed only because other jobs did not pass",
}


def what_happened(failure: Failure) -> str:
    return _WHAT_HAPPENED.get(failure.cause, "failed")


def failed_job_quote(failure: Failure) -> Quote:
    """The job's name, leading to the step that failed."""
    return Quote(failure.job.name, failure.url or failure.job.url)


def names_its_jobs(root: RootCause) -> bool:
    """Whether `jobs_phrase` holds every job's name."""
    return len(root.failures) == 1 or (len(root.failures) <= _NAMED_JOBS and not root.shared)


def jobs_phrase(root: RootCause) -> Phrase:
    quotes = list(map(failed_job_quote, root.failures))
    if names_its_jobs(root):
        return listing(quotes, _NAMED_JOBS)
    return (Link(count(len(quotes), "job"), quotes[0].url),)


def shared_phrase(root: RootCause) -> Phrase:
    """Empty unless part of a name tells these jobs from all others."""
    return ("every ", Quote(root.shared), " job, and no other") if root.shared and root.failures[1:] else ()


def cause_sentence(account: Account, report: Report | None) -> Phrase:
    """Which jobs failed and how, what they share, and where the failure comes from."""
    root = account.root
    shared = shared_phrase(root)
    opening = (*jobs_phrase(root), f" {what_happened(account.first)}{': ' if shared else ''}", *shared, ".")
    return joined([opening, *origin_sentences(root.failures, report)], " ")


def origin_sentences(
    failures: Sequence[Failure], report: Report | None, *, brief: bool = False
) -> Iterator[Phrase]:
    for origin in Origin:
        alike = [failure for failure in failures if failure.origin is origin]
        if not alike:
            continue
        url = next((failure.evidence_url for failure in alike if failure.evidence_url), None)
        base = Quote(report.baseline.branch, url) if report and report.baseline else Link("the base", url)
        subject = "This" if len(alike) == len(failures) else f"In {len(alike):,} of them, this"
        match origin:
            case Origin.NEW if all(failure.prose_only for failure in alike):
                doubt = ", but the pull request changes only documentation, so the cause may lie elsewhere."
                yield (f"{subject} did not happen on ", base, doubt)
            case Origin.NEW if brief:
                yield (f"{subject} is ", Link("new", url), ".")
            case Origin.NEW:
                yield (f"{subject} is new: it does not happen on ", base, ".")
            case Origin.BASE:
                yield (f"{subject} also fails on ", base, *_span_on_base(alike, report), ".")
            case Origin.FLAKY if flake := next((each.flake for each in alike if each.flake), None):
                yield (f"{subject} is flaky: it failed in ", *flake_phrase(flake, url), ".")
            case Origin.FLAKY:
                yield (f"{subject} is flaky: it ", Link("came and went", url), " on one commit.")


def _span_on_base(failures: Sequence[Failure], report: Report | None) -> Phrase:
    since, mended = failures[0].since, failures[0].mended
    began = (", since ", *landing_phrase(since, report)) if since else ()
    if mended and all(failure.mended for failure in failures):
        return (*began, ". It was mended in ", *landing_phrase(mended, report))
    return began


def advice_sentence(failures: Sequence[Failure], report: Report | None, *, in_comment: bool = True) -> Phrase:
    """What to do, where that is known. Only a comment takes slash commands."""
    # A base that passed when it was run again has nothing to update to.
    built_on = report.baseline.commit if report and report.baseline else None
    if all(failure.mended and failure.mended.sha != built_on for failure in failures):
        return ("Update your branch.",)
    # A remedy that was cut or masked would be another command.
    remedies = [each.remedy for each in failures if each.remedy and is_verbatim(each.remedy)]
    if remedies:
        return ("To fix it: ", Quote(remedies[0]))
    if report and in_comment and all(_is_worth_a_retry(failure, report) for failure in failures):
        return ("A maintainer can `/logscan retry`",)
    return ()


def _is_worth_a_retry(failure: Failure, report: Report) -> bool:
    """GitHub refuses while the run goes on, and the command reaches no run of the merge queue."""
    is_going = report.restarted or failure.job.workflow in report.pending
    is_possible = not (is_going or report.newer_head or report.queue_failure)
    may_pass = failure.cause is Cause.INFRASTRUCTURE or failure.origin is Origin.FLAKY or failure.mended
    return is_possible and bool(may_pass or failure.prose_only)


def has_short_command(failure: Failure) -> bool:
    command = failure.command or ""
    return 0 < len(command) <= _SHORT_COMMAND and "\n" not in command


def step_name(failure: Failure) -> str | None:
    """None for a step that has no name of its own, and goes by its command's first line."""
    first_line = (failure.command or "").partition("\n")[0].strip()
    return None if failure.step == f"Run {first_line}" else failure.step


def step_phrase(failure: Failure) -> Phrase:
    """The step and, if it is short, its command. That is a quotation: whoever wrote the log chose it."""
    name = step_name(failure)
    if failure.command and has_short_command(failure):
        return ("CI ran ", Quote(failure.command), *((" in step ", Quote(name)) if name else ()))
    if name:
        return ("In step ", Quote(name))
    return (Link("CI ran a script", failure.url),) if failure.command else ()


def tests_phrase(account: Account) -> Phrase:
    """Such as "33 tests fail with one error". Empty unless the excerpt stands for tests that it lacks."""
    groups = [group for group in (*account.groups, *account.repeated) if group[0].diagnostic.test]
    tests = sum(map(len, groups))
    if account.repeated and not account.groups:
        return (f"{count(tests, 'test')}, with {'an error' if len(groups) == 1 else 'errors'} shown above",)
    if tests == len(groups):
        return ()
    return (f"{tests:,} tests fail with {'one error' if len(groups) == 1 else count(len(groups), 'error')}",)


def bystanders_sentence(failures: Sequence[Failure]) -> Phrase:
    """The cancelled and the downstream jobs. Empty when there are none."""
    parts: list[Phrase] = []
    if cancelled := with_cause(failures, Cause.CANCELLED):
        parts.append((*_subject(cancelled), " was cancelled" if len(cancelled) == 1 else " were cancelled"))
    if downstream := with_cause(failures, Cause.DOWNSTREAM):
        parts.append((*_subject(downstream), f" {what_happened(downstream[0])}"))
    return (*joined(parts, ", and "), ".") if parts else ()


def _subject(failures: Sequence[Failure]) -> Phrase:
    if len(failures) > _NAMED_JOBS:
        return (count(len(failures), "job"),)
    return listing(list(map(failed_job_quote, failures)), _NAMED_JOBS)
