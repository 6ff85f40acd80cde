"""Jobs' annotations, which cost a request each and so are read only where the log cannot answer."""

import re
from collections.abc import Mapping, Sequence

from bot.model.jobs import Annotation, Job
from bot.model.scan import Kind, Outcome
from bot.runs.attempts import JobAttempt, cancelled_together, likeliest_timeouts
from bot.runs.concurrency import each
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks, optional
from bot.scan.time_limits import ANYTHING_TIMED_OUT, JOB_TIMED_OUT

Annotations = dict[str, tuple[Annotation, ...]]
# For one run: jobs whose notices lost their place, groups of cancelled jobs, and jobs that timed out.
_MOST_FOR_PLACES = 16
_MOST_GROUPS = 8
_MOST_TIMEOUTS = 64
_FEW = 6
# The runner's and the official actions' own notices, which never had a place.
_PLACELESS = re.compile(
    r"(?i)Node(?:\.js)? ?\d+ .{0,200}deprecated|following actions uses?|command is deprecated|exit code"
    rf"|was cancell?ed|{ANYTHING_TIMED_OUT}|running out of disk space|Unexpected input"
    r"|(?:failed|unable) to (?:save|restore|reserve)|Restore cache failed|has been deprecated with message"
    r"|No files were found with the provided path"
)


def needs_annotations(job: Job) -> bool:
    """Whether a notice in the log lost its place, or the job failed and its log cannot say why."""
    if job.artifact_only:
        return False
    scan = job.scan
    if job.outcome is Outcome.FAILED and (
        scan is None or scan.breakdown is None or scan.outcome is Outcome.CUT
    ):
        return True
    notices = (each for each in (scan.diagnostics if scan else ()) if each.kind is Kind.CI)
    return any(not _PLACELESS.search(notice.message) for notice in notices)


async def fetch_annotations(
    reader: RunReader, attempts: Sequence[JobAttempt], jobs: Mapping[str, Job], *, for_causes: bool
) -> tuple[Annotations, Setbacks]:
    """By attempt key. `for_causes` also asks why jobs were cancelled, which matters only on the head."""
    wanted = [attempt for attempt in attempts if attempt.ran and needs_annotations(jobs[attempt.key])]
    found, setbacks = await _fetch(reader, _most_telling(wanted, jobs))
    # A job that met its time limit is "cancelled" too, and only its annotations tell.
    for group in sorted(cancelled_together(attempts), key=len)[:_MOST_GROUPS] if for_causes else ():
        sample, met = await _fetch(reader, likeliest_timeouts(group, _FEW))
        found, setbacks = found | sample, setbacks | met
        if any(re.search(JOB_TIMED_OUT, each.message) for notes in sample.values() for each in notes):
            rest, met = await _fetch(reader, group[:_MOST_TIMEOUTS])
            found, setbacks = found | rest, setbacks | met
    return found, setbacks


def _most_telling(attempts: Sequence[JobAttempt], jobs: Mapping[str, Job]) -> list[JobAttempt]:
    """Failed jobs first, then jobs whose notices no other has: a matrix repeats one notice in every leg."""
    seen: set[frozenset[str]] = set()
    ranked = []
    for attempt in sorted(attempts, key=lambda attempt: attempt.name):
        scan = jobs[attempt.key].scan
        notices = frozenset(d.message for d in scan.diagnostics if d.path is None) if scan else frozenset()
        ranked.append((attempt.outcome is not Outcome.FAILED, notices in seen, attempt))
        seen.add(notices)
    return [attempt for *_, attempt in sorted(ranked, key=lambda rank: rank[:2])[:_MOST_FOR_PLACES]]


async def _fetch(reader: RunReader, attempts: Sequence[JobAttempt]) -> tuple[Annotations, Setbacks]:
    prefix = "annotations/"
    known = await reader.cache.recall([prefix + attempt.key for attempt in attempts], tuple[Annotation, ...])
    read: Annotations = {}
    setbacks = NO_SETBACKS

    async def fetch(attempt: JobAttempt) -> None:
        nonlocal setbacks
        annotations, met = await optional(reader.github.annotations(attempt.job.id))
        setbacks |= met
        if annotations is not None:
            read[prefix + attempt.key] = annotations

    await each(fetch, [attempt for attempt in attempts if prefix + attempt.key not in known.fresh])
    await reader.cache.keep(read)
    return {key.removeprefix(prefix): value for key, value in (known.all | read).items()}, setbacks
