"""Which of a pull request's failures are flakes, and what its runs teach of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.assess.baseline import Match
from bot.assess.lookups import Lookups
from bot.compare.failures import FailedJob, examine, find_failures
from bot.compare.job_facts import reference
from bot.history import flake_memory
from bot.history.backfill import read_reruns
from bot.history.commits import WINDOW
from bot.history.executions import errors_of, execution_of, executions_of, first_release_keys, key_of
from bot.history.flakes import (
    TOO_STEADY,
    Seen,
    across_push,
    in_reruns,
    may_have_flaked,
    streak,
    tally,
    unrelated,
)
from bot.model.history import Execution, JobRecord, Push
from bot.model.jobs import Job
from bot.model.patch import UNKNOWN_PATCH, Patch
from bot.model.scan import Outcome
from bot.model.verdict import Failure, Finding, Flake, JobRef, Origin, Verdict
from bot.runs.read import ReadJob

# How many of the base branch's commits a flake's failures are counted in.
_COUNTED_COMMITS = 60


@dataclass(frozen=True, slots=True)
class Flakes:
    jobs: Mapping[JobRef, Flake]  # Those that nothing but flakes failed.
    tests: Mapping[tuple[JobRef, str], Flake]
    prose_only: Collection[JobRef] = ()  # Not known to flake, but the pull request is an unlikely cause.

    def on_failure(self, failure: Failure) -> Failure:
        if failure.job in self.prose_only and failure.origin is Origin.NEW:
            return replace(failure, prose_only=True)
        if (flake := self.jobs.get(failure.job)) is None:
            return failure
        return replace(failure, origin=Origin.FLAKY, evidence_url=flake.evidence_url, flake=flake)

    def on_findings(self, verdict: Verdict) -> Verdict:
        def marked(findings: Sequence[Finding]) -> tuple[Finding, ...]:
            return tuple(map(self._on_finding, findings))

        if not self.tests:
            return verdict
        return replace(verdict, new=marked(verdict.new), uncompared=marked(verdict.uncompared))

    def _on_finding(self, finding: Finding) -> Finding:
        """Marked as a flake, if it is one in every job that it failed in."""
        found = [self.tests.get((job, finding.diagnostic.test or "")) for job in finding.jobs]
        return replace(finding, flake=found[0]) if found and all(found) else finding


def name_in_push(job: Job) -> str:
    return f"{job.workflow}\n{job.name}"


def push_of(lookups: Lookups, matches: Sequence[Match]) -> Push | None:
    """None unless tests ran, and on one known commit of the base branch."""
    heads = [(match.build, match.head) for match in matches if match.head and _has_tests(match.head.job)]
    builds = {build for build, _ in heads}
    if len(builds) != 1 or not (build := builds.pop()).certain:
        return None
    return Push(
        head=lookups.pull.head,
        built_on=build.on,
        started_at=min(head.run.created_at for _, head in heads),
        jobs={name_in_push(head.job): execution_of(head.job) for _, head in heads},
    )


def _has_tests(job: Job) -> bool:
    return job.outcome is Outcome.FAILED or any(step.totals for scan in job.scans for step in scan.steps)


class FlakeFinder:
    def __init__(self, lookups: Lookups, matches: Sequence[Match], earlier: Sequence[Push]) -> None:
        """`earlier` is the pull request's pushes before this head, oldest first."""
        self._lookups, self._memory, self._earlier = lookups, lookups.reader.history, earlier
        self._matches = {reference(match.head.job): match for match in matches if match.head}
        self._heads = [match.head for match in matches if match.head]
        self._bases = [match.base for match in matches if match.base]
        pull = lookups.pull
        self._fork = pull.number if pull.head_repo_id != pull.repo_id else None
        self._suspect = f"#{pull.number}"
        self._lines: dict[tuple[str, int], list[JobRecord]] = {}
        # By job, the errors that came or went though the pull request changes nothing they could depend on.
        self._unrelated: dict[JobRef, set[str]] = {}
        self.cleared: set[int] = set()  # Other pull requests that were blamed for what proved a flake here.

    async def learn_from_reruns(self) -> None:
        ours = (base for base in self._bases if base.run.is_from(self._lookups.pull.repo_id))
        await flake_memory.learn(
            self._memory, (seen for base in ours for seen in _rerun(base, base.run.commit))
        )
        await self._learn([seen for head in self._heads for seen in _rerun(head, self._suspect)])

    async def learn_from_push(self, push: Push, known: Push | None) -> None:
        """`known` is what an earlier look at the same head has learnt from."""
        last = self._earlier[-1] if self._earlier else None
        for name, now in push.jobs.items():
            is_news = known is None or known.jobs.get(name) != now
            if last and is_news and name in last.jobs and may_have_flaked(last.jobs[name], now):
                job, patch = name.partition("\n")[2], await self._between(last, push)
                await self._learn(across_push(job, self._before(name), now, patch, self._suspect))

    async def learn_from_base(self, job: Job, own: Patch) -> None:
        """A pull request that changes only prose is one more run of the base's code."""
        base = self._matches[reference(job)].base
        if not (base and own.files and {base.job.outcome, job.outcome} == {Outcome.PASSED, Outcome.FAILED}):
            return
        now = execution_of(job)
        if errors := unrelated(execution_of(base.job), now, own):
            self._unrelated[reference(job)] = {error.key for error in errors}
            seen = across_push(job.name, await self._on_base(base), now, own, self._suspect)
            await self._learn([each for each in seen if each.error.key not in self.steady(job)])

    def steady(self, job: Job) -> set[str]:
        """The keys of the errors that a job of the head has had too often running for a flake."""
        running = [*self._before(name_in_push(job)), *executions_of(job)]
        return {key for key in running[-1].keys if streak(key, running) >= TOO_STEADY}

    async def not_fixed(self, tests: Collection[str]) -> set[str]:
        """Those of these tests of the base that come and go by themselves, so that a pass proves nothing."""
        by_chance, real = set[str](), set[str]()
        for match in self._matches.values():
            failed = examine(match.base.job) if match.base else None
            culprits = [each for each in failed.culprits if each.test in tests] if failed else []
            if not (failed and culprits and match.head and match.base):
                continue
            known = await flake_memory.recall(self._memory, first_release_keys(failed), self._fork)
            running = await self._on_base(match.base) if known else []
            keys = {key for key in known if streak(key, running) < TOO_STEADY}
            keys |= self._unrelated.get(reference(match.head.job), set())
            for culprit in culprits:
                (by_chance if key_of(culprit) in keys else real).add(culprit.test or "")
        return by_chance - real

    async def _on_base(self, base: ReadJob) -> list[Execution]:
        """The job's last executions on the base branch, oldest first."""
        line = await self._memory.line(base.run.commit, WINDOW, base.run.workflow_id)
        jobs = (record.job(base.job.name) for point in reversed(line[1:]) for record in point.runs.values())
        return [*(each for job in jobs if job for each in job.executions), *executions_of(base.job)]

    async def read_back(self, job: JobRef) -> None:
        """Learn from the latest re-runs of this job, for a reader that keeps no history."""
        if head := next((each for each in self._heads if reference(each.job) == job), None):
            await read_reruns(self._lookups.reader, head.run, job.name)

    async def find(self) -> Flakes:
        jobs: dict[JobRef, Flake] = {}
        tests: dict[tuple[JobRef, str], Flake] = {}
        prose_only = set()
        for failed in find_failures([head.job for head in self._heads]):
            found, ref = await self._of_job(failed), failed.failure.job
            keys = {error.key for error in errors_of(failed)}
            if found and found.keys() == keys:
                jobs[ref] = max(found.values(), key=lambda flake: flake.failures)
            elif self._unrelated.get(ref) == keys:
                prose_only.add(ref)
            # Two packages can each have a test of one name.
            real = {each.test for each in failed.culprits if key_of(each) not in found}
            tests |= {
                (ref, c.test): found[key_of(c)] for c in failed.culprits if c.test and c.test not in real
            }
        return Flakes(jobs, tests, prose_only)

    async def _of_job(self, failed: FailedJob) -> dict[str, Flake]:
        """By the key of each error that is a flake."""
        job, match = failed.job, self._matches[reference(failed.job)]
        if not any(error.can_flake for error in errors_of(failed)):
            return {}
        attempts = executions_of(job, failed)
        passed = next((each for each in attempts if each.outcome is Outcome.PASSED), None)
        # Far more often than a flake that struck twice, it is the base branch that is broken.
        on_base = execution_of(match.base.job).keys if match.base and not passed else frozenset()
        running = [*self._before(name_in_push(job)), *attempts]
        old_keys = first_release_keys(failed)
        keys = {
            error.key: old_keys.get(error.key, error.key)
            for error in attempts[-1].errors
            if error.can_flake and error.key not in on_base and streak(error.key, running) < TOO_STEADY
        }
        known = await flake_memory.recall(self._memory, keys, self._fork)
        on_branch = await self._on_branch(match) if known else []
        found = {key: tally(frozenset({key}), seen, on_branch, job.name) for key, seen in known.items()}
        for key in keys.keys() - found.keys() if passed else ():
            failures = sum(key in each.keys for each in attempts)
            found[key] = Flake(
                failures=failures, runs=len(attempts), evidence_url=passed.url if passed else None
            )
        return found

    async def _on_branch(self, match: Match) -> list[JobRecord]:
        if match.base is None:
            return []
        run = match.base.run
        if (where := (match.build.on, run.workflow_id)) not in self._lines:
            line = await self._memory.line(match.build.on, _COUNTED_COMMITS, run.workflow_id)
            self._lines[where] = [
                job for point in line for record in point.runs.values() for job in record.jobs
            ]
        return self._lines[where]

    def _before(self, name: str) -> list[Execution]:
        return [push.jobs[name] for push in self._earlier if name in push.jobs]

    async def _learn(self, seen: Sequence[Seen]) -> None:
        suspects = await flake_memory.learn(self._memory, seen, self._fork) - {self._suspect}
        self.cleared |= {int(each[1:]) for each in suspects if each.startswith("#")}

    async def _between(self, old: Push, new: Push) -> Patch:
        """The files in which what the two pushes built can differ."""
        own, base = (
            await self._differences(old.head, new.head),
            await self._differences(old.built_on, new.built_on),
        )
        return Patch(files=own.files + base.files, complete=own.complete and base.complete)

    async def _differences(self, old: str, new: str) -> Patch:
        """After a force push, each has its own changes since they parted, and those that are alike cancel."""
        if old == new:
            return Patch()
        if (forward := await self._lookups.compare(old, new)) is None or forward.merge_base == old:
            return forward.patch if forward else UNKNOWN_PATCH
        if (backward := await self._lookups.compare(new, old)) is None:
            return UNKNOWN_PATCH
        ours, theirs = set(forward.patch.files), set(backward.patch.files)
        files = tuple(file for file in ours | theirs if file.hunks is None or file not in ours & theirs)
        return Patch(files=files, complete=forward.patch.complete and backward.patch.complete)


def _rerun(result: ReadJob, suspect: str) -> Iterator[Seen]:
    if result.job.earlier:
        yield from in_reruns(result.job.name, executions_of(result.job), suspect)
