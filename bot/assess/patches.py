"""The patches that lead to what was built, and what stands in for those that GitHub withholds."""

from dataclasses import replace

from bot.assess.built_on import Build
from bot.assess.lookups import Lookups
from bot.model.patch import UNKNOWN_PATCH, Patch

_NO_CHANGES = Patch()


def blurred(patch: Patch, others: Patch) -> Patch:
    """`patch` together with changes that cannot be lined up with it, so that their files lose their hunks."""
    touched = (others if others.complete else patch).paths
    own = tuple(replace(file, hunks=None) if file.paths & touched else file for file in patch.files)
    known = patch.paths
    more = tuple(replace(file, hunks=None) for file in others.files if not file.paths & known)
    return Patch(files=own + more, complete=patch.complete and others.complete)


def overlap(patch: Patch, others: Patch) -> Patch:
    """The part of `others` that is in files of `patch`."""
    known = patch.paths
    return Patch(files=tuple(file for file in others.files if file.paths & known))


def filled(cut: Patch, estimate: Patch) -> Patch:
    """A list of files that GitHub cut short, and the estimate for the rest."""
    known = cut.paths
    rest = tuple(file for file in estimate.files if not file.paths & known)
    return replace(estimate, files=cut.files + rest)


class Patches:
    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups
        self._pull = lookups.pull
        self._pull_files: Patch | None = None

    async def from_baseline(self, baseline: str, build: Build) -> Patch:
        direct = await self._exactly(baseline, build.commit)
        return direct if direct.complete else filled(direct, await self._estimate(baseline, build))

    async def own(self, build: Build) -> Patch:
        """The pull request's changes alone, ending at what was built."""
        direct = await self._exactly(build.on, build.commit)
        return direct if direct.complete else filled(direct, await self._as_proposed(build))

    async def from_head(self, build: Build) -> Patch | None:
        """None unless a test merge is known to have been built."""
        if build.commit == self._pull.head or not build.certain:
            return None
        # GitHub gives both of a merge's patches, or neither.
        if await self._exactly(build.on, build.commit) is not UNKNOWN_PATCH:
            return await self._exactly(self._pull.head, build.commit)
        return await self._merged_in(build)

    async def since_fork(self, commit: str, other: str) -> Patch:
        """What `other` has changed since its history parted from `commit`'s."""
        compared = await self._lookups.compare(commit, other)
        return compared.patch if compared else UNKNOWN_PATCH

    async def _exactly(self, old: str, new: str | None) -> Patch:
        compared = await self._lookups.compare(old, new) if new else None
        return compared.patch if compared and compared.merge_base == old else UNKNOWN_PATCH

    async def _estimate(self, baseline: str, build: Build) -> Patch:
        """The pull request's own patch holds good only in files that nobody else changed."""
        proposed, merged_in = await self._as_proposed(build), await self._merged_in(build)
        # What is known to be merged in is in the baseline too, and only shifts the lines.
        patch = blurred(proposed, overlap(proposed, merged_in) if build.certain else merged_in)
        return patch if baseline == build.on else blurred(patch, await self._exactly(baseline, build.on))

    async def _as_proposed(self, build: Build) -> Patch:
        """From the merge base to the head."""
        patch = await self.since_fork(build.on, self._pull.head)
        if patch.complete:
            return patch
        if self._pull_files is None:
            asked = self._lookups.github.pull_patch(self._pull.number)
            self._pull_files = await self._lookups.optional(asked) or patch
        return self._pull_files

    async def _merged_in(self, build: Build) -> Patch:
        """The base branch's changes that the head lacks and the build has, or may have."""
        if build.commit == self._pull.head:
            return _NO_CHANGES
        if not build.certain:
            return await self.since_fork(self._pull.head, self._pull.base_branch)
        fork = await self._lookups.compare(build.on, self._pull.head)
        return await self.since_fork(self._pull.head, build.on) if fork and fork.behind_by else _NO_CHANGES
