"""Whether a failure is new, or fails on the base too. In doubt, nothing is said."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.compare.evidence.changed_only import Selection
from bot.compare.evidence.command import ToolCommand
from bot.compare.failures import OWN_CAUSES, FailedJob, describe, examine, signatures
from bot.compare.failures.tails import clip, sharpened
from bot.compare.job_facts import outcome_of
from bot.compare.steps import counterpart
from bot.model.jobs import Job, Pair
from bot.model.scan import EXCERPT_LINES, Diagnostic, Outcome, Severity, Step
from bot.model.verdict import JobRef, Origin


class JudgedDiagnostic(NamedTuple):
    """What the comparison made of a diagnostic. It may be neither new nor old."""

    diagnostic: Diagnostic
    is_new: bool
    old_in: JobRef | None  # A job of the base that has it too.
    left_out: bool  # The base chose not to run what would have found it.

    @property
    def is_old(self) -> bool:
        return self.old_in is not None


# By the `id` of a scan, and the index of a step.
JudgedByStep = Mapping[tuple[int, int], Sequence[JudgedDiagnostic]]


def with_origin(failed: FailedJob, pair: Pair, exact_baseline: bool, judged: JudgedByStep) -> FailedJob:
    if failed.failure.cause not in OWN_CAUSES:
        return failed
    blamed = {(culprit.kind, culprit.severity) for culprit in failed.culprits}
    printed = judged.get((id(failed.scan), failed.step), ())
    culprits = [each for each in printed if (each.diagnostic.kind, each.diagnostic.severity) in blamed]
    origin, url = _against_base(failed, pair.base, culprits, exact_baseline)
    excerpt = _new_errors(culprits) or _sharper_excerpt(failed, pair) or failed.failure.excerpt
    return replace(failed, failure=replace(failed.failure, origin=origin, evidence_url=url, excerpt=excerpt))


def _new_errors(culprits: Sequence[JudgedDiagnostic]) -> str:
    """Under the words "this is new", the errors that the base has too would mislead."""
    if not any(culprit.is_old for culprit in culprits):
        return ""
    new = [culprit.diagnostic for culprit in culprits if culprit.is_new]
    return clip("\n".join(map(describe, new[:EXCERPT_LINES])))


def _against_base(
    failed: FailedJob, base: Job | None, culprits: list[JudgedDiagnostic], exact_baseline: bool
) -> tuple[Origin | None, str | None]:
    if base is None:
        return None, None
    if any(culprit.is_new for culprit in culprits):
        return Origin.NEW, base.url
    # Tests move between shards, so this job's passing on the base says nothing of one that failed in another.
    old_tests = [each.old_in for each in culprits if each.old_in and each.diagnostic.test]
    if exact_baseline and _passed(base):
        if old_tests and len(old_tests) == len(culprits) and _is_shard(failed, culprits[0].diagnostic.tool):
            return Origin.BASE, old_tests[0].url
        is_unproven = old_tests or any(each.left_out for each in culprits)
        return (None, None) if is_unproven else (Origin.NEW, base.url)
    errors = failed.signatures
    if errors and errors <= signatures(base) and all(culprit.is_old for culprit in culprits):
        return Origin.BASE, base.url
    return None, None


def _is_shard(failed: FailedJob, tool: str) -> bool:
    steps = failed.scan.steps[failed.step : failed.step + 1] if failed.scan else ()
    return any(
        ToolCommand(step, None, tool, was_seen=True).selection is Selection.OTHER_SHARDS for step in steps
    )


def _passed(job: Job) -> bool:
    """Bare output does not say how it ended, and passed if nothing in it failed."""
    if outcome_of(job) is not Outcome.UNKNOWN or job.scan is None:
        return outcome_of(job) is Outcome.PASSED
    has_errors = any(diagnostic.severity is Severity.ERROR for diagnostic in job.scan.diagnostics)
    return not has_errors and not job.scan.incomplete and examine(job) is None


def passing_step(failed: FailedJob, pair: Pair) -> Step | None:
    """The base's run of the step that failed for no known reason, if it passed there."""
    base = pair.base.scan if pair.base else None
    if failed.recognised or failed.scan is None or base is None:
        return None
    at = counterpart(failed.scan, failed.step, "", base)
    return base.steps[at] if at is not None and base.steps[at].outcome is Outcome.PASSED else None


def _sharper_excerpt(failed: FailedJob, pair: Pair) -> str | None:
    passing = passing_step(failed, pair)
    if failed.scan is None or passing is None or not passing.tail:
        return None
    return sharpened(failed.failure.excerpt, failed.scan.steps[failed.step].tail, passing.tail)
