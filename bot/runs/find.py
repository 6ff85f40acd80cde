"""Finding a commit's runs, though GitHub's lists of them lag."""

from collections.abc import Iterable
from dataclasses import replace

from bot.github.errors import RefusedError
from bot.model.github import Run
from bot.runs.reader import RunReader


async def runs_of_commit(reader: RunReader, commit: str, also: Iterable[Run] = ()) -> list[Run]:
    """Newest first. `also` is runs that are known in another way, of any commit."""
    listed = await reader.github.runs_of_commit(commit, reader.repo_id)
    listed += [run for run in also if run.commit == commit]
    return await reconcile(reader, listed, await reader.memory.runs([commit]))


async def reconcile(reader: RunReader, listed: Iterable[Run], noted: Iterable[Run]) -> list[Run]:
    """GitHub's lists lag, so a run that a webhook told more of is fetched by its id. Newest first."""
    runs = {run.id: run for run in sorted(listed, key=lambda run: run.progress)}
    for run in noted:
        if run.id not in runs or runs[run.id].progress < run.progress:
            try:
                fetched = await reader.github.run(run.id, reader.repo_id)
                runs[run.id] = max(fetched, run, key=lambda each: each.progress)
            except RefusedError:
                # Deleted. Its scans may still be stored.
                if run.finished:
                    runs[run.id] = run
    return sorted(runs.values(), key=lambda run: (run.created_at, run.id), reverse=True)


def settled(run: Run) -> Run | None:
    """The run as of its last finished attempt, if it has one."""
    if run.finished:
        return run
    return replace(run, attempt=run.attempt - 1, finished=True, rerunning=True) if run.attempt > 1 else None
