"""Each job that did not pass, with its cause and the lines that explain it.

GitHub's word on a job outranks its log. The cause is the first of these that applies: a cancellation or time
limit, a lost runner, what the failed step printed, a failure in the job's artifacts, the step's last lines.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.compare import testnames
from bot.compare.failures.steps import STOPPED, blamed, with_step
from bot.compare.failures.tails import clip, specific_lines
from bot.compare.ids import digest
from bot.compare.job_facts import artifact_scans, outcome_of, reference
from bot.compare.message_identity import template, without_counts, wording
from bot.compare.tools import declared
from bot.diff.path_resolution import basename
from bot.model.jobs import Job
from bot.model.scan import (
    EXCERPT_LINES,
    INTERRUPTED,
    Breakdown,
    Cause,
    Diagnostic,
    Kind,
    Outcome,
    Scan,
    Severity,
)
from bot.model.verdict import Failure
from bot.scan.boilerplate import is_boilerplate
from bot.scan.gates import has_gate_name
from bot.scan.symptoms import machine_trouble
from bot.scan.telling_lines import telling_lines
from bot.scan.time_limits import ANYTHING_TIMED_OUT

_TIME_LIMIT = re.compile(ANYTHING_TIMED_OUT)
_CANCELLATION = re.compile(r"(?i)cancel")
# The causes that a pull request's code can bring about, and that a base can share.
OWN_CAUSES = (Cause.BUILD, Cause.TEST, Cause.LINT, Cause.OTHER)
_SIGNATURE_LENGTH = 12
# No diagnostic's id has this length, so the two cannot be mistaken for each other.
_ID_LENGTH = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class FailedJob:
    job: Job
    failure: Failure
    # The scan and step that explain it, and the diagnostics there that failed it.
    scan: Scan | None = None
    step: int = 0
    culprits: tuple[Diagnostic, ...] = ()
    recognised: bool = True

    @property
    def signatures(self) -> frozenset[str]:
        if self.failure.cause not in OWN_CAUSES:
            return frozenset()
        if self.culprits:
            return frozenset(map(signature, self.culprits))
        lines = "\n".join(specific_lines(self.failure.excerpt))
        return frozenset([digest(lines)[:_SIGNATURE_LENGTH]] if lines else ())


def signatures(job: Job) -> frozenset[str]:
    """Short stable hashes of the specific errors that failed a job. Empty when none is known."""
    failed = examine(job)
    return failed.signatures if failed else frozenset()


def signature(culprit: Diagnostic) -> str:
    return digest(_essence(culprit))[:_SIGNATURE_LENGTH]


def _essence(culprit: Diagnostic) -> str:
    words = wording(culprit.message)
    if culprit.test:
        # The values in an assertion vary between runs of one failure. Its kind does not.
        return f"{testnames.words(culprit.test)} {template(words)}"
    # A formatter says the same of every file.
    is_about_a_file = culprit.path and not culprit.line and declared(culprit.tool).judges_files
    return f"{basename(culprit.path or '')} {words}" if is_about_a_file else without_counts(words)


def find_failures(jobs: Sequence[Job]) -> list[FailedJob]:
    found = [failed for job in jobs if (failed := examine(job))]
    by_workflow: dict[str, list[FailedJob]] = {}
    for failed in found:
        by_workflow.setdefault(failed.job.workflow, []).append(failed)
    settled = {}
    for workflow, failures in by_workflow.items():
        holders = [job for job in jobs if job.artifact_only and job.workflow == workflow]
        for failed in _with_unclaimed_reports(_with_gates(failures, is_whole=bool(workflow)), holders):
            settled[id(failed.job)] = failed
    return [_located(settled[id(failed.job)]) for failed in found]


def _located(failed: FailedJob) -> FailedJob:
    job, log = failed.job, failed.job.scan
    logged = breakdown.step if (breakdown := blamed(job)) else None
    failure = replace(failed.failure, id=digest(f"{job.workflow}\n{job.name}")[:_ID_LENGTH])
    return replace(
        failed, failure=with_step(failure, job, failed.step if log and failed.scan is log else logged)
    )


def examine(job: Job) -> FailedJob | None:
    """What a job's own log, reports and annotations say of its end. None if it did not fail."""
    outcome, breakdown = outcome_of(job), blamed(job)
    if job.artifact_only or outcome in (Outcome.PASSED, Outcome.SKIPPED):
        return None
    if outcome not in STOPPED and breakdown is None:
        return None
    if outcome in INTERRUPTED:
        return _interrupted(job, outcome, breakdown)
    if lost := machine_trouble(each.message for each in job.annotations if each.level == "failure"):
        return _failed(job, Cause.INFRASTRUCTURE, lost[0])
    # GitHub says that the job failed, so a cancellation in its log is not the reason.
    usable = breakdown and (breakdown.cause is not Cause.CANCELLED or outcome is not Outcome.FAILED)
    if job.scan and breakdown and usable and breakdown.recognised and breakdown.cause is not Cause.OTHER:
        return _from_log(job, job.scan, breakdown)
    if reported := _from_artifacts(job, [job]):
        return reported
    if job.scan and breakdown and usable:
        return _from_log(job, job.scan, breakdown)
    return _without_explanation(job)


def _failed(job: Job, cause: Cause, excerpt: str) -> FailedJob:
    return FailedJob(job=job, failure=Failure(job=reference(job), cause=cause, excerpt=clip(excerpt)))


def _annotation(job: Job, pattern: re.Pattern[str]) -> str | None:
    return next((each.message for each in job.annotations if pattern.search(each.message)), None)


def _interrupted(job: Job, outcome: Outcome, breakdown: Breakdown | None) -> FailedJob:
    """GitHub calls a job cancelled at its time limit too."""
    limit = _annotation(job, _TIME_LIMIT)
    ending = breakdown if breakdown and breakdown.cause in (Cause.TIMEOUT, Cause.CANCELLED) else None
    logged = ending.excerpt if ending else ""
    if limit or outcome is Outcome.TIMED_OUT or (ending and ending.cause is Cause.TIMEOUT):
        return _failed(job, Cause.TIMEOUT, logged if not limit or limit in logged else f"{limit}\n{logged}")
    if job.scan and breakdown and breakdown.cause is Cause.INFRASTRUCTURE and job.scan.outcome is outcome:
        return _failed(job, Cause.INFRASTRUCTURE, breakdown.excerpt)
    return _failed(job, Cause.CANCELLED, _annotation(job, _CANCELLATION) or logged)


def _from_log(job: Job, scan: Scan, breakdown: Breakdown) -> FailedJob:
    printed = [each for each in scan.diagnostics if each.step == breakdown.step and each.kind is not Kind.CI]
    culprits = [each for each in printed if each.severity is Severity.ERROR]
    if breakdown.cause is Cause.LINT:
        culprits = culprits or printed
    failed = _failed(job, breakdown.cause, breakdown.excerpt)
    return replace(
        failed, scan=scan, step=breakdown.step, culprits=tuple(culprits), recognised=breakdown.recognised
    )


def _from_artifacts(job: Job, holders: Iterable[Job]) -> FailedJob | None:
    scans = [scan for holder in holders for scan in artifact_scans(holder)]
    for scan in scans:
        if tests := [each for each in scan.diagnostics if each.kind is Kind.TEST]:
            excerpt = "\n".join(describe(test) for test in tests[:EXCERPT_LINES])
            return replace(
                _failed(job, Cause.TEST, excerpt), scan=scan, step=tests[0].step, culprits=tuple(tests)
            )
    for scan in scans:
        if scan.breakdown and scan.breakdown.recognised and not scan.is_report:
            return _from_log(job, scan, scan.breakdown)
    return None


def describe(diagnostic: Diagnostic) -> str:
    """What its tool printed, under the name of its test or file where that was printed apart."""
    text, name = diagnostic.text or diagnostic.message, diagnostic.test or diagnostic.path or ""
    return text if (diagnostic.test or basename(name)) in text else f"{name}\n{text}"


def _without_explanation(job: Job) -> FailedJob:
    if job.scan is None and not job.had_runner:
        return _failed(job, Cause.INFRASTRUCTURE, "No runner took the job, and it has no log.")
    said = [
        each.message
        for each in job.annotations
        if each.level == "failure" and not is_boilerplate(each.message)
    ]
    if said:
        return _failed(job, Cause.OTHER, "\n".join(said))
    if job.scan and (errors := [each for each in job.scan.diagnostics if each.severity is Severity.ERROR]):
        first = errors[0]
        cause = Cause.TEST if first.test else Cause.OTHER
        return _from_log(
            job, job.scan, Breakdown(cause=cause, excerpt=first.text or first.message, step=first.step)
        )
    last_lines = job.scan.steps[-1].tail if job.scan and job.scan.steps else ()
    return replace(_failed(job, Cause.OTHER, "\n".join(telling_lines(last_lines))), recognised=False)


def _recast(failed: FailedJob, cause: Cause) -> FailedJob:
    return replace(failed, failure=replace(failed.failure, cause=cause))


def _only_gives_up(failed: FailedJob) -> bool:
    """Whether a job with a gate's name, which its log may not repeat, did nothing but exit."""
    scan = failed.scan
    if scan is None or not has_gate_name(failed.job.name) or any(step.tools for step in scan.steps):
        return False
    return "exit 1" in scan.steps[failed.step].script


def _with_gates(failures: list[FailedJob], *, is_whole: bool) -> list[FailedJob]:
    """A gate counts as downstream only if another job failed, or may have where jobs are missing."""

    def is_gate(failed: FailedJob) -> bool:
        guessed = not failed.recognised and _only_gives_up(failed)
        return guessed or failed.failure.cause is Cause.DOWNSTREAM

    if not all(map(is_gate, failures)):
        return [_recast(failed, Cause.DOWNSTREAM) if is_gate(failed) else failed for failed in failures]
    return [_recast(failed, Cause.OTHER) for failed in failures] if is_whole else failures


def _with_unclaimed_reports(failures: list[FailedJob], holders: list[Job]) -> list[FailedJob]:
    """A report that no job claims explains a failure only if no other job can have written it."""
    suspects = [failed for failed in failures if failed.failure.cause in (Cause.TEST, Cause.OTHER)]
    if len(suspects) != 1 or suspects[0].recognised:
        return failures
    reported = _from_artifacts(suspects[0].job, holders)
    return [reported if reported and failed is suspects[0] else failed for failed in failures]
