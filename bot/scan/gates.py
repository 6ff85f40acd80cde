"""Tells a gate job, which only passes on the results of other jobs, from one that failed by itself."""

from collections.abc import Sequence

from bot.parsers.base import regex
from bot.scan.failure_kinds import kind_of_work
from bot.scan.outcome import is_work
from bot.scan.step_record import StepRecord

_GATE_NAME = regex(
    r"(?i)ci|gate|conclusion|done|results?|status|summary|required|success|finish|pass|alls?[-_ ]green"
    r"|(?>(?:.*?[-_ /])??(?:ci|all|required|final|tests?|jobs?|checks?|builds?|merge)[-_ ])"
    r"(?:.*[-_ ])?(?:pass(?:ed)?|ok|green|success(?:ful)?|status|done|results?|complete|summary)"
    r"|.*[-_ ]gate"
)
_GATE_ACTION = regex(r"(?i)alls-green|wait-for-(?:status|jobs)|merge-gatekeeper|workflow-conclusion")
# The runner fills in `needs.*.result` before it echoes the script.
_RESULT = r"(?:success|failure|cancelled|skipped)"
_TESTS_A_RESULT = regex(
    rf"""(?:[=!]=?|-eq|-ne|=~) ?\*?\\?["']?{_RESULT}\b|\b{_RESULT}["']? (?:[=!]=?|-eq|-ne) """
    rf"""|"result": ?"{_RESULT}"|\bgrep\b.{{0,20}}\b(?:failure|cancelled)\b|\bcase "?{_RESULT}\b"""
)
_BLAMES_OTHERS = regex(
    r"(?i)\b(?:jobs?|needs|dependenc(?:y|ies)|upstream|(?:required|previous|prior) \w+|matrix|workflows?"
    r"|(?:one or more|some) checks)\b"
    r".{0,60}\b(?:fail\w*+(?! to (?!succe|pass|complete))|cancell?ed|not (?:succe|pass)\w*|unsuccessful)"
    r"|\"result\": ?\"(?:failure|cancelled)"
)
_ONLY_EXITS = regex(r"(?:\s*+(?:exit 1|false|(?:echo|printf) [^\n;&|]*+|#.*+)\s*+(?:;|&&)?)++")
_SAYS_SOMETHING = regex(r"echo|printf")
# A job that is named for something about the pull request exits because of that.
_POLICY = regex(
    r"(?i)label|draft|wip|title|branch|fork|block|changelog|approv|milestone|assignee|review|description"
    r"|commit|sign-?off|freeze|hold|do.not.merge|\b(?:cla|dco|issue|ticket)\b"
)
_PREPARES = regex(r"actions/(?:checkout|download-artifact|setup-)|harden-runner|\Aecho ")
_MOST_OTHER_STEPS = 1


def has_gate_name(name: str) -> bool:
    return _GATE_NAME.fullmatch(name[:200]) is not None


def is_gate(steps: Sequence[StepRecord], index: int, job_name: str | None) -> bool:
    step = steps[index]
    # Such an action may be a composite one, whose inner script is the step that failed.
    latest_action = next((each for each in reversed(steps[: index + 1]) if each.is_action), None)
    if latest_action and _GATE_ACTION.search(latest_action.command):
        return True
    # A job that did work of its own may be testing the outcome of that.
    if (
        sum(is_work(each) and not _PREPARES.search(each.command) for each in steps[:index])
        > _MOST_OTHER_STEPS
    ):
        return False
    named = has_gate_name(job_name or "")
    if _TESTS_A_RESULT.search(step.script):
        return named or _blames_others(step) or not step.commanded_tools()
    if _ONLY_EXITS.fullmatch(step.script):
        alone = not any(map(is_work, steps[:index])) and not _POLICY.search(job_name or "")
        return named or _blames_others(step) or (alone and not _SAYS_SOMETHING.search(step.script))
    # Many jobs that do real work are called `ci`, and their tools speak of jobs and dependencies too.
    return named and _blames_others(step) and kind_of_work(step) is None


def _blames_others(step: StepRecord) -> bool:
    return any(map(_BLAMES_OTHERS.search, step.tail.backwards()))
