"""Workflow runs, with their attempts, jobs and artifacts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict, Unpack

from bot.fake_github import events
from bot.fake_github.archives import Content, zip_of
from bot.fake_github.framing import STEP_TIME, Checkout, Section, execute, log_of
from bot.fake_github.history import Commit
from bot.fake_github.plans import Annotation, ArtifactPlan, JobPlan
from bot.fake_github.world import Event

if TYPE_CHECKING:
    from bot.fake_github.repository import Fork, Repository

_LONGEST_ENTRY_NAME = 90


class RunOptions(TypedDict, total=False):
    workflow: str  # Its name; "CI" unless given.
    artifacts: Sequence[ArtifactPlan]  # Those that no job's log names.
    finished: bool  # If false, the run goes on until `finish`.
    conclusion: str  # In place of the one that follows from the jobs.
    hidden: bool  # Missing from filtered lists, as when GitHub's search index lags.


@dataclass(frozen=True, slots=True)
class Workflow:
    id: int
    name: str
    path: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Trigger:
    event: str
    head: Commit
    branch: str
    fork: Fork | None
    actor: str
    checkout: Checkout


@dataclass(frozen=True, slots=True)
class Artifact:
    id: int
    plan: ArtifactPlan
    run: Run
    created: datetime

    @property
    def expired(self) -> bool:
        return self.plan.expired or self.run.expired


@dataclass(kw_only=True, eq=False)
class Job:
    id: int
    plan: JobPlan
    run: Run
    attempt: int
    started: datetime
    sections: list[Section] = field(repr=False)
    uploads: list[Artifact] = field(repr=False)
    finished: bool = False
    expired: bool = False
    in_archive: bool = True  # The run's log archive can lack whole jobs.

    @property
    def completed(self) -> datetime:
        return self.started + len(self.sections) * STEP_TIME

    @property
    def annotations(self) -> list[Annotation]:
        return [*self.plan.annotations, *(each for section in self.sections for each in section.annotations)]

    @cached_property
    def log(self) -> Content:
        if self.plan.log is not None:
            return self.plan.log
        return log_of(self.sections, self.started, windows=self.plan.runs_on.startswith("windows"))


@dataclass(kw_only=True, eq=False)
class Attempt:
    number: int
    started: datetime
    jobs: list[Job]
    conclusion: str | None = None  # None while it runs.
    old_archive_layout: bool = False  # Repeats each job's text step by step.

    @cached_property
    def archive(self) -> bytes:
        return zip_of(self._entries())

    def _entries(self) -> Iterator[tuple[str, Content]]:
        folders: set[str] = set()
        for ordinal, job in enumerate(job for job in self.jobs if job.plan.has_log and job.in_archive):
            name = _entry_name(job.plan.name)
            name += f" ({ordinal})" if name in folders else ""
            folders.add(name)
            yield f"{ordinal}_{name}.txt", job.log
            if self.old_archive_layout:
                for number, section in enumerate(job.sections, start=1):
                    text = log_of([section], job.started + (number - 1) * STEP_TIME, windows=False)
                    yield f"{name}/{number}_{_entry_name(section.name)}.txt", text
            else:
                queueing = Section("system", [f"Requested labels: {job.plan.runs_on}"])
                yield f"{name}/system.txt", log_of([queueing], job.started, windows=False)


class Run:
    def __init__(
        self, repo: Repository, trigger: Trigger, jobs: Sequence[JobPlan], **options: Unpack[RunOptions]
    ) -> None:
        self.repo = repo
        self.trigger = trigger
        self.id = repo.world.next_id()
        self.check_suite_id = repo.world.next_id()
        self.workflow = repo.workflow(options.get("workflow", "CI"))
        self.number = 1 + sum(run.workflow is self.workflow for run in repo.runs.values())
        self.hidden = options.get("hidden", False)
        self.expired = False  # Its logs and artifacts are gone, though it is still listed.
        self.created = repo.world.tick()
        self.attempts = [Attempt(number=1, started=self.created, jobs=[])]
        self.latest.jobs = [self._start(plan) for plan in jobs]
        self._loose_artifacts = [
            Artifact(repo.world.next_id(), plan, self, self.created + STEP_TIME)
            for plan in options.get("artifacts", ())
        ]
        repo.runs[self.id] = self
        if options.get("finished", True):
            self.finish(conclusion=options.get("conclusion"))

    @property
    def latest(self) -> Attempt:
        return self.attempts[-1]

    @property
    def all_jobs(self) -> list[Job]:
        return [job for attempt in self.attempts for job in attempt.jobs]

    @property
    def artifacts(self) -> list[Artifact]:
        """Newest first. What an earlier attempt uploaded stays, under the same name."""
        uploaded = [artifact for job in self.all_jobs if job.finished for artifact in job.uploads]
        by_id = {artifact.id: artifact for artifact in (*uploaded, *self._loose_artifacts)}
        return [by_id[key] for key in sorted(by_id, reverse=True)]

    def job(self, name: str) -> Job:
        return {job.plan.name: job for job in self.latest.jobs}[name]

    def finish(self, *outcomes: JobPlan, conclusion: str | None = None) -> Event:
        """End the attempt. Jobs named in `outcomes` end as those say instead of as planned."""
        attempt = self.latest
        for plan in outcomes:
            planned = self.job(plan.name)
            attempt.jobs[attempt.jobs.index(planned)] = self._start(plan, planned.id)
        for job in attempt.jobs:
            job.finished = True
        reached = {job.plan.conclusion for job in attempt.jobs if job.plan.ending != "not_a_job"}
        worst = next((each for each in ("failure", "cancelled", "success") if each in reached), "skipped")
        attempt.conclusion = conclusion or worst
        longest = max((len(job.sections) for job in attempt.jobs), default=0)
        self.repo.world.tick(longest * STEP_TIME.seconds)
        return self.completed()

    def rerun(self, *jobs: JobPlan, finished: bool = True) -> Run:
        """Start an attempt that runs `jobs` again. The others are copied, with new ids and old times."""
        again = {self.job(plan.name): plan for plan in jobs}
        world, earlier, number = self.repo.world, self.latest.jobs, self.latest.number + 1
        self.attempts.append(Attempt(number=number, started=world.tick(), jobs=[]))
        self.latest.jobs = [
            self._start(again[job]) if job in again else replace(job, id=world.next_id(), attempt=number)
            for job in earlier
        ]
        self.repo.jobs.update({job.id: job for job in self.latest.jobs})
        if finished:
            self.finish()
        return self

    def requested(self) -> Event:
        return events.workflow_run(self, "requested")

    def completed(self) -> Event:
        if self.latest.conclusion is None:
            raise ValueError("the run is still going: call finish()")
        return events.workflow_run(self, "completed")

    def _start(self, plan: JobPlan, job_id: int | None = None) -> Job:
        world, started = self.repo.world, self.latest.started
        ids = [world.next_id() for _ in plan.artifacts]
        named = list(zip((each.name for each in plan.artifacts), ids, strict=True))
        sections = execute(plan, self.trigger.checkout, named)
        uploaded = started + max(len(sections) - 1, 0) * STEP_TIME
        job = Job(
            id=job_id or world.next_id(),
            plan=plan,
            run=self,
            attempt=self.latest.number,
            started=started,
            sections=sections,
            uploads=[Artifact(i, each, self, uploaded) for i, each in zip(ids, plan.artifacts, strict=True)],
        )
        self.repo.jobs[job.id] = job
        return job


def _entry_name(name: str) -> str:
    return re.sub(r'[\\:<>|*?"]', "", name.replace("/", "_"))[:_LONGEST_ENTRY_NAME].strip()
