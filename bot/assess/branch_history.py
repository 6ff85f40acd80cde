"""What history adds to a pull request's verdict."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from operator import is_not

from bot.assess.baseline import Match
from bot.assess.broken_base import (
    Dates,
    against_failed_attempt,
    breakages,
    confirm_all,
    date_all,
    guesses,
    waits_for,
)
from bot.assess.flaky import FlakeFinder, Flakes, push_of
from bot.assess.lookups import Lookups
from bot.compare.job_facts import reference
from bot.compare.policy import lookup
from bot.history import regressions
from bot.history.bisection import bisect
from bot.history.commits import REACHES, WINDOW, named
from bot.history.executions import execution_of, seconds_of
from bot.history.explanations import with_earlier_reports
from bot.history.flakes import TOO_STEADY
from bot.history.introducing_commits import base_marks, brought_by, former_marks
from bot.history.record import present_marks
from bot.model.github import Run
from bot.model.history import JobRecord, Trail, Wait
from bot.model.jobs import Comparison
from bot.model.scan import Cause, Outcome
from bot.model.verdict import Failure, Finding, JobRef, Landing, Note, Origin, Verdict
from bot.report.quoting import first_few
from bot.runs.reader import RunReader

_MOST_NOTES = 3
_MOST_EXPLAINED = 10


class Hindsight:
    """For one assessment. Call `prepare` before the comparison, and `apply` after it."""

    def __init__(self, lookups: Lookups, matches: Sequence[Match]) -> None:
        self._lookups, self._memory, self._matches = lookups, lookups.reader.history, matches
        # A queue's group is no push, and a head with no results leaves the comment on the one before.
        self._leaves_trail = self._memory.is_kept_up and bool(matches) and not lookups.pull.queued_on
        self._stored = self._trail = Trail()
        self._finder = FlakeFinder(lookups, matches, ())
        self._not_fixed: set[str] = set()
        self.unmended = frozenset[int]()  # The ids of workflows, once `apply` has dated their failures.

    @property
    def cleared(self) -> frozenset[int]:
        return frozenset(self._finder.cleared)

    async def prepare(self) -> list[Match]:
        """The matches to compare."""
        lookups, pull = self._lookups, self._lookups.pull
        self._matches = await _with_earlier_reports(lookups.reader, self._matches)
        self._finder = FlakeFinder(lookups, self._matches, ())
        if self._leaves_trail:
            self._stored = self._trail = await self._memory.trail(pull.number)
        if self._leaves_trail and (push := push_of(lookups, self._matches)):
            known = next((each for each in self._trail.pushes if each.head == pull.head), None)
            others = [each for each in self._trail.pushes if each is not known]
            earlier = [each for each in others if each.started_at <= push.started_at]
            self._finder = FlakeFinder(lookups, self._matches, earlier)
            await self._finder.learn_from_push(push, known)
            pushes = sorted((*others, push), key=lambda each: each.started_at)
            self._trail = replace(self._trail, pushes=tuple(pushes[-TOO_STEADY:]))
        await self._finder.learn_from_reruns()
        rematched = [against_failed_attempt(match, self._finder.steady) for match in self._matches]
        if any(map(is_not, rematched, self._matches)):
            flaky = (await self._finder.find()).jobs
            both = zip(self._matches, rematched, strict=True)
            self._matches = [
                old if old.head and reference(old.head.job) in flaky else new for old, new in both
            ]
        return list(self._matches)

    async def apply(self, comparisons: Sequence[Comparison], verdict: Verdict) -> Verdict:
        for comparison in (each for each in comparisons if each.own is None):
            for head in (pair.head for pair in comparison.pairs if pair.head):
                await self._finder.learn_from_base(head, comparison.patch)
        if passing := {each.diagnostic.test for each in verdict.fixed if each.diagnostic.test}:
            self._not_fixed = await self._finder.not_fixed(passing)
            fixed = (each for each in verdict.fixed if each.diagnostic.test not in self._not_fixed)
            verdict = replace(verdict, fixed=tuple(fixed))
        flakes = await self._finder.find() if verdict.failures else Flakes({}, {})
        if job := self._worth_reading_back(verdict, flakes):
            await self._finder.read_back(job)
            flakes = await self._finder.find()
        verdict = _each_failure(flakes.on_findings(verdict), flakes.on_failure)
        dated, waits = await self._date(verdict)
        self.unmended = frozenset(wait.breakage.workflow_id for wait in waits if not wait.is_mended)
        if self._leaves_trail and (trail := replace(self._trail, waits=waits)) != self._stored:
            await self._memory.note_trail(self._lookups.pull.number, trail)
            # A run that was recorded before the trail was stored has woken nobody.
            dated, now = await self._date(verdict)
            if now != waits:
                await self._memory.note_trail(self._lookups.pull.number, replace(trail, waits=now))
        return dated

    def _worth_reading_back(self, verdict: Verdict, flakes: Flakes) -> JobRef | None:
        """A workflow remembers no flake. It looks for one with the requests that dating does not need."""
        reader, origins = self._lookups.reader, {each.origin for each in verdict.failures}
        if not (reader.thrifty and reader.jobs_read_back) or Origin.BASE in origins:
            return None
        tests = (each.job for each in verdict.failures if each.cause is Cause.TEST)
        return next((job for job in tests if job not in flakes.jobs), None)

    async def _date(self, verdict: Verdict) -> tuple[Verdict, tuple[Wait, ...]]:
        """With what the record says of failures that the base has too, and what it may yet say."""
        lookups = self._lookups
        guessed = guesses(lookups, self._matches, verdict.failures)
        confirmed = await confirm_all(lookups.reader, guessed)
        found = breakages(lookups, self._matches, verdict.failures) | confirmed
        dates = await date_all(lookups, found)

        def dated(failure: Failure) -> Failure:
            if breakage := confirmed.get(failure.job):
                failure = replace(failure, origin=Origin.BASE, evidence_url=breakage.failure.url)
            since, mended = dates.get(failure.job, Dates(None, None))
            return replace(failure, since=since, mended=mended)

        open_ = (
            Wait(breakage=each, since=None, is_guess=True)
            for job, each in guessed.items()
            if job not in found
        )
        return _each_failure(verdict, dated) if dates else verdict, (*waits_for(found, dates), *open_)

    async def notes(self) -> list[Note]:
        """What `apply` took out of the fixed, and what got worse in jobs that passed."""
        slots, tests = first_few(sorted(self._not_fixed))
        text = f"Not counted as fixed: {slots} failed on the base, but can pass and fail on the same code."
        return [*([Note(text=text, quoted=tuple(tests))] if tests else ()), *await self._regressions()]

    async def _regressions(self) -> list[Note]:
        """Jobs that passed with fewer tests, or took far longer."""
        lines: dict[int, list[JobRecord]] = {}

        async def usual(run: Run, name: str) -> list[JobRecord]:
            if run.workflow_id not in lines:
                line = await self._memory.line(run.commit, WINDOW, run.workflow_id)
                lines[run.workflow_id] = [
                    job for point in line for one in point.runs.values() for job in one.jobs
                ]
            return [job for job in lines[run.workflow_id] if job.name == name]

        fewer: list[Note | None] = []
        slower: list[Note | None] = []
        for head, base in ((match.head, match.base) for match in self._matches):
            if not (head and base and head.job.outcome is base.job.outcome is Outcome.PASSED):
                continue
            lost, seconds = regressions.lost_tests(head.job, base.job), seconds_of(head)
            may_be_slower = regressions.may_be_slower(seconds, seconds_of(base))
            if not (lost or may_be_slower) or not execution_of(head.job).ran_all:
                continue
            name, records = head.job.name, await usual(base.run, base.job.name)
            if lost and self._are_lost(head.job.workflow, lost):
                fewer.append(regressions.fewer_tests(name, *lost, records))
            if seconds and may_be_slower:
                slower.append(regressions.slower(name, seconds, records, self._lookups.pull.base_branch))
        return [note for notes in (fewer, slower) for note in list(filter(None, notes))[:_MOST_NOTES]]

    def _are_lost(self, workflow: str, lost: tuple[int, int]) -> bool:
        """Whether a job's missing tests are gone, and have not just moved to the workflow's other jobs."""
        own = [match.pair for match in self._matches if match.head and match.head.job.workflow == workflow]
        gained = sum(
            max(regressions.tests_run(pair.head) - regressions.tests_run(pair.base), 0) for pair in own
        )
        return 2 * gained < lost[0] - lost[1]


async def _with_earlier_reports(reader: RunReader, matches: Sequence[Match]) -> list[Match]:
    """One that cannot be read only leaves a flake unknown, which is not worth holding the comment back."""
    sides = [side for match in matches for side in (match.head, match.base) if side and side.job.earlier]
    fuller = dict(zip(map(id, sides), (await with_earlier_reports(reader, sides))[0], strict=True))
    return [
        replace(
            match, head=fuller.get(id(match.head), match.head), base=fuller.get(id(match.base), match.base)
        )
        for match in matches
    ]


def _each_failure(verdict: Verdict, change: Callable[[Failure], Failure]) -> Verdict:
    roots = tuple(replace(root, failures=tuple(map(change, root.failures))) for root in verdict.root_causes)
    return replace(verdict, failures=tuple(map(change, verdict.failures)), root_causes=roots)


async def with_bringers(
    reader: RunReader, verdict: Verdict, base_runs: Mapping[JobRef, Run], targets: Collection[str]
) -> Verdict:
    """With the commit that brought each unchanged diagnostic that has one of these ids or codes."""
    asked = {finding.id for target in targets for finding in lookup(verdict, target)[:_MOST_EXPLAINED]}
    if not asked:
        return verdict
    unchanged = [
        replace(each, brought_by=await _bringer(reader, verdict, each, base_runs))
        if each.id in asked
        else each
        for each in verdict.unchanged
    ]
    return replace(verdict, unchanged=tuple(unchanged))


async def _bringer(
    reader: RunReader, verdict: Verdict, finding: Finding, base_runs: Mapping[JobRef, Run]
) -> Landing | None:
    job = next((job for job in finding.jobs if job in base_runs), None)
    if job is None or (mark := base_marks(verdict, job.workflow).get(finding.id)) is None:
        return None
    run = base_runs[job]
    found = Landing(sha=run.commit, or_earlier=True)
    for most in REACHES:
        if line := await reader.history.line(run.commit, most, run.workflow_id):
            present = await present_marks(reader, line, former_marks(line, mark))
            if not any(mark in present.get(each.marks or "", ()) for each in line[0].runs.values()):
                found = await bisect(reader, run, job.name, finding.on_base or finding.diagnostic) or found
                break
            found = brought_by(line, run.workflow_id, mark, present)
        if len(line) < most or not found.or_earlier:
            break
    return await named(reader, found)
