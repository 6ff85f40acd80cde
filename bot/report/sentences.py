"""What is said about failed jobs and about a report's limits, in words that every format shares."""

from collections.abc import Iterator, Sequence

from bot.model.scan import Cause
from bot.model.verdict import Acceptance, Failure, Origin, Report, RootCause, VersionChange
from bot.report.phrases import Link, Phrase, Quote, count, job_quote, joined, listing, note_phrase
from bot.report.tally import with_cause

_NAMED_JOBS = 3
_NAMED_WORKFLOWS = 8
_NAMED_VERSIONS = 6

_WHAT_HAPPENED = {
    Cause.BUILD: "failed to build",
    Cause.TEST: "failed in tests",
    Cause.LINT: "failed a lint check",
    Cause.INFRASTRUCTURE: "hit an infrastructure problem",
    Cause.TIMEOUT: "timed out",
}


def short(commit: str) -> str:
    return commit[:7]


def root_cause_sentence(root: RootCause, base_branch: str | None) -> Phrase:
    """Which jobs failed and how, what they share, and where the failure comes from."""
    failures = root.failures
    happened = _WHAT_HAPPENED.get(failures[0].cause, "failed")
    jobs = listing([job_quote(failure.job) for failure in failures], _NAMED_JOBS)
    many = Link(count(len(failures), "job"), failures[0].job.url)
    if len(failures) > 1 and root.shared:
        sentence: Phrase = (many, f" {happened}: every ", Quote(root.shared), " job, and no other.")
    elif len(failures) > _NAMED_JOBS:
        sentence = (many, f" {happened}.")
    else:
        sentence = (*jobs, f" {happened}.")
    return joined([sentence, *_origins(failures, base_branch)], " ")


def names_its_jobs(root: RootCause) -> bool:
    """Whether the root cause's sentence holds every job's name."""
    return len(root.failures) == 1 or (len(root.failures) <= _NAMED_JOBS and not root.shared)


def _origins(failures: Sequence[Failure], base_branch: str | None) -> Iterator[Phrase]:
    for origin in Origin:
        alike = [failure for failure in failures if failure.origin is origin]
        if not alike:
            continue
        url = next((failure.evidence_url for failure in alike if failure.evidence_url), None)
        base = Quote(base_branch, url) if base_branch else Link("the base", url)
        subject = "This" if len(alike) == len(failures) else f"In {len(alike):,} of them, this"
        match origin:
            case Origin.NEW:
                yield (f"{subject} is new: it does not happen on ", base, ".")
            case Origin.BASE:
                yield (f"{subject} also fails on ", base, ".")
            case Origin.FLAKY:
                yield (f"{subject} is flaky: it ", Link("came and went", url), " on one commit.")


def bystanders_sentence(failures: Sequence[Failure]) -> Phrase:
    """The cancelled and the downstream jobs. Empty when there are none."""
    parts: list[Phrase] = []
    if cancelled := with_cause(failures, Cause.CANCELLED):
        parts.append((*_subject(cancelled), " was cancelled" if len(cancelled) == 1 else " were cancelled"))
    if downstream := with_cause(failures, Cause.DOWNSTREAM):
        parts.append((*_subject(downstream), " failed only because other jobs did not pass"))
    return (*joined(parts, ", and "), ".") if parts else ()


def _subject(failures: Sequence[Failure]) -> Phrase:
    if len(failures) > _NAMED_JOBS:
        return (count(len(failures), "job"),)
    return listing([job_quote(failure.job) for failure in failures], _NAMED_JOBS)


def versions_sentence(changes: Sequence[VersionChange]) -> Phrase:
    """Empty when no tool changed."""
    if not changes:
        return ()
    each: list[Phrase] = [
        (Quote(change.tool), " went from ", Quote(change.base), " to ", Quote(change.head))
        for change in changes[:_NAMED_VERSIONS]
    ]
    if len(changes) > len(each):
        each.append((f"and {len(changes) - len(each):,} more changed",))
    return ("New diagnostics away from the changed lines may come from the tools: ", *joined(each, ", "), ".")


def acceptance_phrase(acceptance: Acceptance) -> Phrase:
    reason = (": ", Quote(acceptance.reason)) if acceptance.reason else ()
    return (Quote(acceptance.user), *reason)


def staleness_sentence(report: Report) -> Phrase:
    """Empty when the report is of the pull request's head."""
    if not report.newer_head:
        return ()
    older, newer = Quote(short(report.head)), Quote(short(report.newer_head))
    return ("This describes an older commit, ", older, ". There are no results for ", newer, " yet.")


def queue_sentence(report: Report) -> Phrase:
    """Empty unless the pull request failed in the merge queue."""
    if not (queued := report.queue_failure):
        return ()
    commit, parent = (
        Link(short(each), f"{report.repo_url}/commit/{each}") for each in (queued.commit, queued.parent)
    )
    alone = " It passed on this pull request alone." if queued.passed_alone else ""
    built = ("The merge queue's run failed on ", commit, ", which is this pull request on top of ", parent)
    return (*built, f".{alone} What failed there is included below.")


def pending_sentence(report: Report) -> Phrase:
    """Empty when every workflow has ended."""
    if not report.pending:
        return ()
    return ("Still running: ", *listing([Quote(name) for name in report.pending], _NAMED_WORKFLOWS), ".")


def remarks(report: Report) -> Iterator[Phrase]:
    """What limits the comparison: a baseline further back, and what could not be read."""
    if report.baseline and report.baseline.distance:
        yield (
            f"The baseline is {count(report.baseline.distance, 'commit')} behind the one that this was built "
            "on. Only what the pull request's own changes explain counts as new or fixed.",
        )
    yield from map(note_phrase, report.notes)


def commits_phrase(report: Report) -> Phrase:
    """Such as "6c7924d against main at 1a2b3c4"."""
    head = Link(short(report.head), f"{report.repo_url}/commit/{report.head}")
    if report.baseline is None:
        return (head,)
    base = Link(short(report.baseline.commit), f"{report.repo_url}/commit/{report.baseline.commit}")
    return (head, " against ", Quote(report.baseline.branch), " at ", base)
