"""Matched jobs, gathered by the commits that they compare, each group with its patches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.assess.base_runs import BaseRuns, Candidate, Kinship
from bot.assess.baseline import Match
from bot.assess.built_on import Build
from bot.assess.checkouts import checkout_of, resolved
from bot.assess.lookups import Lookups
from bot.assess.patches import Patches, blurred
from bot.model.jobs import Comparison, Pair
from bot.model.patch import UNKNOWN_PATCH, Patch
from bot.model.scan import Checkout
from bot.runs.concurrency import both, each


@dataclass(frozen=True, slots=True)
class _Span:
    build: Build
    baseline: str
    # Another pull request's run stands in for the baseline's, and built other code. Each pair of commits
    # gives some of the difference: what the second has changed since it parted from the first.
    drift: tuple[tuple[str, str], ...] = ()
    filtered_since: bool = False

    @property
    def is_exact(self) -> bool:
        """Whether the two sides differ by the pull request alone."""
        return self.build.certain and self.baseline == self.build.on and not self.drift


async def gather(lookups: Lookups, base_runs: BaseRuns, matches: Sequence[Match]) -> list[Comparison]:
    patches = Patches(lookups)
    groups: dict[_Span, list[Pair]] = {}
    for match in matches:
        groups.setdefault(await _span(lookups, base_runs, patches, match), []).append(match.pair)
    return await each(lambda span: _comparison(patches, span, tuple(groups[span])), groups)


async def _span(lookups: Lookups, base_runs: BaseRuns, patches: Patches, match: Match) -> _Span:
    source = match.source
    if source is None:
        return _Span(match.build, match.build.on)
    checkout = checkout_of(match.base) if match.base else Checkout()
    if source.kinship is Kinship.LOWER_PULL:
        drift = _of_trunk(match.build, source, await resolved(lookups, checkout))
        real = [pair for pair in drift if await patches.since_fork(*pair) != Patch()]
        return _Span(match.build, source.commit, tuple(real))
    if source.kinship is not Kinship.MERGED_PULL:
        return _Span(match.build, source.commit, filtered_since=match.filtered_since)
    # It built the commit's code only if the branch stood still until the merge.
    parent = (await base_runs.line(source.commit))[1:2]
    built_it = checkout.names(source.commit) or checkout.merged_into in parent
    return _Span(match.build, source.commit, () if built_it else ((source.run.commit, source.commit),))


def _of_trunk(build: Build, source: Candidate, checkout: Checkout) -> list[tuple[str, str]]:
    """The lower pull request's run and our build each hold its head, and may hold more of the trunk."""
    lower = source.run.commit
    theirs = checkout.merged_into or lower
    ours = build.lower_merge.parents[0] if build.lower_merge and not source.distance else lower
    return [(old, new) for old, new in ((ours, theirs), (theirs, ours)) if new not in (old, lower)]


async def _comparison(patches: Patches, span: _Span, pairs: tuple[Pair, ...]) -> Comparison:
    comparison = Comparison(pairs=pairs, filtered_since=span.filtered_since)
    if not any(map(_has_diagnostics, pairs)):
        # No patch is worth a request, but a failure's origin still depends on whether the baseline is exact.
        return replace(comparison, own=None if span.is_exact else UNKNOWN_PATCH)
    patch, from_head = await both(
        patches.from_baseline(span.baseline, span.build), patches.from_head(span.build)
    )
    for old, new in span.drift:
        patch = blurred(patch, await patches.since_fork(old, new))
    own = None if span.is_exact else await patches.own(span.build)
    return replace(comparison, patch=patch, own=own, from_head=from_head)


def _has_diagnostics(pair: Pair) -> bool:
    return any(scan.diagnostics for job in (pair.head, pair.base) if job for scan in job.scans)
