"""What is said about a report's findings and limits, in words that every format shares."""

from collections.abc import Iterator, Sequence

from bot.model.verdict import Acceptance, Flake, Landing, Report, VersionChange
from bot.report.quoting import Link, Phrase, Quote, count, joined, listing, note_phrase

_NAMED_WORKFLOWS = 8
_NAMED_VERSIONS = 6


def short(commit: str) -> str:
    return commit[:7]


def landing_phrase(landing: Landing, report: Report | None) -> Phrase:
    return landing_in(landing, report.repo_url if report else None)


def landing_in(landing: Landing, repo_url: str | None) -> Phrase:
    """Such as "9b1e0c2 (#412)"."""

    def url(page: str) -> str | None:
        return f"{repo_url}/{page}" if repo_url else None

    commit = Link(short(landing.sha), url(f"commit/{landing.sha}"))
    if landing.or_earlier:
        return (commit, " or earlier")
    pull = (" (", Quote(f"#{landing.pull}", url(f"pull/{landing.pull}")), ")") if landing.pull else ()
    if landing.after:
        span = Link("one of the commits", url(f"compare/{landing.after}...{landing.sha}"))
        return (span, " up to ", commit, *pull)
    return (commit, *pull)


def flake_phrase(flake: Flake, url: str | None = None) -> Phrase:
    """Such as "4 of 60 recorded runs"."""
    return (Link(f"{flake.failures:,} of {count(flake.runs, 'recorded run')}", flake.evidence_url or url),)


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
