"""Which jobs and artifacts speak for a run, after re-runs. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.model.github import ListedArtifact, ListedJob, Run
from bot.model.scan import Outcome

_OUTCOMES = {
    "success": Outcome.PASSED,
    "neutral": Outcome.PASSED,
    "failure": Outcome.FAILED,
    "startup_failure": Outcome.FAILED,
    "cancelled": Outcome.CANCELLED,
    "timed_out": Outcome.TIMED_OUT,
}
# Jobs that one cancellation stops end within this many seconds of each other.
_TOGETHER_SECONDS = 90
_SKEW_SECONDS = 60
# A job's name, and how many jobs of its attempt had that name before it.
_Slot = tuple[str, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class JobAttempt:
    """One execution of a job."""

    job: ListedJob
    # Lasts across a partial re-run, which gives the jobs that it carries over new ids.
    key: str
    has_twin: bool  # Long names are cut, so two jobs can share one.
    # It still speaks because the re-run of it was called off. The run's archive has that one's log.
    outlasted: bool = False
    earlier: tuple["JobAttempt", ...] = ()  # The executions that this one replaced.

    @property
    def name(self) -> str:
        return self.job.name

    @property
    def outcome(self) -> Outcome:
        if self.job.conclusion is None:
            return Outcome.UNKNOWN
        return _OUTCOMES.get(self.job.conclusion, Outcome.SKIPPED)

    @property
    def ran(self) -> bool:
        """Whether it may have a log."""
        if self.outcome is Outcome.CANCELLED:
            return self.job.had_runner
        return self.outcome is not Outcome.SKIPPED

    @property
    def finished(self) -> bool:
        return self.outcome in (Outcome.PASSED, Outcome.FAILED)

    def seconds_from(self, moment: float) -> float:
        """0 while it ran."""
        return max((self.job.started_at or 0) - moment, moment - _end(self), 0)


def all_attempts(run: Run, jobs: Sequence[ListedJob]) -> tuple[list[JobAttempt], list[JobAttempt]]:
    """Each job's latest execution as of the run's attempt, and those that were replaced under other names."""
    by_number: dict[int, list[ListedJob]] = defaultdict(list)
    for job in sorted(_without_checks(run, jobs), key=lambda job: job.id):
        if not (run.rerunning and job.attempt > run.attempt):
            by_number[job.attempt].append(job)
    latest: dict[_Slot, JobAttempt] = {}
    retired: list[JobAttempt] = []
    for number in sorted(by_number):
        again = _of_one_run_attempt(run, by_number[number], latest)
        retired += [latest.pop(slot) for slot in _renamed(latest, again)]
        latest |= again
    return list(latest.values()), retired


def _renamed(before: Mapping[_Slot, JobAttempt], again: Mapping[_Slot, JobAttempt]) -> list[_Slot]:
    """An attempt lists the jobs that it carried over too, but has been seen to list only those that ran."""
    absent = [slot for slot in before if slot not in again]
    new = {_stem(each.name) for slot, each in again.items() if slot not in before and each.finished}
    carries = any(
        each.key == before[slot].key and not each.outlasted for slot, each in again.items() if slot in before
    )
    if carries and not any(each.outcome is Outcome.CANCELLED for each in again.values()):
        return absent
    # A re-run of the failed jobs leaves those that passed, and may start others that had to wait.
    had_failures = any(each.ran and each.outcome is not Outcome.PASSED for each in before.values())
    kept = {slot for slot in absent if had_failures and before[slot].outcome is Outcome.PASSED}
    return [slot for slot in absent if new and (slot not in kept or _stem(slot[0]) in new)]


def _stem(name: str) -> str:
    """Without its matrix values."""
    return name.partition(" (")[0]


def _of_one_run_attempt(
    run: Run, jobs: Sequence[ListedJob], so_far: Mapping[_Slot, JobAttempt]
) -> dict[_Slot, JobAttempt]:
    total = Counter[str]()
    slots: dict[_Slot, ListedJob] = {}
    for job in jobs:
        slots[job.name, total[job.name]] = job
        total[job.name] += 1
    copies = {slot for slot, job in slots.items() if slot in so_far and _is_copy(job, so_far[slot].job)}
    # Some job ran again. If all look like copies, their times do not tell which.
    carried = copies if len(copies) < len(slots) else set()
    attempts = {}
    for slot, job in slots.items():
        before, has_twin = so_far.get(slot), total[job.name] > 1
        if before and slot in carried:
            attempts[slot] = replace(before, job=job, has_twin=has_twin)
            continue
        key = f"{run.id}/{job.attempt}/{job.started_at}/{job.conclusion}/{slot[1]}/{job.name}"
        replaced = (*before.earlier, replace(before, earlier=())) if before else ()
        earlier = tuple(attempt for attempt in replaced if attempt.ran)
        attempt = JobAttempt(job=job, key=key, has_twin=has_twin, earlier=earlier)
        attempts[slot] = replace(before, outlasted=True) if before and _outlasts(before, attempt) else attempt
    return attempts


def _outlasts(before: JobAttempt, again: JobAttempt) -> bool:
    """A job that meets its time limit is "cancelled" too, but has run longer than one that finished."""
    was_called_off = again.outcome is Outcome.CANCELLED and _seconds(again) <= _seconds(before)
    return before.finished and was_called_off


def _is_copy(job: ListedJob, before: ListedJob) -> bool:
    is_same = (job.started_at, job.conclusion) == (before.started_at, before.conclusion)
    return is_same and job.started_at is not None


def _without_checks(run: Run, listed: Sequence[ListedJob]) -> Sequence[ListedJob]:
    """GitHub lists among the jobs the check runs that a workflow made, such as a test reporter's."""
    passed = run.conclusion == "success" and any(job.conclusion == "success" for job in listed)
    jobs = [job for job in listed if not _is_mere_check(job, run_passed=passed)]
    if run.conclusion not in ("success", "failure") or any(job.asked_for_runner for job in listed):
        return jobs
    # A job that names a group of runners has no labels either. Some job must have ended as the run did.
    alike = [job for job in listed if job.conclusion == run.conclusion]
    if not alike or any(job.had_runner for job in alike):
        return jobs
    return [job for job in listed if job.conclusion in (run.conclusion, "success") or job in jobs]


def _is_mere_check(job: ListedJob, *, run_passed: bool) -> bool:
    if job.had_runner or job.conclusion in ("cancelled", "skipped"):
        return False
    return not job.asked_for_runner or (run_passed and job.conclusion == "failure")


def owners_of(uploads: Mapping[str, frozenset[int]]) -> dict[int, str]:
    return {artifact_id: key for key, ids in uploads.items() for artifact_id in ids}


def current_artifacts(
    artifacts: Sequence[ListedArtifact],
    attempts: Sequence[JobAttempt],
    uploads: Mapping[str, frozenset[int]],
    retired: Sequence[JobAttempt] = (),
) -> list[ListedArtifact]:
    """Those of `attempts`, without what a re-run replaced. `uploads` has the ids in each attempt's log."""
    owners, current = owners_of(uploads), {attempt.key for attempt in attempts}
    # Where logs name their uploads, a job whose log does not name an artifact did not make it.
    executions = [each for attempt in (*attempts, *retired) for each in (attempt, *attempt.earlier)]
    suspects = [attempt for attempt in executions if not (owners and attempt.key in uploads)]

    def is_current(artifact: ListedArtifact) -> bool:
        if artifact.id in owners:
            return owners[artifact.id] in current
        # Uploading is among the last things that a job does, and the store's clock is not the runner's.
        made = artifact.created_at
        at_work = [attempt for attempt in suspects if attempt.seconds_from(made) <= _SKEW_SECONDS]
        likeliest = min(
            at_work,
            key=lambda attempt: (attempt.seconds_from(made), _end(attempt), attempt.key not in current),
            default=None,
        )
        return likeliest is None or likeliest.key in current

    # Ids are not in the order of creation.
    ordered = sorted(filter(is_current, artifacts), key=lambda a: (a.created_at, a.id))
    newest = {artifact.name: artifact for artifact in ordered}
    newest_of_owner = {(a.name, owners[a.id]): a for a in ordered if a.id in owners}
    kept = {artifact.id for artifact in (*newest.values(), *newest_of_owner.values())}
    return sorted((a for a in ordered if a.id in kept), key=lambda artifact: artifact.name)


def cancelled_together(attempts: Iterable[JobAttempt]) -> list[list[JobAttempt]]:
    """The cancelled jobs that started, in groups that ended together, each in the order of their ends."""
    cancelled = [attempt for attempt in attempts if attempt.outcome is Outcome.CANCELLED and attempt.ran]
    groups: list[list[JobAttempt]] = []
    for attempt in sorted(cancelled, key=_end):
        if groups and _end(attempt) - _end(groups[-1][-1]) <= _TOGETHER_SECONDS:
            groups[-1].append(attempt)
        else:
            groups.append([attempt])
    return groups


def likeliest_timeouts(group: Sequence[JobAttempt], few: int) -> list[JobAttempt]:
    """A job that met its time limit ends first, if it took the rest with it, and has usually run longest."""
    if len(group) <= few:
        return list(group)
    longest = max(group, key=_seconds)
    return [group[0]] if longest is group[0] else [group[0], longest]


def _end(attempt: JobAttempt) -> float:
    return attempt.job.completed_at or 0


def _seconds(attempt: JobAttempt) -> float:
    return _end(attempt) - (attempt.job.started_at or 0)
