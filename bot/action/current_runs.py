"""A commit's runs as they stand now. GitHub's lists lag, and the Action hears only of one run."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from bot.github.errors import RefusedError
from bot.github.repository import Repository
from bot.model.github import Run
from bot.runs.find import reconcile, runs_of_commit
from bot.runs.reader import RunReader
from bot.runs.setbacks import optional


async def current_runs(
    reader: RunReader, commit: str, counts: Callable[[Run], bool], *, thorough: bool
) -> list[Run]:
    """`thorough` spends a request, if all have ended, on runs that the commit's list lacks."""
    runs = await _confirmed(reader, list(filter(counts, await runs_of_commit(reader, commit))))
    if thorough and all(run.finished for run in runs):
        latest, _ = await optional(reader.github.latest_runs(reader.repo_id))
        unlisted = [run for run in latest or () if run.commit == commit and counts(run)]
        runs = await _noted(reader, [*runs, *unlisted])
    return runs


async def current_base_runs(
    reader: RunReader, commit: str, event: str, counts: Callable[[Run], bool]
) -> list[Run]:
    """Those of one event, because the Action's own runs crowd the default branch's commits."""
    github = reader.github
    listed = await github.once(_of_event, github, reader.repo_id, commit, event)
    runs = await reconcile(reader, listed, await reader.memory.runs([commit]))
    return await _confirmed(reader, list(filter(counts, runs)))


async def _of_event(github: Repository, repo_id: int, commit: str, event: str) -> list[Run]:
    return await github.newest_runs_of(commit, repo_id, event=event)


async def _confirmed(reader: RunReader, runs: Sequence[Run]) -> list[Run]:
    """The runs, with those listed as unfinished fetched again, up to the first that really is.

    By the list alone, two runs that end together would each take the other to be running.
    """
    fetched = []
    for run in (run for run in runs if not run.finished):
        with suppress(RefusedError):
            fetched.append(await reader.github.run(run.id, reader.repo_id))
            if not fetched[-1].finished:
                break
    return await _noted(reader, [*runs, *fetched])


async def _noted(reader: RunReader, runs: Sequence[Run]) -> list[Run]:
    """The latest record of each run. It is noted, so that the report goes by the same."""
    for run in runs:
        await reader.memory.note_run(run)
    return await reconcile(reader, runs, ())
