"""Whether a job built the commit that its run is filed under. A job can check out any ref."""

from collections.abc import Sequence
from dataclasses import replace

from bot.assess.lookups import Lookups
from bot.model.scan import Checkout
from bot.runs.read import ReadJob

# Their runs are filed under a branch's tip, which often only lends them the workflow.
_BORROWING_EVENTS = ("schedule", "workflow_dispatch")


def checkout_of(result: ReadJob) -> Checkout:
    return result.job.scan.checkout if result.job.scan else Checkout()


async def resolved(lookups: Lookups, checkout: Checkout) -> Checkout:
    """With the parents of a merge that the log does not spell out, as after a checkout by archive."""
    commit = await lookups.commit(checkout.commit) if checkout.commit and not checkout.merged_into else None
    if commit is None:
        return checkout
    if len(commit.parents) != 2:
        return replace(checkout, commit=commit.sha)
    return replace(checkout, commit=commit.sha, merged_into=commit.parents[0], merged_head=commit.parents[1])


async def of_own_commit(lookups: Lookups, results: Sequence[ReadJob]) -> list[ReadJob]:
    """One run's jobs, without those that built something else. Those that do not say follow the rest."""
    verdicts = [await _built_own_commit(lookups, result) for result in results]
    usual = True in verdicts or False not in verdicts
    return [each for each, own in zip(results, verdicts, strict=True) if (usual if own is None else own)]


async def _built_own_commit(lookups: Lookups, result: ReadJob) -> bool | None:
    run, checkout = result.run, checkout_of(result)
    if checkout.commit is None:
        return None
    if checkout.names(run.commit) or checkout.merged_head == run.commit:
        return True
    if run.event in _BORROWING_EVENTS:
        return False
    # A commit that GitHub does not know is another repository's, and tells nothing of ours.
    if await lookups.commit(checkout.commit) is None:
        return None
    return (await resolved(lookups, checkout)).merged_head == run.commit
