"""A scanned job, boiled down to the little that history keeps of it. Pure."""

from collections.abc import Iterator
from dataclasses import replace

from bot.compare import testnames
from bot.compare.evidence.changed_only import Selection, strongest
from bot.compare.evidence.command import ToolCommand
from bot.compare.failures import OWN_CAUSES, FailedJob, examine, signature
from bot.compare.ids import digest
from bot.compare.job_facts import outcome_of
from bot.compare.message_identity import without_counts, wording
from bot.compare.tools import is_unloaded_file
from bot.diff.path_resolution import basename
from bot.model.history import Error, Execution, JobRecord
from bot.model.jobs import Job
from bot.model.scan import Cause, Diagnostic, Outcome, Step
from bot.parsers.tool_traits import DOES_NOT_COMPILE
from bot.runs.read import ReadJob

MOST_ERRORS = 100
_KEY_LENGTH = 12
_STEP_HASH_LENGTH = 4
_TEST_NAME_LENGTH = 200
_MOST_ATTEMPTS = 10
_AFTER_THE_BUILD = (Cause.TEST, Cause.LINT, Cause.DOWNSTREAM)


def key_of(culprit: Diagnostic) -> str:
    """This test with this error, or this error in this file. Numbers vary, and so are left out."""
    owner = testnames.words(culprit.test) if culprit.test else basename(culprit.path or "")
    package = culprit.package if culprit.test else ""
    return digest(f"{package}{owner} {without_counts(wording(culprit.message))}")[:_KEY_LENGTH]


def first_release_keys(failed: FailedJob) -> dict[str, str]:
    """By each error's key, the one under which the first release stored it as a flake."""
    return {key_of(culprit): signature(culprit) for culprit in failed.culprits[:MOST_ERRORS] if culprit.test}


def errors_of(failed: FailedJob) -> tuple[Error, ...]:
    cause = failed.failure.cause
    if cause not in OWN_CAUSES:
        return ()
    if failed.culprits:
        return tuple({error.key: error for error in map(_error, failed.culprits)}.values())
    can_flake = cause in (Cause.TEST, Cause.OTHER) and not DOES_NOT_COMPILE.search(failed.failure.excerpt)
    return tuple(Error(key=key, can_flake=can_flake) for key in failed.signatures)


def _error(culprit: Diagnostic) -> Error:
    if not culprit.test:
        return Error(key=key_of(culprit))
    is_build = is_unloaded_file(culprit) or DOES_NOT_COMPILE.search(culprit.message)
    return Error(key=key_of(culprit), test=culprit.test[:_TEST_NAME_LENGTH], can_flake=not is_build)


def execution_of(job: Job, failed: FailedJob | None = None) -> Execution:
    """`failed` is the job's failure, where its workflow's other jobs were needed to explain it."""
    steps = job.scan.steps if job.scan else ()
    totals = [total.run for step in steps for total in step.totals]
    selection = strongest(map(_selection, steps))
    execution = Execution(
        outcome=outcome_of(job),
        url=job.url,
        steps=tuple(map(_hash, steps)),
        tests=sum(totals) if totals else None,
        selective=selection > Selection.OTHER_SHARDS,
        sharded=selection is Selection.OTHER_SHARDS,
    )
    if (failed := failed or examine(job)) is None:
        return execution
    errors, cause = errors_of(failed), failed.failure.cause
    step = steps[failed.step] if steps and failed.scan is job.scan else None
    ran_out = step is not None and bool(step.totals or step.finished) and not (step.stopped or step.killed)
    return replace(
        execution,
        cause=cause,
        errors=errors[:MOST_ERRORS],
        complete=ran_out and cause in (Cause.TEST, Cause.LINT) and len(errors) <= MOST_ERRORS,
        failed_step=_hash(step) if step else None,
    )


def executions_of(job: Job, failed: FailedJob | None = None) -> tuple[Execution, ...]:
    """Oldest first."""
    return (*map(execution_of, job.earlier[-_MOST_ATTEMPTS:]), execution_of(job, failed))


def job_record(result: ReadJob, failed: FailedJob | None) -> JobRecord:
    job, scan = result.job, result.job.scan
    executions = executions_of(job, failed)
    got_through = executions[-1].outcome is Outcome.PASSED or executions[-1].cause in _AFTER_THE_BUILD
    return JobRecord(
        name=job.name,
        executions=executions,
        seconds=seconds_of(result),
        tools=frozenset(_tools(job)),
        whole=scan is not None and not scan.incomplete and got_through,
    )


def seconds_of(result: ReadJob) -> float | None:
    listed = result.attempt.job if result.attempt else None
    if listed is None or listed.started_at is None or listed.completed_at is None:
        return None
    return max(listed.completed_at - listed.started_at, 0)


def _tools(job: Job) -> Iterator[str]:
    if job.scan:
        yield from (diagnostic.tool for diagnostic in job.scan.diagnostics)
        yield from (tool for step in job.scan.steps for tool in step.tools)


def _hash(step: Step) -> str:
    return digest(step.script or step.command)[:_STEP_HASH_LENGTH]


def _selection(step: Step) -> Selection:
    tools = {total.tool for total in step.totals}
    return strongest(ToolCommand(step, None, tool, was_seen=True).selection for tool in tools)
