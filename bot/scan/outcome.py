"""How each step and the job ended, which a log says only in part."""

import re
from collections.abc import Sequence
from itertools import islice

from bot.model.scan import Cause, Outcome
from bot.parsers import TOOLS
from bot.parsers.base import regex
from bot.scan.commands import for_each_script
from bot.scan.step_record import StepRecord
from bot.scan.symptoms import ERROR_LINE, FAILURE, NAMES_A_LINE, without_frames

# Steps that workflows run whatever came before, and that fail for lack of what a failed step makes.
_AFTERMATH_ACTION = regex(
    r"(?i)upload|artifact|report|results|summary|codecov|coveralls|comment|slack|notif|annotat|teardown"
    r"|clean-?up|cache/save|github-script"
)
_AFTERMATH_SCRIPT = regex(
    r"\A(?:sudo )?(?:cat|tail|ls|rm|find|zip|tar|cp|mv|kill|df|dmesg|journalctl|builderctl|coverage"
    r"|s?ccache)\b"
    r"|\b(?:docker|compose|kubectl)\b.{0,80}\b(?:logs|down|stop|describe|ps)\b|\Akubectl get\b"
    r"|codecov|\bCC_[A-Z]"
)
_BARE_EXIT = regex(r"exit(?<!\wexit) [1-9]")
_FAILURES = (Outcome.FAILED, Outcome.TIMED_OUT)
_FEW_LINES = 3
_ADMITS_FAILURE = regex(r"(?i)\bfailed\b|exit code")
_ENDS_BADLY = regex(
    r"(?i)\bexit(?:ed|ing)?(?: with)?(?: exit)? (?:code|status):? [1-9]|(?<!\b0)(?<!\bnone) failed[.!]?$"
    r"|\b(?:found|detected) (?:[1-9]\d*|one or more) (?:\w+ )?(?:error|problem|violation)"
)
_COUNTS_FINDINGS = re.compile(rb"(?:ERROR|[Ee]rror):? [1-9]\d* [a-z ]{1,40} found\b")
_REPORTS_RESULTS = regex(r"(?i)report|results|summary|annotat")
# In a command's words, and not in its flags.
_TELLS_SOMEONE = regex(r"(?i)(?:^| )(?!-)\S{0,200}?(?:report|results|summar|comment|upload|notif|annotat)")
_MOST_SUSPECTS = 5
_SIGNS_OFF_WELL = regex(
    r"(?i)found no (?:issues|problems)|Command completed after \d+ attempt|^Successfully "
)


def settle(steps: Sequence[StepRecord], *, ended: bool) -> None:
    """Give an outcome to each step that the runner gave none."""
    work_followed = False
    is_told = any(step.ending for step in steps)
    for step in reversed(steps):
        if step.outcome is Outcome.UNKNOWN:
            # What a container printed is weak evidence, and must not outrank the runner's word.
            is_guessed = step.in_container and not is_told and _container_failed(step, work_followed)
            if (
                step.refusal
                or step.gave_up
                or is_guessed
                or _action_failed(step, work_followed=work_followed)
            ):
                step.outcome = Outcome.FAILED
            else:
                step.outcome = Outcome.PASSED if ended or step is not steps[-1] else Outcome.CUT
        work_followed = work_followed or is_work(step)


def culprit(steps: Sequence[StepRecord]) -> int | None:
    """The index of the step that ended the job.

    A log does not show `continue-on-error`. But if a failed step was followed by more work that
    failed, the later failure counts either way, and the earlier may not.
    """
    failed = [at for at, step in enumerate(steps) if step.outcome in _FAILURES]
    at_work = [at for at in failed if is_work(steps[at]) and not _only_passes_on(steps[at])]
    cancelled = [at for at, step in enumerate(steps) if step.outcome is Outcome.CANCELLED]
    while len(at_work) > 1 and _follows_from(steps, *at_work[-2:]):
        at_work.pop()
    return next(iter(at_work[-1:] + failed + cancelled), None)


def other_suspects(steps: Sequence[StepRecord]) -> list[int]:
    """The steps besides the culprit that did fail or may have, and that would explain a failure better."""
    blamed = culprit(steps)
    suspects = [
        at
        for at, step in enumerate(steps)
        if at != blamed
        and step.began
        and (step.ending or step.refusal or step.in_container or (step.complaint and not step.script))
        and not (blamed is not None and blamed < at and _only_relays(step))
    ]
    return suspects[-_MOST_SUSPECTS:]


def _only_relays(step: StepRecord) -> bool:
    return _only_passes_on(step) or (step.is_action and _REPORTS_RESULTS.search(step.command) is not None)


def _follows_from(steps: Sequence[StepRecord], earlier: int, later: int) -> bool:
    """Whether a vague failure right after another ran under `always()`.

    A broken build or test is seldom allowed to fail, and a step that reports has no work of its own.
    """
    carried_on = any(is_work(step) for step in steps[earlier + 1 : later])
    if carried_on or _is_broken(steps[later], Cause.LINT):
        return False
    return _is_broken(steps[earlier]) or _TELLS_SOMEONE.search(steps[later].command) is not None


def _is_broken(step: StepRecord, *also: Cause) -> bool:
    """Whether a test failed or a compiler gave an error, or a tool of the other kinds did."""
    causes = {TOOLS[tool].cause for tool in step.errors if tool in TOOLS}
    causes.update(cause for cause, _ in step.explanations)
    return bool(step.failed_tests) or not causes.isdisjoint((Cause.BUILD, Cause.TEST, *also))


def is_work(step: StepRecord) -> bool:
    """Whether the step would normally be skipped once the job has failed."""
    return bool(step.command) and not step.is_post and not _is_aftermath(step.command, step.is_action)


@for_each_script
def _is_aftermath(command: str, is_action: bool) -> bool:
    return (_AFTERMATH_ACTION if is_action else _AFTERMATH_SCRIPT).search(command) is not None


def _only_passes_on(step: StepRecord) -> bool:
    """Whether the step exists to fail the job for an earlier step that was allowed to continue."""
    return _BARE_EXIT.search(step.script) is not None and step.tail.raw.count(b"\n") <= _FEW_LINES


def _action_failed(step: StepRecord, *, work_followed: bool) -> bool:
    """A script's failure has its own line. An action's is an `##[error]` like those that fail nothing."""
    if step.script or not step.complaint:
        return False
    last_words = step.tail.last(_FEW_LINES)
    if not work_followed:
        return step.complaint in last_words[-1:] or not any(map(_SIGNS_OFF_WELL.search, last_words))
    # An action that tries again, as the checkout does, goes on talking after its complaint.
    is_grave = _ADMITS_FAILURE.search(step.complaint) or (
        FAILURE.among([step.complaint]) and not any(map(_SIGNS_OFF_WELL.search, last_words))
    )
    admitted = is_grave and step.complaint in last_words
    return step.is_action and bool(
        admitted or step.complaint in last_words[-1:] or step.tail.ends_in_an_error()
    )


def _container_failed(step: StepRecord, work_followed: bool) -> bool:
    """Work that follows suggests that it passed, unless that work runs whatever came before."""
    said = list(islice(without_frames(step.tail.backwards()), _FEW_LINES))
    if not said or _SIGNS_OFF_WELL.search(said[0]) or said[0].startswith("##[command]"):
        return False
    ends_badly = _ENDS_BADLY.search(said[0]) or ERROR_LINE.among(said[:1])
    if ends_badly or step.failed_tests or (step.errors and NAMES_A_LINE.search(said[0])):
        return True
    complained = step.errors or step.explanations or ERROR_LINE.among(said) or FAILURE.among(said[:1])
    # One that checks file after file may end on a good one.
    return not work_followed and bool(complained or _COUNTS_FINDINGS.search(step.tail.raw))
