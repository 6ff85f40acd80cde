"""The branch's commits, each with its first parent and the pull request that it came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.github.calls import PAGE
from bot.model.github import Commit, Run
from bot.model.history import CommitRecord, Point
from bot.model.verdict import Landing
from bot.runs.fetch_config import latest_commits
from bot.runs.reader import RunReader
from bot.runs.setbacks import optional

# The commits that the check run shows, and that a new installation reads back.
WINDOW = 30
# How far a question is followed back: further only where the nearer commits do not answer it.
REACHES = (WINDOW, 200, 1000)
_TIP = "history/tip"
_TITLE_CHARACTERS = 100
# The titles that GitHub gives a merge and a squash.
_PULL = re.compile(r"^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$")


def commit_record(commit: Commit) -> CommitRecord:
    title = commit.message.partition("\n")[0].strip()
    named = _PULL.search(title)
    return CommitRecord(
        sha=commit.sha,
        parent=commit.parents[0] if commit.parents else None,
        title=title[:_TITLE_CHARACTERS],
        pull=int(named[1] or named[2]) if named else None,
        pull_is_known=named is not None,
    )


async def note_tip(reader: RunReader, latest: Sequence[Commit]) -> None:
    """`latest` is the branch's tip and some of its ancestors."""
    if latest:
        await reader.history.note_commits(_first_parents(latest[0].sha, latest))
        await reader.cache.keep({_TIP: latest[0].sha})


async def note_built(reader: RunReader, commit: str) -> None:
    """Where GitHub does not list the branch, its tip is the latest commit that a run of it has built."""
    tip = await stored_tip(reader)
    behind = await reader.history.line(tip, REACHES[1]) if tip else []
    if not any(point.commit.sha == commit for point in behind):
        await reader.cache.keep({_TIP: commit})


async def find_tip(reader: RunReader) -> str | None:
    """The default branch's."""
    if latest := await latest_commits(reader):
        await note_tip(reader, latest)
        return latest[0].sha
    branch = reader.default_branch or ""
    runs, _ = await optional(reader.github.latest_runs(reader.repo_id, branch=branch, event="push"))
    if commit := last_pushed(runs or (), reader.repo_id, branch):
        await note_built(reader, commit)
    return await stored_tip(reader)


def last_pushed(runs: Iterable[Run], repo_id: int, branch: str) -> str | None:
    pushes = (run for run in runs if (run.event, run.branch) == ("push", branch) and run.is_from(repo_id))
    newest = max(pushes, key=lambda run: (run.created_at, run.id), default=None)
    return newest.commit if newest else None


async def stored_tip(reader: RunReader) -> str | None:
    return await reader.cache.one(_TIP, str)


async def learn_line(
    reader: RunReader, commit: str, most: int, workflow_id: int | None = None
) -> list[Point]:
    """The line from a commit, after asking GitHub for those of its first `most` that are not stored."""
    line = await reader.history.line(commit, most, workflow_id)
    while len(line) < most and (missing := line[-1].commit.parent if line else commit):
        page, _ = await optional(reader.github.ancestry(missing, PAGE))
        await reader.history.note_commits(_first_parents(missing, page or ()))
        longer = await reader.history.line(commit, most, workflow_id)
        if len(longer) <= len(line):
            break
        line = longer
    return line


def _first_parents(commit: str, listed: Sequence[Commit]) -> list[CommitRecord]:
    """A merge's other parents never were the branch."""
    by_sha, line = {each.sha: each for each in listed}, []
    while found := by_sha.pop(commit, None):
        line.append(commit_record(found))
        commit = line[-1].parent or ""
    return line


async def with_pull(reader: RunReader, commit: CommitRecord) -> CommitRecord:
    """A rebased commit's title names no pull request. GitHub is asked once."""
    if commit.pull_is_known:
        return commit
    pulls, _ = await optional(reader.github.pulls_that_brought(commit.sha))
    if pulls is None:
        return commit
    merged = (pull.number for pull in pulls if pull.merged and pull.repo_id == reader.repo_id)
    commit = replace(commit, pull=min(merged, default=None), pull_is_known=True)
    await reader.history.note_commits([commit], overwrite=True)
    return commit


async def named(reader: RunReader, landing: Landing, *, may_ask: bool = True) -> Landing:
    """With its pull request. A range has one if it is a rebase merge: CI builds only its last commit."""
    if landing.pull or landing.or_earlier:
        return landing
    line = [point.commit for point in await reader.history.line(landing.sha, WINDOW if landing.after else 1)]
    oldest = next((each for each in line if landing.after in (None, each.parent)), None)
    if oldest is None:
        return landing
    ends = [await with_pull(reader, each) if may_ask else each for each in dict.fromkeys((line[0], oldest))]
    return replace(landing, pull=ends[0].pull if ends[0].pull == ends[-1].pull else None)
