"""Recording runs that ended before anyone listened, the newest first."""

from collections.abc import Callable, Collection, Iterable, Sequence

from bot.history.breakage import broken_since
from bot.history.commits import WINDOW, last_pushed, learn_line, note_tip
from bot.history.dating import Dater
from bot.history.record import learn_from_rerun, record_job, record_run
from bot.model.github import BASE_EVENTS, Run
from bot.model.history import Breakage, Point
from bot.runs.find import settled
from bot.runs.reader import RunReader
from bot.runs.setbacks import optional

# How many commits a pull request's base may lie behind the tip, for a mend to be looked for.
_MOST_BEHIND = 100
# Commits in a row whose logs have all expired, after which the older ones are not tried.
_EXPIRED_IN_A_ROW = 2
# The re-runs that are searched for flakes, at some three requests each, and how old one may be.
_MOST_RERUNS = 5
_RERUN_SECONDS = 14 * 86400


async def read_back(
    reader: RunReader, line: Sequence[Point], branch: str, may_read: Callable[[int], bool]
) -> bool:
    """Record the runs of these commits, and say whether it got to their end.

    `may_read` is asked with each commit's number. A later call goes on where this one stopped.
    """
    expired = 0
    for number, point in enumerate(line, start=1):
        sha, key = point.commit.sha, f"history/searched/{point.commit.sha}"
        if await reader.cache.one(key, bool):
            continue
        if not may_read(number):
            return False
        listed = await reader.github.newest_runs_of(sha, reader.repo_id)
        runs = [run for run in _speaking(listed, reader.repo_id, branch) if _is_news(run, point)]
        done = [await record_run(reader, run) for run in runs]
        if all(run.finished for run in listed) and not any(one.setbacks.trouble for one in done):
            await reader.cache.keep({key: True})
        if done:
            expired = expired + 1 if all(one.expired for one in done) else 0
        if expired >= _EXPIRED_IN_A_ROW:
            return False
    return True


async def read_around(reader: RunReader, breakage: Breakage, branch: str) -> None:
    """Record one job from the branch's tip back to where it last passed. For a reader with no database."""
    github, workflow_id = reader.github, breakage.workflow_id
    reader.progress(f"Reading back through {branch}")
    latest, _ = await optional(github.once(github.ancestry, branch, _MOST_BEHIND))
    listed, _ = await optional(github.workflow_runs(workflow_id, reader.repo_id, branch=branch, event="push"))
    if not latest and (tip := last_pushed(listed or (), reader.repo_id, branch)):
        latest, _ = await optional(github.once(github.ancestry, tip, _MOST_BEHIND))
    if not (latest and listed):
        return
    await note_tip(reader, latest)
    runs = {run.commit: run for run in _speaking(listed, reader.repo_id, branch)}

    async def read(point: Point) -> None:
        known = point.runs.get(workflow_id)
        if (run := runs.get(point.commit.sha)) and not (known and known.job(breakage.job)):
            await record_job(reader, run, breakage.job)

    behind = await learn_line(reader, breakage.commit, WINDOW, workflow_id)
    for at, point in enumerate(behind):
        await read(point)
        since = broken_since(await reader.history.line(breakage.commit, at + 1, workflow_id), breakage)
        if since and not since.or_earlier:
            break
    ahead = await reader.history.line(latest[0].sha, _MOST_BEHIND, workflow_id)
    shas = [point.commit.sha for point in ahead]
    if breakage.commit in shas:
        # The tip says whether there is a mend, and the commits after the failure say where.
        later = [point for point in ahead[: shas.index(breakage.commit)] if point.commit.sha in runs]
        for point in (*later[:1], *reversed(later[1:][-WINDOW:])):
            await read(point)
            mended = await Dater(reader).mended(breakage)
            if not (mended and mended.after):
                break


async def read_reruns(
    reader: RunReader, latest: Run, job: str | None = None, known: Collection[int] = ()
) -> None:
    """Learn flakes from a workflow's latest re-runs that passed, unless `known` or a fork's."""
    listed, _ = await optional(reader.github.workflow_runs(latest.workflow_id, reader.repo_id))
    passed = (run for run in listed or () if run.attempt > 1 and run.conclusion == "success")
    recent = (run for run in passed if latest.created_at - run.created_at < _RERUN_SECONDS)
    ours = [run for run in recent if run.head_repo_id == reader.repo_id and run.id not in known]
    for run in ours[:_MOST_RERUNS]:
        await learn_from_rerun(reader, run, job)


def _speaking(listed: Iterable[Run], repo_id: int, branch: str) -> list[Run]:
    """For each commit and workflow, the one run that speaks for it."""
    ours = (run for run in listed if run.event in BASE_EVENTS and run.is_from(repo_id))
    ended = filter(None, (settled(run) for run in ours if run.branch == branch or run.event == "merge_group"))
    ranked = sorted(ended, key=lambda run: (-BASE_EVENTS.index(run.event), run.id))
    return list({(run.commit, run.workflow_id): run for run in ranked}.values())


def _is_news(run: Run, point: Point) -> bool:
    known = point.runs.get(run.workflow_id)
    return known is None or (known.run.id, known.run.attempt) != (run.id, run.attempt)
