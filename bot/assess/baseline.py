"""Each head job's baseline: the same job, finished, on the commit built on or else its nearest ancestor."""

from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from bot.assess.base_runs import BaseRuns, Candidate, Kinship
from bot.assess.built_on import Build
from bot.assess.log_ends import with_endings
from bot.compare.pairing import pair_names
from bot.model.jobs import Job, Pair
from bot.model.scan import Kind, Outcome
from bot.model.verdict import Note
from bot.runs.attempts import JobAttempt
from bot.runs.find import settled
from bot.runs.listing import ListedRun, list_run
from bot.runs.read import ReadJob, read_run
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    build: Build
    head: ReadJob | None = None
    base: ReadJob | None = None
    source: Candidate | None = None  # Where the base was found, or looked for.
    why_alone: str | None = None

    @property
    def pair(self) -> Pair:
        head, base = (side.job if side else None for side in (self.head, self.base))
        return with_endings(Pair(head=head, base=base, why_alone=self.why_alone))


async def match_jobs(
    reader: RunReader, base_runs: BaseRuns, build: Build, head: Sequence[ReadJob]
) -> tuple[list[Match], Setbacks]:
    """`head` is the jobs of one workflow that made the same `build`."""
    search = _Search(reader, build, head)
    async with aclosing(base_runs.candidates(head[0].run.workflow_id, build.on)) as candidates:
        async for candidate in candidates:
            await search.consider(candidate)
            if search.is_done:
                break
    return [*search.jobs(), *search.lost_jobs(), *search.artifacts()], search.setbacks


class _Search:
    """The nearest run that did its work is read whole. Others are read only for the jobs that it lacks."""

    def __init__(self, reader: RunReader, build: Build, head: Sequence[ReadJob]) -> None:
        self._reader = reader
        self._build = build
        self._workflow = head[0].run.workflow
        self._jobs = [result for result in head if result.attempt]
        self._holders = [result for result in head if not result.attempt]
        self._found: dict[int, Match] = {}  # By index in `_jobs`.
        self._finished: set[int] = set()  # The rest of `_found` stand only until a finished job is found.
        self._whole: Candidate | None = None
        self._unpaired: list[ReadJob] = []  # Of the run that was read whole.
        self._obstacle: str | None = None
        self.setbacks = NO_SETBACKS

    @property
    def is_done(self) -> bool:
        wanting = [match for index, match in enumerate(self.jobs()) if index not in self._finished]
        if self._whole is None:
            return not wanting and not self._holders
        return not any(map(_is_worth_a_search, wanting))

    async def consider(self, candidate: Candidate) -> None:
        run = settled(candidate.run)
        if not candidate.run.finished:
            self._wait_for(candidate)
        if run is None:
            return
        listed, setbacks = await list_run(self._reader, run, trust_cache=True)
        self.setbacks |= setbacks
        if listed:
            await self._take_from(candidate, listed)
        else:
            self._obstacle = self._obstacle or "GitHub would not list the base's jobs"

    def jobs(self) -> Iterator[Match]:
        for index, job in enumerate(self._jobs):
            yield self._found.get(index) or self._match(job, None, "job")

    def lost_jobs(self) -> Iterator[Match]:
        return (self._match(None, base, "job") for base in self._unpaired if base.attempt)

    def artifacts(self) -> Iterator[Match]:
        """Those that no job claims."""
        head, base = self._holders, [result for result in self._unpaired if not result.attempt]
        for mine, theirs in pair_names([each.job.name for each in head], [each.job.name for each in base]):
            yield self._match(
                None if mine is None else head[mine], None if theirs is None else base[theirs], "artifact"
            )

    def _match(self, head: ReadJob | None, base: ReadJob | None, noun: str) -> Match:
        why = None
        if head is None:
            why = f"the head's run has no such {noun}"
        elif base is None and (self._whole or self._found):
            why = f"the base's run has no such {noun}"
        elif base is None:
            why = self._obstacle or "the base has no run of this workflow"
        return Match(build=self._build, head=head, base=base, source=self._whole, why_alone=why)

    def _wait_for(self, candidate: Candidate) -> None:
        if self._whole is None and candidate.kinship is not Kinship.OTHER_WORKFLOW:
            note = Note(text="The base's run of {} has not finished yet.", quoted=(candidate.run.workflow,))
            self.setbacks |= Setbacks(notes=(note,), awaits_base=True)
            self._obstacle = "the base's run has not finished"

    async def _take_from(self, candidate: Candidate, listed: ListedRun) -> None:
        is_kin = candidate.kinship is not Kinship.OTHER_WORKFLOW
        partners = self._partners(listed.attempts, by_likeness=is_kin)
        better = {index: attempt for index, attempt in partners.items() if self._improves(index, attempt)}
        if is_kin and self._whole is None and self._did_its_work(listed):
            results = await self._read(listed)
            paired = {attempt.key for attempt in partners.values()}
            self._whole = candidate
            self._unpaired = [each for each in results if not (each.attempt and each.attempt.key in paired)]
        else:
            results = await self._read(listed, list(better.values()))
        read = {result.attempt.key: result for result in results if result.attempt}
        for index, attempt in better.items():
            head = self._jobs[index]
            self._found[index] = Match(build=self._build, head=head, base=read[attempt.key], source=candidate)
            if attempt.finished:
                self._finished.add(index)

    async def _read(self, listed: ListedRun, only: Sequence[JobAttempt] | None = None) -> list[ReadJob]:
        """Under the head's name for the workflow, which a rename or `run-name` makes differ."""
        results, setbacks = await read_run(self._reader, listed, only, is_head=False)
        self.setbacks |= setbacks
        return [replace(each, job=replace(each.job, workflow=self._workflow)) for each in results]

    def _partners(self, attempts: Sequence[JobAttempt], *, by_likeness: bool) -> dict[int, JobAttempt]:
        names = [result.job.name for result in self._jobs]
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


def _is_worth_a_search(match: Match) -> bool:
    """A job that the base skips or lacks may never run there, so it must have something to compare."""
    pair = match.pair
    was_interrupted = pair.base is not None and pair.base.outcome in (Outcome.CANCELLED, Outcome.TIMED_OUT)
    return was_interrupted or (pair.head is not None and _has_news(pair.head))


def _has_news(job: Job) -> bool:
    found = (diagnostic for scan in job.scans for diagnostic in scan.diagnostics)
    if job.outcome is Outcome.FAILED or any(diagnostic.kind is not Kind.CI for diagnostic in found):
        return True
    return any(annotation.path for annotation in job.annotations)
