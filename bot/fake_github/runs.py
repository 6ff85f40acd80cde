"""Workflow runs, with their attempts, jobs and artifacts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

from bot.fake_github.job_logs import STEP_TIME, execute
from bot.fake_github.job_specs import ArtifactPlan, JobPlan
from bot.fake_github.payloads import events
from bot.fake_github.triggers import Trigger
from bot.fake_github.world import Artifact, Attempt, Event, Job, RepositoryRecord, RunRecord


class RunOptions(TypedDict, total=False):
    workflow: str  # Its name; "CI" unless given.
    artifacts: Sequence[ArtifactPlan]  # Those that no job's log names.
    finished: bool  # If false, the run goes on until `finish`.
    conclusion: str  # In place of the one that follows from the jobs.
    hidden: bool  # Missing from filtered lists, as when GitHub's search index lags.


class Run(RunRecord):
    def __init__(
        self, repo: RepositoryRecord, trigger: Trigger, jobs: Sequence[JobPlan], **options: Unpack[RunOptions]
    ) -> None:
        super().__init__(repo, trigger, options.get("workflow", "CI"), hidden=options.get("hidden", False))
        self.latest.jobs = [self._start(plan) for plan in jobs]
        self._loose_artifacts = [
            Artifact(repo.world.next_id(), plan, self, self.created + STEP_TIME)
            for plan in options.get("artifacts", ())
        ]
        repo.runs[self.id] = self
        if options.get("finished", True):
            self.finish(conclusion=options.get("conclusion"))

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

    def finish_job(self, name: str) -> Event:
        """End one job, while the run goes on."""
        self.job(name).finished = True
        return events.workflow_job(self.job(name))

    def rerun(self, *jobs: JobPlan, finished: bool = True, replacing: Sequence[str] = ()) -> Run:
        """Start an attempt that runs `jobs` again. The others are copied, with new ids and old times.

        `replacing` has the names that they had before, if those were others.
        """
        names = replacing or [plan.name for plan in jobs]
        again = {self.job(name): plan for name, plan in zip(names, jobs, strict=True)}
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
