"""Whether the commits since a job's last run were, by the repository's own filters, none of its business.

A job that a push skipped was declared unaffected by that push. One that was cancelled, or held back by
another job's failure, was not, and neither was one whose commit just has no run.
"""

import re
from collections.abc import Collection

from bot.assess.base_runs import BaseRuns, Candidate
from bot.assess.lookups import Lookups
from bot.github.errors import TooLargeError
from bot.github.single_flight import Once
from bot.model.github import Run
from bot.model.scan import Outcome
from bot.repo_config.path_filters import push_filter
from bot.runs.attempts import JobAttempt
from bot.runs.find import settled
from bot.runs.listing import list_run

_SKIPS_CI = re.compile(
    r"\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true", re.I | re.M
)


class PathFilters:
    def __init__(self, lookups: Lookups, base_runs: BaseRuns, built_on: str) -> None:
        self._lookups, self._base_runs, self._on = lookups, base_runs, built_on
        self._once = Once()

    async def skipped_since(self, source: Candidate, job: str) -> bool:
        ran = await self._once(self._ran_since, source)
        return ran is not None and job not in ran

    async def _ran_since(self, source: Candidate) -> set[str] | None:
        """The jobs that ran after `source`. None unless all the others were kept out by a filter."""
        base_runs, workflow = self._base_runs, source.run
        since = (await base_runs.line(self._on))[: source.distance]
        runs = await base_runs.on_line(workflow.workflow_id, self._on)
        pushes = [run for run in runs if run.event == "push" and run.commit in since]
        if not all(run.finished and run.conclusion in ("success", "skipped", "failure") for run in pushes):
            return None
        # A push of several commits runs once, on the last, and its filters see them all.
        pushed = {run.commit for run in pushes}
        if any(_SKIPS_CI.search(base_runs.commits[sha].message) for sha in since if sha not in pushed):
            return None
        last = next((sha for sha in since if sha in pushed), source.commit)
        if workflow.path in (await self._changed_since(source.commit) or ()):
            return None
        if last != self._on and not await self._kept_from_starting(workflow, last):
            return None
        jobs = [await self._jobs(run) for run in pushes]
        # The job ran in `source` without these, so their failure later on is not why it was skipped.
        unneeded = {each.name for each in await self._jobs(workflow) or () if not each.ran}
        for run, own in zip(pushes, jobs, strict=True):
            failed = {
                each.name for each in own or () if each.outcome not in (Outcome.PASSED, Outcome.SKIPPED)
            }
            if own is None or (run.conclusion == "failure" and not failed) or failed - unneeded:
                return None
        return {each.name for own in jobs for each in own or () if each.ran}

    async def _jobs(self, run: Run) -> tuple[JobAttempt, ...] | None:
        listed, _ = await list_run(self._lookups.reader, settled(run) or run, with_artifacts=False)
        return (*listed.attempts, *listed.ignored) if listed else None

    async def _kept_from_starting(self, workflow: Run, last_run_on: str) -> bool:
        lookups = self._lookups
        changed = await self._changed_since(last_run_on)
        try:
            data = await lookups.optional(lookups.github.file(workflow.path, self._on))
        except TooLargeError:
            data = None
        if changed is not None and data is not None and (starts := push_filter(data)):
            return not any(map(starts.on, changed))
        # Without the filter to read, a push that ran other workflows and not this one shows it at work.
        return any(run.event == "push" and run.finished for run in await self._base_runs.at(self._on))

    async def _changed_since(self, commit: str) -> Collection[str] | None:
        compared = await self._lookups.compare(commit, self._on)
        return compared.patch.paths if compared and compared.patch.complete else None
