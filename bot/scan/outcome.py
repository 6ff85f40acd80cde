"""How each step and the job ended, which a log says only in part."""

from collections.abc import Sequence

from bot.model.scan import Outcome
from bot.parsers.base import regex
from bot.scan.steps import StepRecord

# Steps that workflows run whatever came before, and that fail for lack of what a failed step makes.
_AFTERMATH_ACTION = regex(
    r"(?i)upload|artifact|report|results|summary|codecov|coveralls|comment|slack|notif|annotat|teardown"
    r"|clean-?up|cache/save|github-script"
)
_AFTERMATH_SCRIPT = regex(
    r"\A(?:sudo )?(?:cat|tail|ls|rm|find|zip|tar|cp|mv|kill|df|dmesg|journalctl|coverage|s?ccache)\b"
    r"|\b(?:docker|compose|kubectl)\b.{0,80}\b(?:logs|down|stop|describe)\b|codecov|\bCC_[A-Z]"
)
_BARE_EXIT = regex(r"\bexit [1-9]")
_FEW_LINES = 3
_ADMITS_FAILURE = regex(r"(?i)\bfailed\b|exit code")


def settle(steps: Sequence[StepRecord], *, ended: bool) -> None:
    """Give an outcome to each step that the runner gave none."""
    work_followed = False
    for step in reversed(steps):
        if step.outcome is Outcome.UNKNOWN:
            if _action_failed(step, work_followed=work_followed):
                step.outcome = Outcome.FAILED
            else:
                step.outcome = Outcome.PASSED if ended or step is not steps[-1] else Outcome.CUT
        work_followed = work_followed or is_work(step)


def job_outcome(steps: Sequence[StepRecord]) -> Outcome:
    index = culprit(steps)
    return steps[-1 if index is None else index].outcome


def culprit(steps: Sequence[StepRecord]) -> int | None:
    """The index of the step that ended the job.

    A log does not show `continue-on-error`. But if a failed step was followed by more work that
    failed, the later failure counts either way, and the earlier may not.
    """
    failed = [at for at, step in enumerate(steps) if step.outcome in (Outcome.FAILED, Outcome.TIMED_OUT)]
    at_work = [at for at in failed if is_work(steps[at]) and not _only_passes_on(steps[at])]
    cancelled = [at for at, step in enumerate(steps) if step.outcome is Outcome.CANCELLED]
    return next(iter(at_work[-1:] + failed + cancelled), None)


def is_work(step: StepRecord) -> bool:
    """Whether the step would normally be skipped once the job has failed."""
    aftermath = _AFTERMATH_ACTION if step.is_action else _AFTERMATH_SCRIPT
    return bool(step.command) and not step.is_post and not aftermath.search(step.command)


def _only_passes_on(step: StepRecord) -> bool:
    """Whether the step exists to fail the job for an earlier step that was allowed to continue."""
    return _BARE_EXIT.search(step.script) is not None and step.raw_tail.count(b"\n") <= _FEW_LINES


def _action_failed(step: StepRecord, *, work_followed: bool) -> bool:
    """A script's failure has its own line. An action's is an `##[error]` like those that fail nothing."""
    if step.script or not step.complaint:
        return False
    if not work_followed:
        return True
    return step.is_action and bool(
        _ADMITS_FAILURE.search(step.complaint) or step.complaint in step.tail()[-1:]
    )
