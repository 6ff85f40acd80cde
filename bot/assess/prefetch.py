"""Questions that an assessment will probably come to, and that need not wait for their turn."""

from collections.abc import Awaitable, Iterator, Sequence

from bot.assess.base_runs import BaseRuns
from bot.assess.lookups import Lookups
from bot.diff.path_resolution import is_installed
from bot.model.github import Run
from bot.model.scan import Checkout
from bot.runs.concurrency import each
from bot.runs.listing import list_run
from bot.runs.read import ReadJob

# The guess at the base can be wrong, and then each run that was listed has cost two requests.
_MOST_GUESSED_RUNS = 2


def likely_base(lookups: Lookups, base_runs: BaseRuns, head: Sequence[Run]) -> Iterator[Awaitable[object]]:
    """Only the head's logs name the base, but GitHub's `base.sha` is often the one."""
    pull, ended = lookups.pull, [run for run in head if run.finished]

    async def list_its_runs() -> None:
        workflows = {run.workflow_id: await base_runs.may_have_artifacts(run) for run in ended}
        runs = [
            run
            for run in await base_runs.at(pull.queued_on or pull.base_hint)
            if run.workflow_id in workflows
        ]
        pushes = [run for run in runs if run.event == "push" and run.finished]
        await each(
            lambda run: list_run(lookups.reader, run, with_artifacts=workflows[run.workflow_id]),
            pushes[:_MOST_GUESSED_RUNS],
        )

    if ended:
        yield list_its_runs()
    if ended and not pull.merged and all(run.event == "push" for run in ended):
        yield lookups.compare(pull.base_branch, pull.head)


def likely_patches(lookups: Lookups, claim: Checkout, jobs: Sequence[ReadJob]) -> Iterator[Awaitable[object]]:
    paths = {found.path for result in jobs for scan in result.job.scans for found in scan.diagnostics}
    if paths and claim.commit and claim.merged_into:
        yield lookups.compare(claim.merged_into, claim.commit)
        yield lookups.compare(lookups.pull.head, claim.commit)
    if any(path and not is_installed(path) for path in paths):
        yield lookups.ask_for_tree()
