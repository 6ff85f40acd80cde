"""From a run to the pull requests that should hear of it."""

from collections.abc import Sequence

from bot.assess.head_runs import HEAD_EVENTS, PULL_EVENTS
from bot.assess.pulls_of_run import pulls_of_run
from bot.github.repository import Repository
from bot.model.github import BASE_EVENTS, Repo, Run
from bot.runs.find import newest_of_each, recalled_runs
from bot.store.runs import RunStore


async def pulls_to_refresh(github: Repository, store: RunStore, repo: Repo, run: Run) -> set[int]:
    """One too many does no harm: a refresh reads only the runs of that pull request's own head."""
    await store.note_run(run)
    may_be_baseline = run.finished and run.event in (*BASE_EVENTS, "pull_request")
    found = set(await store.watchers(run)) if may_be_baseline else set()
    if run.event in HEAD_EVENTS:
        known = await store.pulls_at(run.commit)
        is_settled = (
            known
            and run.event in PULL_EVENTS
            and not run.pulls
            and _are_of_one_pull(await recalled_runs(store, run.commit))
        )
        found.update(known, () if is_settled else await pulls_of_run(github, repo, run))
    return found


def _are_of_one_pull(runs: Sequence[Run]) -> bool:
    """A second pull request on a crowded commit would have started some of its workflows again."""
    return len(newest_of_each(runs)) == len(runs) > 0
