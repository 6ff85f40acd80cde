"""Finding a commit's runs, though GitHub's lists of them lag."""

from collections.abc import Collection, Iterable, Sequence, Sized
from dataclasses import replace

from bot.github.errors import RefusedError
from bot.model.github import Run
from bot.runs.concurrency import each
from bot.runs.memory import Cache, RunMemory
from bot.runs.reader import RunReader

_MOST_FETCHED = 30
_FEW_RUNS = 3


def is_crowded(runs: Sized) -> bool:
    """Whether a commit has so many runs that a request for each adds up."""
    return len(runs) > _FEW_RUNS


def newest_of_each(runs: Sequence[Run]) -> Collection[Run]:
    """One for each workflow and event. `runs` are newest first."""
    return {(run.workflow_id, run.event): run for run in reversed(runs)}.values()


async def runs_of_commit(reader: RunReader, commit: str, also: Iterable[Run] = ()) -> list[Run]:
    """Newest first. `also` is runs that are known in another way, of any commit."""
    listed = await reader.github.once(reader.github.runs_of_commit, commit, reader.repo_id)
    if is_crowded(listed):
        await reader.cache.keep({f"runs/{commit}": listed})
    others = [run for run in also if run.commit == commit]
    return await reconcile(reader, [*listed, *others], await reader.memory.runs([commit]))


async def recalled_runs(memory: RunMemory, commit: str) -> list[Run]:
    """A crowded commit's runs, by the last list and the webhooks. Newest first, and none for any other."""
    listed = await Cache(memory).one(f"runs/{commit}", list[Run]) or []
    known = sorted((*listed, *await memory.runs([commit])), key=lambda run: run.progress)
    runs = {run.id: run for run in known}
    return _newest_first(runs.values()) if is_crowded(runs) else []


async def reconcile(reader: RunReader, listed: Iterable[Run], noted: Iterable[Run]) -> list[Run]:
    """GitHub's lists lag, so a run that a webhook told more of stands as it was told. Newest first.

    If it had not ended, the news of its end may have been lost, and it is fetched by its id.
    """
    runs = {run.id: run for run in sorted(listed, key=lambda run: run.progress)}
    newer = [run for run in noted if run.id not in runs or runs[run.id].progress < run.progress]
    runs |= {run.id: run for run in newer if run.finished}

    async def fetch(run: Run) -> None:
        try:
            fetched = await reader.github.run(run.id, reader.repo_id)
        except RefusedError:
            return  # Deleted. If it had ended, its scans may still be stored.
        runs[run.id] = max(fetched, run, key=lambda one: one.progress)

    doubtful = _newest_first(run for run in newer if not run.finished or reader.fresh_since)
    await each(fetch, doubtful[:_MOST_FETCHED])
    runs |= {run.id: run for run in doubtful[_MOST_FETCHED:]}
    return _newest_first(runs.values())


def _newest_first(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (run.created_at, run.id), reverse=True)


def settled(run: Run) -> Run | None:
    """The run as of its last finished attempt, if it has one."""
    if run.finished:
        return run
    return replace(run, attempt=run.attempt - 1, finished=True, rerunning=True) if run.attempt > 1 else None
