"""The step in which a job failed. GitHub's list has its name and number, and the log has its command."""

import re
from calendar import timegm
from dataclasses import replace

from bot.model.jobs import Job, ListedStep
from bot.model.scan import Breakdown, Outcome
from bot.model.verdict import Failure

STOPPED = (Outcome.FAILED, Outcome.CANCELLED, Outcome.TIMED_OUT)


def blamed(job: Job) -> Breakdown | None:
    """The log's account of the first step that GitHub lists as failed, or else the log's own guess."""
    if job.scan is None:
        return None
    known = filter(None, (job.scan.breakdown, *job.scan.other_breakdowns))
    listed = (each for each in known if job.stopped_steps and _is_within(each, job.stopped_steps[0]))
    return next(listed, job.scan.breakdown)


def _is_within(breakdown: Breakdown, step: ListedStep) -> bool:
    if not breakdown.began or step.started_at is None or step.completed_at is None:
        return False
    began = timegm(tuple(map(int, re.findall(r"\d+", breakdown.began))))
    return step.started_at <= began <= step.completed_at


def with_step(failure: Failure, job: Job, index: int | None) -> Failure:
    """`index` is the step's place in the job's log, if the log shows which failed."""
    steps = job.scan.steps if job.scan else ()
    logged = steps[index] if index is not None and index < len(steps) else None
    title = f"Run {logged.command}" if logged and logged.command else None
    stopped = [at for at, step in enumerate(steps) if step.outcome in STOPPED]
    listed = _listed(job.stopped_steps, title, stopped, index)
    return replace(
        failure,
        url=f"{job.url}#step:{listed.number}:1" if job.url and listed else job.url,
        step=listed.name if listed else title,
        command=(logged.script.strip() or logged.command or None) if logged else None,
    )


def _listed(
    listed: tuple[ListedStep, ...], title: str | None, stopped: list[int], index: int | None
) -> ListedStep | None:
    """The log has no skipped steps, and shows those inside a composite action, so positions differ."""
    if named := [step for step in listed if step.name == title]:
        return named[0]
    if index is not None and index in stopped and len(stopped) == len(listed):
        return listed[stopped.index(index)]
    return listed[0] if len(listed) == 1 or (listed and index is None) else None
