"""Each head job's baseline: the same job, finished, on the commit built on or else its nearest ancestor."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass

from bot.compare.pairing import pair_names
from bot.model.scan import Kind, Outcome
from bot.pipeline.inquiry import Inquiry
from bot.pipeline.lineage import BaseRuns, Candidate, Kinship
from bot.pipeline.runs import Result, Roster, list_run, read_run, settled

_MOST_RUNS = 12
_NO_RUN = "the base has no run of this workflow"


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    head: Result | None
    base: Result | None
    source: Candidate | None  # Where the base was looked for.
    why_alone: str | None = None


async def match_jobs(
    inquiry: Inquiry, base_runs: BaseRuns, on: str | None, head: Sequence[Result]
) -> list[Match]:
    """`head` is one workflow's jobs that were built on the commit `on`."""
    search = _Search(inquiry, head)
    if on is None:
        search.why_alone = "GitHub would not say which commit this was built on"
        return search.matches()
    async with aclosing(base_runs.candidates(head[0].run.workflow_id, on)) as candidates:
        async for candidate in candidates:
            await search.consider(candidate)
            if search.is_done:
                break
    return search.matches()


class _Search:
    def __init__(self, inquiry: Inquiry, head: Sequence[Result]) -> None:
        self._inquiry = inquiry
        self._jobs = [result for result in head if result.seat]
        self._holders = [result for result in head if not result.seat]
        self._found: dict[
            int, Match
        ] = {}  # By index in `_jobs`. An unfinished base stands until a better comes.
        self._rest: list[Match] = []  # Artifacts that no job claims, and jobs that only the base has.
        self._main: Candidate | None = None  # The nearest run that finished a job, which is read whole.
        self._considered = 0
        self.why_alone = _NO_RUN

    @property
    def is_done(self) -> bool:
        # Going further back is worth it only for a job that has something to compare.
        settled_all = self._main is not None and not any(_has_news(self._jobs[i]) for i in self._open())
        return settled_all or self._considered >= _MOST_RUNS

    async def consider(self, candidate: Candidate) -> None:
        self._considered += 1
        run = settled(candidate.run)
        if run is None:
            if candidate.kinship is not Kinship.OTHER_WORKFLOW and self._main is None:
                self._inquiry.awaits_base = True
                self._inquiry.note("The base's run of {} has not finished yet.", candidate.run.workflow)
                self.why_alone = "the base's run has not finished"
            return
        roster = await list_run(self._inquiry, run, trust_cache=True)
        if roster is not None:
            await self._take_from(candidate, roster)
        elif self.why_alone == _NO_RUN:
            self.why_alone = "GitHub would not list the base's jobs"

    def matches(self) -> list[Match]:
        why = "the base's run has no such job" if self._main else self.why_alone
        jobs = [
            self._found.get(index) or Match(head=job, base=None, source=self._main, why_alone=why)
            for index, job in enumerate(self._jobs)
        ]
        holders = (
            []
            if self._main
            else [Match(head=h, base=None, source=None, why_alone=why) for h in self._holders]
        )
        return jobs + holders + self._rest

    def _open(self) -> set[int]:
        return {
            i for i in range(len(self._jobs)) if i not in self._found or not _is_finished(self._found[i].base)
        }

    async def _take_from(self, candidate: Candidate, roster: Roster) -> None:
        seats, still_open = roster.seats, self._open()
        pairs = pair_names([result.job.name for result in self._jobs], [seat.name for seat in seats])
        is_kin = candidate.kinship is not Kinship.OTHER_WORKFLOW
        taken = {
            mine: seats[theirs]
            for mine, theirs in pairs
            if mine is not None and theirs is not None and mine in still_open
            if (is_kin or seats[theirs].name == self._jobs[mine].job.name)
            and (seats[theirs].finished or mine not in self._found)
        }
        is_main = self._main is None and any(seat.finished for seat in (seats if is_kin else taken.values()))
        if not (taken or is_main):
            return
        only = None if is_main and is_kin else list(taken.values())
        results = await read_run(self._inquiry, roster, only, is_head=False)
        by_key = {result.seat.key: result for result in results if result.seat}
        for mine, seat in taken.items():
            self._found[mine] = Match(head=self._jobs[mine], base=by_key[seat.key], source=candidate)
        if is_main:
            self._main = candidate
            gone = [
                by_key[seats[theirs].key]
                for mine, theirs in pairs
                if is_kin and mine is None and theirs is not None
            ]
            why = "the head's run has no such job"
            self._rest = [Match(head=None, base=base, source=candidate, why_alone=why) for base in gone]
            self._rest += _pair_holders(self._holders, [r for r in results if not r.seat], candidate)


def _pair_holders(head: Sequence[Result], base: Sequence[Result], source: Candidate) -> list[Match]:
    return [
        Match(
            head=None if mine is None else head[mine],
            base=None if theirs is None else base[theirs],
            source=source,
            why_alone=(
                "the head's run has no such artifact"
                if mine is None
                else "the base's run has no such artifact"
                if theirs is None
                else None
            ),
        )
        for mine, theirs in pair_names([r.job.name for r in head], [r.job.name for r in base])
    ]


def _is_finished(base: Result | None) -> bool:
    return bool(base and base.seat and base.seat.finished)


def _has_news(head: Result) -> bool:
    found = (diagnostic for scan in head.job.scans for diagnostic in scan.diagnostics)
    return head.job.outcome is Outcome.FAILED or any(diagnostic.kind is not Kind.CI for diagnostic in found)
