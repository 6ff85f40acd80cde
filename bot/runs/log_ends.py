"""Telling a log that was cut from one whose runner writes no closing lines. Pure."""

from dataclasses import replace

from bot.model.jobs import Job, Pair
from bot.model.scan import Outcome, Scan
from bot.scan.cursor import POST_STEP


def with_endings(pair: Pair) -> Pair:
    """Where neither side's log has the closing lines, their lack is no sign that a passed job's was cut."""
    head, base = pair.head, pair.base
    if not (head and base and _ends_bare(head) and _ends_bare(base)):
        return pair
    return replace(pair, head=_ended(head, base), base=_ended(base, head))


def _ends_bare(job: Job) -> bool:
    """A job that did not pass must show its failure or cancellation, or else it lost its runner."""
    scan = job.scan
    if scan is None or not scan.steps or any(step.command == POST_STEP for step in scan.steps):
        return False
    return job.outcome is Outcome.PASSED or not _is_open(scan)


def _is_open(scan: Scan) -> bool:
    return scan.steps[-1].outcome is Outcome.CUT


def _ended(job: Job, other: Job) -> Job:
    scan = job.scan
    if not (scan and other.scan and _is_open(scan)):
        return job
    # The other log shows that more steps follow, so this one may have stopped short.
    if len(scan.steps) < len(other.scan.steps):
        return job
    steps = (*scan.steps[:-1], replace(scan.steps[-1], outcome=Outcome.PASSED, tail=()))
    outcome = Outcome.PASSED if scan.outcome is Outcome.CUT else scan.outcome
    return replace(job, scan=replace(scan, steps=steps, outcome=outcome))
