"""Regressions that leave a job green: fewer tests, and a far longer time. Pure.

Each is first held against the base's job, which costs nothing, and only then against the branch's spread.
"""

from collections.abc import Sequence
from itertools import pairwise

from bot.model.history import JobRecord
from bot.model.jobs import Job
from bot.model.scan import Outcome, PartState, Step
from bot.model.verdict import Note

# With fewer runs than this, the branch's spread is not known.
_ENOUGH_RUNS = 5
_FEWEST_LOST = 5
_LOST_SHARE = 0.1
_LOST_SHARE_WITHOUT_SPREAD = 0.25
_SLOWER_TIMES = 2
_SLOWER_SECONDS = 60
_MARGIN = 1.25


def tests_run(job: Job | None) -> int:
    return sum(total.run for step in job.scan.steps for total in step.totals) if job and job.scan else 0


def lost_tests(head: Job, base: Job) -> tuple[int, int] | None:
    """How many tests each side ran, where the head ran fewer and its log gives no reason."""
    if not (head.scan and base.scan and head.outcome is Outcome.PASSED):
        return None
    after, before = ([step for step in scan.steps if step.totals] for scan in (head.scan, base.scan))
    ran, had = tests_run(head), tests_run(base)
    if had - ran < max(_FEWEST_LOST, had * _LOST_SHARE):
        return None
    same_commands = [_command(step) for step in after] == [_command(step) for step in before]
    left_out, was_left_out = (
        sum(total.left_out for step in steps for total in step.totals) for steps in (after, before)
    )
    unexplained = had - ran - max(left_out - was_left_out, 0)
    is_plain = same_commands and not head.scan.incomplete and not any(map(_spared_work, after))
    return (had, ran) if is_plain and unexplained >= max(_FEWEST_LOST, had * _LOST_SHARE) else None


def _command(step: Step) -> tuple[object, ...]:
    return step.script or step.command, [each for each in step.inputs if each.startswith("with ")]


def _spared_work(step: Step) -> bool:
    shown = all(part.state is PartState.PASSED for part in step.parts)
    return step.stopped or step.outcome is not Outcome.PASSED or bool(step.reused) or not shown


def fewer_tests(job: str, had: int, ran: int, usual: Sequence[JobRecord]) -> Note | None:
    """`usual` is the job on the base branch's last commits."""
    counts = [each.last.tests for each in usual if each.last.outcome is Outcome.PASSED and each.last.tests]
    steps = sorted(abs(one - other) for one, other in pairwise(counts))
    # One large step is a real change to the suite. Two are how the job behaves.
    noise = (
        2 * steps[-2]
        if len(counts) >= _ENOUGH_RUNS
        else max(had * _LOST_SHARE_WITHOUT_SPREAD, 2 * sum(steps))
    )
    if had - ran <= noise:
        return None
    return Note(text=f"{{}} ran {ran:,} tests, where the base ran {had:,}.", quoted=(job,))


def may_be_slower(seconds: float | None, on_base: float | None) -> bool:
    return seconds is not None and on_base is not None and seconds > max(_SLOWER_SECONDS, on_base * _MARGIN)


def slower(job: str, seconds: float, usual: Sequence[JobRecord], branch: str) -> Note | None:
    times = sorted(each.seconds for each in usual if each.last.outcome is Outcome.PASSED and each.seconds)
    if len(times) < _ENOUGH_RUNS:
        return None
    # One run in ten may have met a cold cache or a slow machine.
    median, longest = times[len(times) // 2], times[-1 - len(times) // 10]
    if seconds < max(median * _SLOWER_TIMES, median + _SLOWER_SECONDS, longest * _MARGIN):
        return None
    text = f"{{}} took {_duration(seconds)}. On {{}} it usually takes {_duration(median)}."
    return Note(text=text, quoted=(job, branch))


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
