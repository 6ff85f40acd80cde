"""What the head's jobs really built, on which base commit, and the patches that lead there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.model.github import Compared
from bot.model.patch import UNKNOWN_PATCH, Patch
from bot.model.scan import Checkout
from bot.pipeline.inquiry import Inquiry
from bot.pipeline.lineage import BaseRuns
from bot.pipeline.runs import Result


@dataclass(frozen=True, slots=True, kw_only=True)
class Build:
    commit: str | None  # The head, or a test merge of it. None for a merge whose SHA no log gives.
    on: str | None  # The base branch's commit that it holds. None where GitHub would not say.
    # False where the base branch may have moved past `on` before the build.
    certain: bool = True


def claims(results: Sequence[Result], head: str) -> list[Checkout]:
    """What each job checked out. One that does not say is taken to have done as most of its run did."""
    own = [_claim(result, head) for result in results]
    counts: dict[int, Counter[Checkout]] = {result.run.id: Counter() for result in results}
    for result, claim in zip(results, own, strict=True):
        if claim:
            counts[result.run.id][claim] += 1
    usual = {
        run: next((claim for claim, _ in seen.most_common(1)), Checkout()) for run, seen in counts.items()
    }
    return [claim or usual[result.run.id] for result, claim in zip(results, own, strict=True)]


def _claim(result: Result, head: str) -> Checkout | None:
    if result.run.event in ("push", "workflow_dispatch"):
        return Checkout(commit=head)
    checkout = result.job.scan.checkout if result.job.scan else Checkout()
    if checkout.merged_head == head and checkout.merged_into:
        merge = checkout.commit if checkout.commit != head else None
        return Checkout(commit=merge, merged_head=head, merged_into=checkout.merged_into)
    return Checkout(commit=head) if checkout.commit == head else None


class Builds:
    """Asks GitHub each question once."""

    def __init__(self, inquiry: Inquiry, base_runs: BaseRuns) -> None:
        self._inquiry = inquiry
        self._base_runs = base_runs
        self._compared: dict[tuple[str, str], Compared | None] = {}
        self._pull_patch: Patch | None = None

    async def verify(self, claim: Checkout) -> Build:
        pull = self._inquiry.pull
        if claim.merged_into and await self._is_on_base_branch(claim.merged_into):
            return Build(commit=claim.commit, on=claim.merged_into)
        # Once the pull request is merged, the branch holds the head itself.
        fork = None if pull.merged else await self._compare(pull.base_branch, pull.head)
        tip_is_known = fork is not None
        fork = fork or await self._compare(pull.base_hint, pull.head)
        if fork is None:
            return Build(commit=pull.head, on=None)
        self._compared[fork.merge_base, pull.head] = fork
        # A merge into a branch that has not moved holds just what the head does.
        as_head = claim.commit == pull.head or (tip_is_known and not fork.behind_by and not claim.merged_into)
        return Build(commit=pull.head if as_head else None, on=fork.merge_base, certain=as_head)

    async def patch_from(self, baseline: str | None, build: Build) -> Patch:
        """From a baseline to what was built. The pull request's own files fill in what GitHub withholds."""
        compared = await self._compare(baseline, build.commit) if baseline and build.commit else None
        if compared and compared.patch.complete:
            return compared.patch
        own = await self._own_files()
        listed = compared.patch.files if compared else ()
        paths = {(file.old_path, file.new_path) for file in listed}
        files = listed + tuple(file for file in own.files if (file.old_path, file.new_path) not in paths)
        return replace(own, files=files, complete=own.complete and build.certain and baseline == build.on)

    async def own_changes(self, build: Build) -> Patch:
        return await self.patch_from(build.on, replace(build, certain=True))

    async def from_head(self, build: Build) -> Patch | None:
        head = self._inquiry.pull.head
        compared = await self._compare(head, build.commit) if build.commit not in (None, head) else None
        return compared.patch if compared else None

    async def _is_on_base_branch(self, commit: str) -> bool:
        """A pull request writes its own log, and could name a commit that has its warnings already."""
        pull = self._inquiry.pull
        if commit == pull.base_hint:
            return True
        if any(
            run.event == "push" and run.branch == pull.base_branch for run in await self._base_runs.at(commit)
        ):
            return True
        compared = await self._compare(pull.base_branch, commit)
        return compared is not None and compared.merge_base == commit

    async def _compare(self, base: str, head: str | None) -> Compared | None:
        if head is None:
            return None
        if (base, head) not in self._compared:
            self._compared[base, head] = await self._inquiry.optional(
                self._inquiry.github.compare(base, head)
            )
        return self._compared[base, head]

    async def _own_files(self) -> Patch:
        if self._pull_patch is None:
            inquiry = self._inquiry
            self._pull_patch = (
                await inquiry.optional(inquiry.github.pull_patch(inquiry.pull.number)) or UNKNOWN_PATCH
            )
        return self._pull_patch
