"""Each head job's baseline: the same job, finished, on the commit built on or else its nearest ancestor."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from bot.assess.base_runs import BaseRuns, Candidate, Kinship
from bot.assess.built_on import Build
from bot.assess.checkouts import of_own_commit
from bot.assess.lookups import Lookups
from bot.assess.path_filters import PathFilters
from bot.compare.pairing import pair_names
from bot.model.github import Awaited, Run
from bot.model.jobs import Job, Pair
from bot.model.scan import Kind, Outcome
from bot.model.verdict import Note
from bot.runs.attempts import JobAttempt
from bot.runs.find import settled
from bot.runs.listing import ListedRun, list_run
from bot.runs.log_ends import with_endings
from bot.runs.read import ReadJob, may_have_uploaded, read_run
from bot.runs.setbacks import NO_SETBACKS, Setbacks

# Runs that are tried for a job with something to compare, and for one that could only show a fix.
# Each costs one request, once for all pull requests.
_MOST_RUNS = 60
_MOST_RUNS_IF_CLEAN = 25
# Runs whose logs are read in vain, because they built another commit.
_MOST_STRAYS = 5
_STRAY = "the base's run built another commit"


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    build: Build
    head: ReadJob | None = None
    base: ReadJob | None = None
    source: Candidate | None = None  # Where the base was found, or looked for.
    why_alone: str | None = None
    # Path filters kept the job from running on each commit since `source`.
    filtered_since: bool = False

    @property
    def is_on_branch(self) -> bool:
        """Whether the baseline is a run of the base branch itself, and not a pull request's."""
        return self.source is not None and self.source.kinship in (
            Kinship.SAME_WORKFLOW,
            Kinship.OTHER_WORKFLOW,
        )

    @property
    def pair(self) -> Pair:
        head, base = (side.job if side else None for side in (self.head, self.base))
        return with_endings(Pair(head=head, base=base, why_alone=self.why_alone))


async def match_jobs(
    lookups: Lookups, base_runs: BaseRuns, build: Build, head: Sequence[ReadJob]
) -> tuple[list[Match], Setbacks]:
    """`head` is the jobs of one workflow that made the same `build`."""
    runs, workflow_id = {result.run for result in head}, head[0].run.workflow_id
    search = _Search(lookups, build, head, any([await base_runs.may_have_artifacts(run) for run in runs]))
    await search.through(base_runs, base_runs.candidates(workflow_id, build.on, build.lower_merge))
    if search.needs_more and not search.is_done:
        await search.through(base_runs, base_runs.stand_ins(workflow_id, build.on))
        await search.wait_for_namesakes()
    await _watch_for_better(base_runs, search, build, workflow_id)
    filters = PathFilters(lookups, base_runs, build.on)
    matches = [*search.jobs(), *search.lost_jobs(), *search.artifacts()]
    return [await _with_filters(filters, match) for match in matches], search.setbacks


async def _watch_for_better(base_runs: BaseRuns, search: "_Search", build: Build, workflow_id: int) -> None:
    """A run that is yet to come matters only where a job's baseline is lacking, or not the commit's own."""
    wanting = search.wanting()
    sources = [match.source for match in search.jobs() if match.source]
    farthest = max((each.distance + (each.kinship is Kinship.MERGED_PULL) for each in sources), default=0)
    if not (wanting or farthest):
        return
    line = await base_runs.line(build.on) if farthest > 1 or not sources else [build.on]
    lower_head = build.lower_merge.parents[1:] if build.lower_merge else ()
    for commit in (*lower_head, *(line[: max(farthest, 1)] if sources else line)):
        base_runs.watches.wait_for(commit, Awaited(workflows=frozenset({workflow_id})))
    if not sources and any(match.head and _has_news(match.head.job) for match in wanting):
        base_runs.watches.wait_for(build.on, Awaited(any_push=True))


async def _with_filters(filters: PathFilters, match: Match) -> Match:
    source, base = match.source, match.base
    if not (source and source.distance and source.kinship is Kinship.SAME_WORKFLOW and match.build.certain):
        return match
    if not (match.head and base and base.attempt and base.attempt.finished):
        return match
    return replace(match, filtered_since=await filters.skipped_since(source, base.attempt.name))


class _Search:
    """The nearest run that did its work is read whole. Others are read only for the jobs that it lacks."""

    def __init__(self, lookups: Lookups, build: Build, head: Sequence[ReadJob], with_artifacts: bool) -> None:
        self._lookups = lookups
        self._with_artifacts = with_artifacts
        self._build = build
        self._workflow, self._workflow_id = head[0].run.workflow, head[0].run.workflow_id
        self._jobs = [result for result in head if result.attempt]
        self._holders = [result for result in head if not result.attempt]
        self._found: dict[int, Match] = {}  # By index in `_jobs`.
        self._finished: set[int] = set()  # The rest of `_found` stand only until a finished job is found.
        self._whole: Candidate | None = None
        self._lost: list[ReadJob] = []  # The jobs of the run that was read whole, which the head lacks.
        self._base_holders: dict[str, tuple[ReadJob, Candidate]] = {}
        self._tried = self._strays = 0
        self._saw_skips = False
        self._going_elsewhere: list[Run] = []  # Other workflows' unfinished runs of the commit built on.
        self._obstacle: str | None = None
        self.setbacks = NO_SETBACKS

    @property
    def is_done(self) -> bool:
        if self._tried >= _MOST_RUNS or self._strays >= _MOST_STRAYS:
            return True
        if self._whole is None:
            return len(self._finished) == len(self._jobs) and not self._holders
        # A job that the base skips may never run there, so one with no news is given up sooner.
        may_be_filtered = self._saw_skips and self._tried < _MOST_RUNS_IF_CLEAN
        return not (self.needs_more or (may_be_filtered and self.wanting()))

    @property
    def needs_more(self) -> bool:
        """Whether more is at stake than a fix in a job that the base may never run."""
        return self._whole is None or any(map(_needs_a_baseline, self.wanting()))

    async def through(self, base_runs: BaseRuns, candidates: AsyncGenerator[Candidate, None]) -> None:
        async with aclosing(candidates):
            async for candidate in candidates:
                base_runs.watches.wait_for(candidate.run.commit, Awaited(runs=frozenset({candidate.run.id})))
                await self._consider(candidate)
                if self.is_done and not await self._could_gain_here(base_runs, candidate):
                    break

    async def _could_gain_here(self, base_runs: BaseRuns, last: Candidate) -> bool:
        """Whether the commit has another run, which may have the jobs that `last` left out."""
        if last.distance or not self.wanting() or self._tried >= _MOST_RUNS or self._strays >= _MOST_STRAYS:
            return False
        runs = [run.id for run in await base_runs.at(last.run.commit) if run.workflow_id == self._workflow_id]
        return last.run.id in runs[:-1]

    def wanting(self) -> list[Match]:
        """The jobs that ran on the head, and have no finished baseline."""
        matches = (match for index, match in enumerate(self.jobs()) if index not in self._finished)
        return [match for match in matches if match.head and match.head.job.outcome is not Outcome.SKIPPED]

    async def _consider(self, candidate: Candidate) -> None:
        run = settled(candidate.run)
        if not candidate.run.finished:
            self._wait_for(candidate)
        if run is None:
            return
        self._tried += 1
        # The first run nearly always serves. Of the others, the jobs alone tell whether they do.
        reader, at_once = self._lookups.reader, self._with_artifacts and self._tried == 1
        listed, setbacks = await list_run(reader, run, with_artifacts=at_once)
        if listed and listed.artifacts is None and not at_once and self._is_of_use(candidate, listed):
            if self._with_artifacts or await may_have_uploaded(reader, listed):
                listed, setbacks = await list_run(reader, run)
            else:
                listed = replace(listed, artifacts=())
        self.setbacks |= setbacks
        if listed:
            await self._take_from(candidate, listed)
        else:
            self._obstacle = self._obstacle or "GitHub would not list the base's jobs"

    def jobs(self) -> Iterator[Match]:
        for index, job in enumerate(self._jobs):
            yield self._found.get(index) or self._match(job, None, "job")

    def lost_jobs(self) -> Iterator[Match]:
        return (self._match(None, base, "job") for base in self._lost)

    def artifacts(self) -> Iterator[Match]:
        """Those that no job claims."""
        head, base = self._holders, list(self._base_holders.values())
        for mine, theirs in pair_names([each.job.name for each in head], list(self._base_holders)):
            holder, source = (None, self._whole) if theirs is None else base[theirs]
            match = self._match(None if mine is None else head[mine], holder, "artifact")
            yield replace(match, source=source)

    def _match(self, head: ReadJob | None, base: ReadJob | None, noun: str) -> Match:
        why = None
        if head is None:
            why = f"the head's run has no such {noun}"
        elif base is None and (self._whole or self._found):
            why = _STRAY if self._strays else f"the base's run has no such {noun}"
        elif base is None:
            why = self._obstacle or (_STRAY if self._strays else "the base has no run of this workflow")
        return Match(build=self._build, head=head, base=base, source=self._whole, why_alone=why)

    def _wait_for(self, candidate: Candidate) -> None:
        if candidate.kinship is Kinship.OTHER_WORKFLOW:
            self._going_elsewhere += [] if candidate.distance else [candidate.run]
        elif self.needs_more or not candidate.distance:
            self._note_unfinished(candidate.run)

    async def wait_for_namesakes(self) -> None:
        """Another workflow's run is awaited only for a job of ours. It may be a deployment, and take days."""
        lacking = {
            match.head.job.name: match.source.run.workflow_id if match.source else None
            for match in self.jobs()
            if match.head and _has_news(match.head.job) and not _is_of_the_commit(match.source)
        }
        for run in self._going_elsewhere if lacking else ():
            # A job that needs another is not listed until it starts, but an ancestor's run has it.
            is_known = run.workflow_id in lacking.values()
            jobs = () if is_known else await self._lookups.optional(self._lookups.github.jobs(run))
            if not jobs or any(job.name in lacking for job in jobs):
                self._note_unfinished(run)

    def _note_unfinished(self, run: Run) -> None:
        note = Note(text="The base's run of {} has not finished yet.", quoted=(run.workflow,))
        self.setbacks |= Setbacks(notes=(note,), awaits_base=True)
        self._obstacle = "the base's run has not finished"

    def _is_of_use(self, candidate: Candidate, listed: ListedRun) -> bool:
        is_first = self._whole is None and any(attempt.finished for attempt in listed.attempts)
        partners = self._partners(candidate, listed)
        return is_first or any(self._improves(*each) and each[1].ran for each in partners.items())

    async def _take_from(self, candidate: Candidate, listed: ListedRun) -> None:
        is_kin = candidate.kinship is not Kinship.OTHER_WORKFLOW
        partners = self._partners(candidate, listed)
        self._saw_skips |= any(attempt.outcome is Outcome.SKIPPED for attempt in listed.attempts)
        better = {index: attempt for index, attempt in partners.items() if self._improves(index, attempt)}
        is_first = is_kin and self._whole is None and self._did_its_work(listed)
        # A job that only this run has may have made an artifact that it does not claim.
        has_more = bool(self._holders and listed.artifacts) and any(each.finished for each in better.values())
        if not (is_first or better):
            return
        results = await self._read(listed, None if is_first or (is_kin and has_more) else [*better.values()])
        if is_first and results:
            paired = {attempt.key for attempt in partners.values()}
            self._whole = candidate
            self._lost = [each for each in results if each.attempt and each.attempt.key not in paired]
        for holder in (each for each in results if not each.attempt):
            self._base_holders.setdefault(holder.job.name, (holder, candidate))
        read = {result.attempt.key: result for result in results if result.attempt}
        for index, attempt in better.items():
            if base := read.get(attempt.key):
                self._found[index] = Match(
                    build=self._build, head=self._jobs[index], base=base, source=candidate
                )
                if attempt.finished:
                    self._finished.add(index)

    async def _read(self, listed: ListedRun, only: Sequence[JobAttempt] | None) -> list[ReadJob]:
        """Under the head's name for the workflow, which a rename or `run-name` makes differ."""
        results, setbacks = await read_run(self._lookups.reader, listed, only, is_head=False)
        self.setbacks |= setbacks
        own = await of_own_commit(self._lookups, results)
        self._strays += len(own) < len(results)
        return [replace(each, job=replace(each.job, workflow=self._workflow)) for each in own]

    def _partners(self, candidate: Candidate, listed: ListedRun) -> dict[int, JobAttempt]:
        names, attempts = [result.job.name for result in self._jobs], listed.attempts
        by_likeness = candidate.kinship is not Kinship.OTHER_WORKFLOW
        return {
            mine: attempts[theirs]
            for mine, theirs in pair_names(names, [attempt.name for attempt in attempts])
            if mine is not None
            and theirs is not None
            and (by_likeness or attempts[theirs].name == names[mine])
        }

    def _improves(self, index: int, attempt: JobAttempt) -> bool:
        return index not in self._found or (attempt.finished and index not in self._finished)

    def _did_its_work(self, listed: ListedRun) -> bool:
        """An artifact that no job claims may be one that a cancelled job never got to upload."""
        if self._holders and any(attempt.outcome is Outcome.CANCELLED for attempt in listed.attempts):
            return False
        return any(attempt.finished for attempt in listed.attempts)


def _is_of_the_commit(source: Candidate | None) -> bool:
    return source is not None and not source.distance and source.kinship is not Kinship.MERGED_PULL


def _needs_a_baseline(match: Match) -> bool:
    was_interrupted = match.base is not None and match.base.job.outcome in (
        Outcome.CANCELLED,
        Outcome.TIMED_OUT,
    )
    return was_interrupted or (match.head is not None and _has_news(match.head.job))


def _has_news(job: Job) -> bool:
    found = (diagnostic for scan in job.scans for diagnostic in scan.diagnostics)
    if job.outcome is Outcome.FAILED or any(diagnostic.kind is not Kind.CI for diagnostic in found):
        return True
    return any(annotation.path for annotation in job.annotations)
