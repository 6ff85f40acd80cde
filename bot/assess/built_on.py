"""What the head's jobs really built, and on which commit of the base branch.

A job that checked out a test merge was built on the commit after "Merge ... into" in its log. One that
checked out the head, or ran on a push, was built on the merge base. If no job of a run says, the merge base
is used, which is only a guess once the base branch has moved.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.assess.base_runs import BaseRuns
from bot.assess.checkouts import checkout_of, resolved
from bot.assess.lookups import Lookups
from bot.model.github import Commit
from bot.model.scan import Checkout
from bot.runs.read import ReadJob


@dataclass(frozen=True, slots=True, kw_only=True)
class Build:
    commit: str | None  # The head, or a test merge of it. None for a merge whose SHA no log gives.
    on: str  # The base branch's commit that it holds.
    # False where `on` is only the best guess, so that others' changes may be in the build.
    certain: bool = True
    # In GitHub's own stacks, `on` is the lower pull request's test merge, of the trunk and that one's head.
    lower_merge: Commit | None = None


async def by_claim(lookups: Lookups, results: Sequence[ReadJob]) -> dict[Checkout | None, list[ReadJob]]:
    """The jobs, by what they checked out. One that does not say is taken to do as most of its run did.

    Under None are those that built a commit without the head in it.
    """
    claims = [(result, await _claim(lookups, result)) for result in results]
    said = Counter((result.run.id, claim) for result, claim in claims if claim and claim != Checkout())
    usual: dict[int, Checkout] = {}
    for (run, common), _ in said.most_common():
        usual.setdefault(run, common)
    groups: dict[Checkout | None, list[ReadJob]] = {}
    for result, claim in claims:
        groups.setdefault(usual.get(result.run.id, claim) if claim == Checkout() else claim, []).append(
            result
        )
    return groups


async def _claim(lookups: Lookups, result: ReadJob) -> Checkout | None:
    head, checkout = lookups.pull.head, checkout_of(result)
    if checkout.merged_head != head and not checkout.names(head):
        checkout = await resolved(lookups, checkout)
    if checkout.merged_head == head:
        return replace(checkout, commit=None if checkout.commit == head else checkout.commit, pull=None)
    if checkout.names(head) or result.run.event in ("push", "workflow_dispatch", "merge_group"):
        return Checkout(commit=head)
    if checkout.commit and await lookups.commit(checkout.commit):
        # A job that asks for the branch by name gets a later push, if there is one.
        since = await lookups.compare(head, checkout.commit)
        if since and since.merge_base != head:
            return None
    return Checkout()


async def verify(lookups: Lookups, base_runs: BaseRuns, claim: Checkout) -> Build:
    pull = lookups.pull
    if pull.queued_on:
        return Build(commit=pull.head, on=pull.queued_on)
    if claim.merged_into:
        if await _is_on_base_branch(lookups, base_runs, claim.merged_into):
            return Build(commit=claim.commit, on=claim.merged_into)
        lower = await lookups.commit(claim.merged_into)
        if lower and len(lower.parents) == 2 and await base_runs.of_lower_pull(lower.parents[1]):
            return Build(commit=claim.commit, on=lower.sha, lower_merge=lower)
    # Once the pull request is merged, the branch holds the head itself.
    from_tip = None if pull.merged else await lookups.compare(pull.base_branch, pull.head)
    fork = from_tip or await lookups.compare(pull.base_hint, pull.head)
    if fork is None:
        return Build(commit=None, on=pull.base_hint, certain=False)
    # A merge into a branch that has not moved holds just what the head does.
    has_stood_still = from_tip is not None and not from_tip.behind_by
    if claim.commit == pull.head or (has_stood_still and not claim.merged_into):
        return Build(commit=pull.head, on=fork.merge_base)
    return Build(commit=None, on=fork.merge_base, certain=False)


async def _is_on_base_branch(lookups: Lookups, base_runs: BaseRuns, commit: str) -> bool:
    """A pull request writes its own log, and could name a commit that has its warnings already."""
    pull = lookups.pull
    if commit == pull.base_hint:
        return True
    if any(run.event == "push" and run.branch == pull.base_branch for run in await base_runs.at(commit)):
        return True
    if await base_runs.admit_merged_pull(commit):
        return True
    if compared := await lookups.compare(pull.base_branch, commit):
        return compared.merge_base == commit
    # The branch is renamed or gone. The commit must be in line with one that it had, and not the head's own.
    known = await lookups.compare(pull.base_hint, commit)
    if known is None or known.merge_base != pull.base_hint:
        return known is not None and known.merge_base == commit
    fork = await lookups.compare(commit, pull.head)
    return fork is not None and fork.merge_base != commit
