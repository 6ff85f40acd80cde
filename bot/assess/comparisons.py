"""Matched jobs, gathered by the commits that they compare, each group with its patches."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.assess.base_runs import BaseRuns, Kinship
from bot.assess.baseline import Match
from bot.assess.built_on import Build
from bot.assess.patches import Patches, blurred
from bot.model.jobs import Comparison, Pair
from bot.model.patch import UNKNOWN_PATCH
from bot.model.scan import Checkout


@dataclass(frozen=True, slots=True)
class _Span:
    build: Build
    baseline: str
    # The head of a merged pull request whose run stands in for the baseline's, and built other code.
    stand_in: str | None = None

    @property
    def is_exact(self) -> bool:
        """Whether the two sides differ by the pull request alone."""
        return self.build.certain and self.baseline == self.build.on and self.stand_in is None


async def gather(base_runs: BaseRuns, patches: Patches, matches: Sequence[Match]) -> list[Comparison]:
    groups: dict[_Span, list[Pair]] = {}
    for match in matches:
        groups.setdefault(await _span(base_runs, match), []).append(match.pair)
    return [await _comparison(patches, span, tuple(pairs)) for span, pairs in groups.items()]


async def _span(base_runs: BaseRuns, match: Match) -> _Span:
    source = match.source
    if source is None:
        return _Span(match.build, match.build.on)
    if source.kinship is not Kinship.PULL_REQUEST:
        return _Span(match.build, source.commit)
    # Another pull request's run built the commit's code only if the branch stood still until the merge.
    checkout = match.base.job.scan.checkout if match.base and match.base.job.scan else Checkout()
    parent = (await base_runs.line(source.commit))[1:2]
    built_it = checkout.commit == source.commit or checkout.merged_into in parent
    return _Span(match.build, source.commit, None if built_it else source.run.commit)


async def _comparison(patches: Patches, span: _Span, pairs: tuple[Pair, ...]) -> Comparison:
    if not any(map(_has_diagnostics, pairs)):
        # No patch is worth a request, but a failure's origin still depends on whether the baseline is exact.
        return Comparison(pairs=pairs, own=None if span.is_exact else UNKNOWN_PATCH)
    patch = await patches.from_baseline(span.baseline, span.build)
    if span.stand_in:
        patch = blurred(patch, await patches.since_fork(span.stand_in, span.baseline))
    return Comparison(
        pairs=pairs,
        patch=patch,
        own=None if span.is_exact else await patches.own(span.build),
        from_head=await patches.from_head(span.build),
    )


def _has_diagnostics(pair: Pair) -> bool:
    return any(scan.diagnostics for job in (pair.head, pair.base) if job for scan in job.scans)
