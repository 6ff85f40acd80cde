"""Asking GitHub to run failed jobs again: on command, and by itself under `retry: flaky`."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.assess.report import Assessment
from bot.github.errors import RefusedError, UnavailableError
from bot.model.github import Run
from bot.model.scan import Cause
from bot.model.verdict import Failure, Note, Origin
from bot.publish.command_outcomes import Reply, refuse
from bot.publish.destination import Destination
from bot.repo_config import RetryMode
from bot.report.quoting import as_one
from bot.report.tally import failed
from bot.runs.memory import Cache

_TRIES = 3
# A re-run that GitHub took and has not shown in this long is not waited for.
_UNSEEN_SECONDS = 3600
_WHY = "Every failure was a known flake or infrastructure, and the repository sets `retry: flaky`."


@dataclass(frozen=True, slots=True, kw_only=True)
class Retried:
    """The one retry that a commit gets. A stored format."""

    at: float
    runs: tuple[int, ...] = ()  # Those that GitHub runs again.
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class RetryState:
    notes: tuple[Note, ...] = ()
    outstanding: bool = False  # GitHub's lists do not show the new attempt yet.


def deserves_retry(failures: Sequence[Failure]) -> bool:
    own = failed(failures)
    return bool(own) and all(
        each.origin is Origin.FLAKY or each.cause is Cause.INFRASTRUCTURE for each in own
    )


async def retry_flakes(to: Destination, mode: RetryMode, runs: Sequence[Run], own: Assessment) -> RetryState:
    """Do what `retry` asks. It waits for every workflow, so that a slow one's real failure is seen."""
    if mode is RetryMode.NEVER:
        return RetryState()
    cache, key, report = Cache(to.memory), f"retried/{to.pull.head}", own.report
    retried = await cache.one(key, Retried)
    # The attempt's number holds also where nothing is remembered, and counts a person's re-run too.
    is_first = retried is None and all(run.attempt == 1 for run in runs)
    if is_first and to.pull.is_open and not report.pending and deserves_retry(report.verdict.failures):
        workflows = {failure.job.workflow for failure in failed(report.verdict.failures)}
        replies = {run: await retry_run(to, run) for run in own.failed_runs if run.workflow in workflows}
        # GitHub also refuses a run that someone else has just started again, which must be waited for too.
        going = [run.id for run, reply in replies.items() if not reply.refused or await _runs_again(to, run)]
        retried = Retried(
            at=time.time(),
            runs=tuple(going),
            notes=(Note(text=_WHY), *(reply.note for reply in replies.values() if reply.note)),
        )
        await cache.keep({key: retried})
    if retried is None:
        return RetryState()
    is_unseen = any(run.id in retried.runs and run.attempt == 1 for run in runs)
    return RetryState(
        notes=(as_one(retried.notes),),
        outstanding=is_unseen and abs(time.time() - retried.at) < _UNSEEN_SECONDS,
    )


async def retry_run(to: Destination, run: Run) -> Reply:
    try:
        await _restart(to, run)
    except UnavailableError as error:
        # Failing the task would hold back the comment, and might start jobs hours after anyone asked.
        return refuse("GitHub failed to re-run {}: {}. Try again.", run.workflow, str(error))
    except RefusedError as error:
        if "not accessible" in error.message:
            holder = "App" if to.author.id else "workflow"
            return refuse(f"The {holder} lacks the permission {{}} here.", "actions: write")
        return refuse("GitHub would not re-run {}: {}.", run.workflow, error.message)
    return Reply(note=Note(text="Asked GitHub to re-run the failed jobs of {}.", quoted=(run.workflow,)))


async def _restart(to: Destination, run: Run) -> None:
    for tries_left in reversed(range(_TRIES)):
        try:
            return await to.publisher.rerun_failed_jobs(run.id)
        except UnavailableError:
            # Only the reply may have been lost.
            if await _runs_again(to, run):
                break
            if not tries_left:
                raise
    return None


async def _runs_again(to: Destination, run: Run) -> bool:
    with suppress(RefusedError):
        return (await to.github.run(run.id, to.pull.repo_id)).attempt > run.attempt
    return False
