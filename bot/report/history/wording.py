"""What is said of a branch's history, in words and series that every format shares."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.model.history import BrokenJob, CommitCounts, Overview
from bot.model.scan import Diagnostic
from bot.model.verdict import Landing
from bot.report.places import place_quote
from bot.report.quoting import Phrase, Quote, count, listing

MOST_BROKEN = 15
MOST_FLAKY = 10
GAP = "·"
_MOST_TOOLS = 12
_NAMED_TESTS = 3
_BARS = "▁▂▃▄▅▆▇█"


class Series(NamedTuple):
    name: str
    values: Sequence[int | None]  # Oldest first. None where the commit was not checked.

    @property
    def known(self) -> list[int]:
        return [value for value in self.values if value is not None]

    @property
    def trend(self) -> str:
        """Such as "38 → 41", from the first commit that was checked to the last."""
        if not (known := self.known):
            return "not checked"
        return f"{known[0]:,} → {known[-1]:,}" if known[0] != known[-1] else f"{known[-1]:,}"

    @property
    def bars(self) -> str:
        """From its least to its most, since one more in forty would not show on a scale from zero."""
        low, high = min(self.known, default=0), max(self.known, default=0)
        steps = len(_BARS) - 1
        return "".join(
            GAP if value is None else _BARS[-(-steps * (value - low) // (high - low or 1))]
            for value in self.values
        )


def tool_series(overview: Overview) -> list[Series]:
    """Those with the most diagnostics first."""
    commits = overview.commits
    found = [Series(tool, [each.by_tool[tool] for each in commits]) for tool in commits[0].by_tool]
    return sorted((each for each in found if any(each.known)), key=lambda each: -each.known[-1])[:_MOST_TOOLS]


def failure_series(overview: Overview) -> list[Series]:
    tests = Series("failed tests", [each.failed_tests for each in overview.commits])
    jobs = Series("failed jobs", [each.failed_jobs for each in overview.commits])
    return [each for each in (tests, jobs) if any(each.known)]


def added(commit: CommitCounts) -> int:
    return len({mark for change in commit.changes for mark in change.added})


def fixed(commit: CommitCounts) -> int:
    return sum(change.fixed for change in commit.changes)


def change_summary(commit: CommitCounts) -> str:
    """Such as "2 diagnostics added, 1 fixed", or "" where nothing is known to differ."""
    uncompared = sum(change.uncompared for change in commit.changes)
    parts = ((added(commit), "added"), (fixed(commit), "fixed"), (uncompared, "not compared"))
    found = [(number, word) for number, word in parts if number]
    return ", ".join(
        f"{f'{number:,}' if at else count(number, 'diagnostic')} {word}"
        for at, (number, word) in enumerate(found)
    )


def landing_of(commit: CommitCounts) -> Landing:
    """What its changes are those of: the commit, or a range if it was compared with an older ancestor."""
    record = commit.commit
    older = next((each.against for each in commit.changes if each.against != record.parent), None)
    return Landing(sha=record.sha, pull=None if older else record.pull, after=older)


def examples(commit: CommitCounts, repo_url: str) -> list[tuple[bool, Diagnostic, Quote]]:
    """Each with whether it was added, and its place: in this commit, or for a fixed one, in the ancestor."""
    return [
        (
            is_added,
            each,
            place_quote(each, f"{repo_url}/blob/{commit.commit.sha if is_added else change.against}"),
        )
        for is_added in (True, False)
        for change in commit.changes
        for each in (change.added_examples if is_added else change.fixed_examples)
    ]


def headline(overview: Overview) -> str:
    checked = sum(each.failed_jobs is not None for each in overview.commits)
    if not checked:
        return "no run of these commits could be read"
    latest = {
        "warning": Series("", [each.warnings for each in overview.commits]).known[-1:],
        "error": Series("", [each.errors for each in overview.commits]).known[-1:],
    }
    parts = [
        f"{count(len(overview.broken), 'job')} broken" if overview.broken else "nothing broken",
        *([count(len(overview.flaky), "flaky test")] if overview.flaky else ()),
        *(count(known[0], noun) for noun, known in latest.items() if any(known)),
    ]
    return ", ".join(parts)


def coverage(overview: Overview) -> str:
    checked = sum(each.failed_jobs is not None for each in overview.commits)
    said = f"The last {len(overview.commits):,} commits" if overview.commits[1:] else "The last commit"
    said += f", of which {checked:,} could be checked." if checked < len(overview.commits) else "."
    return f"{said} Reading stopped early: {overview.stopped}." if overview.stopped else said


def tests_phrase(broken: BrokenJob) -> Phrase:
    return listing([Quote(test) for test in sorted(set(broken.tests))], _NAMED_TESTS)
