"""Finding out what the check run waits for, and acting on the decision."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.assess.head_runs import PULL_EVENTS
from bot.assess.lookups import Lookups
from bot.compare.policy import fails
from bot.github.errors import RefusedError
from bot.model.github import Run
from bot.model.verdict import Report
from bot.publish.check import CheckKeeper
from bot.publish.conclusion import (
    FIRST_RUN_SECONDS,
    FURTHER_RUN_SECONDS,
    Decision,
    Facts,
    awaits_approval,
    decide,
    expects_more,
)
from bot.publish.destination import Destination, unless_refused
from bot.report.check import render_check
from bot.report.tally import could_compare
from bot.runs.memory import Cache, Records

# A run that a webhook named and GitHub denies for this long has been deleted.
_UNLISTED_SECONDS = 3600
# No event tells that GitHub has worked out whether a pull request has conflicts.
_SOON_SECONDS = 5
_SOON_FOR_SECONDS = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """How one pull request stands on one commit. A stored format."""

    since: float
    decision: Decision | None = None  # On its own merits, and only under `fail-on`.
    # The runs that GitHub was last asked to run again, each by its id and the attempt that it then had.
    retried: tuple[tuple[int, int], ...] = ()
    retried_at: float = 0

    @property
    def has_passed(self) -> bool:
        return self.decision is not None and self.decision.passes


@dataclass(frozen=True, slots=True, kw_only=True)
class FollowUp:
    # Something is still going. Its end should wake us, but GitHub does not promise to deliver it.
    waiting: bool = False
    look_in: float | None = None  # Seconds until a look that no event will ask for.
    wake: tuple[int, ...] = ()  # Pull requests to refresh.


async def passed_pulls(memory: Records, heads: Mapping[int, str]) -> list[int]:
    """The pull requests whose heads `fail-on` lets through, so that new work for them is urgent."""
    keys = {_key(number, commit): number for number, commit in heads.items()}
    known = (await Cache(memory).recall(keys, Standing)).all
    return [keys[key] for key, each in known.items() if each.has_passed]


async def note_seen(memory: Records, number: int, commit: str, since: float) -> None:
    """Date the commit from `since`, for a caller that knows it to be older than this first look."""
    cache, key = Cache(memory), _key(number, commit)
    if await cache.one(key, Standing) is None:
        await cache.keep({key: Standing(since=min(since, time.time()))})


async def _decision(memory: Records, number: int, commit: str) -> Decision | None:
    standing = await Cache(memory).one(_key(number, commit), Standing)
    return standing.decision if standing else None


def _key(number: int, commit: str) -> str:
    return f"standing/{number}/{commit}"


class Gate:
    """The check run of one pull request on one commit: its head, or its group in the merge queue."""

    def __init__(self, to: Destination, standing: Standing, concerns: Callable[[Run], bool]) -> None:
        self._to, self._standing, self._concerns = to, standing, concerns

    @classmethod
    async def open(cls, to: Destination, concerns: Callable[[Run], bool]) -> "Gate":
        """`concerns` tells which of the commit's runs count."""
        cache, key = Cache(to.memory), _key(to.pull.number, to.pull.head)
        if (standing := await cache.one(key, Standing)) is None:
            standing = Standing(since=time.time())
            await cache.keep({key: standing})
        return cls(to, standing, concerns)

    @property
    def age(self) -> float:
        """Seconds since the commit was first seen. A clock that was set back must not prolong a wait."""
        return abs(time.time() - self._standing.since)

    @property
    def has_decided(self) -> bool:
        return self._standing.decision is not None

    @property
    def has_passed(self) -> bool:
        return self._standing.has_passed

    async def withhold(self) -> None:
        """Take back any pass, without waiting for a report."""
        changed = await self._note(Decision.WITHHOLD)
        with unless_refused("check run"):
            await CheckKeeper(self._to, reread=changed).withhold()

    async def expect_retry(self, runs: Sequence[Run]) -> None:
        """Of some of these runs. GitHub's lists can be slow to show it."""
        await self._keep(replace(self._standing, retried=_attempts(runs), retried_at=time.time()))

    async def conclude(
        self,
        lookups: Lookups,
        runs: Sequence[Run],
        report: Report,
        *,
        outstanding: bool,
        is_rerun: bool = False,
        comment_id: int | None = None,
    ) -> FollowUp:
        """`outstanding` is for what the report does not show: the base's run, or a retry."""
        level = lookups.reader.config.fail_on
        facts = Facts(
            gated=level is not None,
            fails=level is not None and fails(report.verdict, level),
            has_results=report.has_results,
            # A job that did not pass may not have got as far as the diagnostics that it would have added.
            clean=could_compare(report) and not report.verdict.failures,
            outstanding=bool(report.pending) or (outstanding and level is not None),
        )
        then = FollowUp()
        if facts.gated and decide(facts).passes:
            facts, then = await self._before_passing(lookups, runs, facts)
        changed = await self._note(decide(facts) if facts.gated else None)
        others = await self._others(runs) if facts.gated else {}
        # GitHub keeps checks by commit, so a pass would serve every pull request that it heads.
        if not all(each and each.passes for each in others.values()):
            facts, then = replace(facts, outstanding=True), replace(then, waiting=True)
        decision = decide(facts)
        check = CheckKeeper(self._to, reread=changed or is_rerun or bool(others))
        with unless_refused("check run"):
            if decision is Decision.WITHHOLD or (others and decision is Decision.FAILURE):
                await check.withhold(own_too=not facts.fails, is_cleared=not facts.fails)
            if decision not in (Decision.WITHHOLD, Decision.NOTHING):
                output = await asyncio.to_thread(render_check, report, decision, level)
                await check.write(output, comment_id, even_if_same=is_rerun, must_lead=facts.gated)
        return replace(then, wake=tuple(number for number in others if changed or not others[number]))

    async def _before_passing(
        self, lookups: Lookups, runs: Sequence[Run], facts: Facts
    ) -> tuple[Facts, FollowUp]:
        """The last look around, for what no list of the commit's runs shows."""
        pull, ignore = self._to.pull, lookups.reader.config.ignore
        held = replace(facts, outstanding=True)

        def heeded(found: Collection[Run]) -> list[Run]:
            return [run for run in found if not ignore.hides_workflow(run.workflow, run.path)]

        if awaits_approval(heeded(runs)):
            return held, FollowUp()
        retried, since = set(self._standing.retried), abs(time.time() - self._standing.retried_at)
        if retried and retried <= set(_attempts(runs)) and since < _UNLISTED_SECONDS:
            return held, FollowUp(waiting=True)
        # GitHub starts no `pull_request` run while there are conflicts, so one shows that there were none.
        unknown = pull.mergeable is None and not any(run.event == PULL_EVENTS[0] for run in runs)
        if pull.is_open and (pull.mergeable is False or unknown):
            is_soon = unknown and self.age < _SOON_FOR_SECONDS
            return held, FollowUp(waiting=True, look_in=_SOON_SECONDS if is_soon else None)
        lately, noted = heeded(await lookups.latest_runs()), await lookups.reader.memory.runs([pull.head])
        if unheard := self._ahead(lately, [*runs, *noted]):
            for run in unheard:
                await lookups.reader.memory.note_run(run)
            return held, FollowUp(look_in=0)
        if self.age < _UNLISTED_SECONDS and self._ahead(heeded(noted), runs):
            return held, FollowUp(waiting=True)
        if not facts.has_results:
            left = FIRST_RUN_SECONDS - self.age
        else:
            more = expects_more(runs, lately, in_queue=pull.queued_on is not None)
            left = FURTHER_RUN_SECONDS - self.age if more else 0
        return replace(facts, may_start=left > 0), FollowUp(look_in=left if left > 0 else None)

    def _ahead(self, found: Sequence[Run], known: Sequence[Run]) -> list[Run]:
        """The commit's runs among `found` of which `known` has no record, or an older one."""
        progress = {run.id: run.progress for run in sorted(known, key=lambda run: run.progress)}
        own = (run for run in found if run.commit == self._to.pull.head and self._concerns(run))
        return [run for run in own if run.progress > progress.get(run.id, 0)]

    async def _others(self, runs: Sequence[Run]) -> dict[int, Decision | None]:
        """The other open pull requests that the commit heads."""
        to, others = self._to, dict[int, Decision | None]()
        named = {*await to.memory.pulls_at(to.pull.head), *(number for run in runs for number in run.pulls)}
        for number in sorted(named - {to.pull.number}) if to.pull.is_open and not to.pull.queued_on else ():
            with suppress(RefusedError):
                other = await to.github.pull(number)
                if other.is_open and other.head == to.pull.head:
                    others[number] = await _decision(to.memory, number, other.head)
        return others

    async def _note(self, decision: Decision | None) -> bool:
        """Whether it is news. It is noted before the others' are read, so one of two at once sees both."""
        if decision is self._standing.decision:
            return False
        await self._keep(replace(self._standing, decision=decision))
        return True

    async def _keep(self, standing: Standing) -> None:
        self._standing = standing
        await Cache(self._to.memory).keep({_key(self._to.pull.number, self._to.pull.head): standing})


def _attempts(runs: Sequence[Run]) -> tuple[tuple[int, int], ...]:
    return tuple((run.id, run.attempt) for run in runs)
