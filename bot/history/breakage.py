"""Since which commit a job fails in one way, and which commit mended it. Pure.

A commit that was not checked widens the answer to a range, and is never the answer.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto

from bot.model.history import Breakage, CommitRecord, Execution, Point
from bot.model.scan import Cause, Outcome
from bot.model.verdict import Landing


class _State(Enum):
    FAILS = auto()  # In the same way.
    PASSES = auto()
    LACKS = auto()  # It fails, but got through the same step without this error.
    HIDES = auto()  # It fails, or failed once, in a way that leaves this error in doubt.
    UNKNOWN = auto()


def landing(commit: CommitRecord, *, after: str | None = None, or_earlier: bool = False) -> Landing:
    pull = None if after or or_earlier else commit.pull
    return Landing(sha=commit.sha, pull=pull, after=after, or_earlier=or_earlier)


def broken_since(line: Sequence[Point], breakage: Breakage) -> Landing | None:
    """`line` starts at the commit that fails."""
    if not line:
        return None
    first, keys, is_unbroken = line[0].commit, breakage.failure.keys, True
    for point in line[1:]:
        state, shared = _state(point, breakage, keys)
        if state is _State.FAILS and is_unbroken:
            first, keys = point.commit, shared
        elif state is _State.HIDES:
            is_unbroken = False
        elif state in (_State.PASSES, _State.LACKS):
            return landing(first, after=None if first.parent == point.commit.sha else point.commit.sha)
    return landing(first, or_earlier=first.parent is not None)


def mended_by(line: Sequence[Point], breakage: Breakage) -> Landing | None:
    """The first pass after the last such failure. `line` starts at the branch's tip."""
    shas = [point.commit.sha for point in line]
    # After a force push, the branch no longer has the commit that failed.
    if breakage.commit not in shas:
        return None
    first: CommitRecord | None = None
    failed, keys = breakage.commit, breakage.failure.keys
    for point in reversed(line[: shas.index(breakage.commit) + 1]):
        record = point.runs.get(breakage.workflow_id)
        job = record.job(breakage.job) if record else None
        state, shared = _state(point, breakage, keys)
        passes = job and not job.last.selective and passes_where_it_failed(job.last, breakage.failure)
        if passes and state in (_State.PASSES, _State.HIDES):
            first = first or point.commit
        # After a pass, one of several errors is no relapse: it may be a flake that met the break.
        elif state is _State.FAILS and (first is None or shared == keys):
            first, failed = None, point.commit.sha
    if first is None:
        return None
    # A commit in between may have mended it, and then failed for another reason.
    return landing(first, after=None if failed in (first.sha, first.parent) else failed)


def first_to_share(points: Iterable[Point], breakage: Breakage) -> Point | None:
    """The first of these commits to say anything of the job, if it fails there with all these errors."""
    for point in points:
        state, shared = _state(point, breakage, breakage.failure.keys)
        if state is not _State.UNKNOWN:
            return point if state is _State.FAILS and shared == breakage.failure.keys else None
    return None


def fails_again(line: Sequence[Point], breakage: Breakage) -> bool:
    """Whether no pass has followed the latest such failure. `line` starts at the branch's tip."""
    last = next((point.commit.sha for point in line if first_to_share([point], breakage)), None)
    return last is not None and mended_by(line, replace(breakage, commit=last)) is None


def passes_where_it_failed(later: Execution, failure: Execution) -> bool:
    """A job also passes by skipping its steps, as for a change to the docs."""
    has_step = failure.failed_step in later.steps or len(later.steps) >= len(failure.steps)
    return later.outcome is Outcome.PASSED and has_step


def _state(point: Point, breakage: Breakage, keys: frozenset[str]) -> tuple[_State, frozenset[str]]:
    """With those of `keys` that the commit has too."""
    record, failure = point.runs.get(breakage.workflow_id), breakage.failure
    job = record.job(breakage.job) if record else None
    if record is None or job is None:
        return _State.UNKNOWN, keys
    # Tests move between shards, and the first leg of a matrix to fail cancels the others.
    is_spread = failure.sharded or job.last.cause is Cause.CANCELLED
    lasts = [each.last for each in (record.jobs if is_spread else [job])]
    if shared := keys & {key for last in lasts for key in last.keys}:
        return _State.FAILS, shared
    if not keys and job.last.cause is failure.cause:
        return _State.FAILS, keys  # Nothing tells one such failure from another.
    if any(keys & earlier.keys for earlier in job.executions):
        return _State.HIDES, keys
    if any(last.outcome in (Outcome.CANCELLED, Outcome.UNKNOWN) for last in lasts):
        return _State.UNKNOWN, keys
    if passes_where_it_failed(job.last, failure):
        return _State.PASSES, keys
    if not job.last.errors:
        return _State.UNKNOWN, keys
    if failure.failed_step in _steps_before_failure(job.last):
        return _State.LACKS, keys
    # Another scanner may have put the same error in other words.
    is_comparable = record.scanner == breakage.scanner and job.last.failed_step == failure.failed_step
    return _State.LACKS if is_comparable and job.last.complete else _State.HIDES, keys


def _steps_before_failure(execution: Execution) -> Sequence[str]:
    steps, failed = execution.steps, execution.failed_step
    return steps[: steps.index(failed)] if failed and failed in steps else ()
