"""Jobs' annotations, which cost a request each and so are read only where the log cannot answer."""

import re
from collections.abc import Mapping, Sequence

from bot.model.jobs import Annotation, Job
from bot.model.scan import Kind, Outcome
from bot.runs.attempts import JobAttempt, cancelled_together, likeliest_timeouts
from bot.runs.reader import Inquiry, each

Annotations = dict[str, tuple[Annotation, ...]]
# For one run: jobs whose notices lost their place, groups of cancelled jobs, and jobs that timed out.
_MOST_FOR_PLACES = 16
_MOST_GROUPS = 8
_MOST_TIMEOUTS = 64
_FEW = 6
# The runner's and the official actions' own notices, which never had a place.
_PLACELESS = re.compile(
    r"(?i)Node(?:\.js)? ?\d+ .*deprecated|following actions uses?|command is deprecated|exit code"
    r"|was cancell?ed|has timed out|maximum execution time|running out of disk space|Unexpected input"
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
    inquiry: Inquiry, seats: Sequence[JobAttempt], jobs: Mapping[str, Job], *, for_causes: bool
) -> Annotations:
    """By seat key. `for_causes` also asks why jobs were cancelled, which matters only on the head."""
    wanted = [seat for seat in seats if seat.ran and needs_annotations(jobs[seat.key])]
    found = await _fetch(inquiry, _most_telling(wanted, jobs))
    if not for_causes:
        return found
    # A job that met its time limit is "cancelled" too, and only its annotations tell.
    for group in sorted(cancelled_together(seats), key=len)[:_MOST_GROUPS]:
        sample = await _fetch(inquiry, likeliest_timeouts(group, _FEW))
        found |= sample
        if any("maximum execution time" in each.message for notes in sample.values() for each in notes):
            found |= await _fetch(inquiry, group[:_MOST_TIMEOUTS])
    return found


def _most_telling(seats: Sequence[JobAttempt], jobs: Mapping[str, Job]) -> list[JobAttempt]:
    """Failed jobs first, then jobs whose notices no other has: a matrix repeats one notice in every leg."""
    seen: set[frozenset[str]] = set()
    ranked = []
    for seat in sorted(seats, key=lambda seat: seat.name):
        scan = jobs[seat.key].scan
        notices = frozenset(d.message for d in scan.diagnostics if d.path is None) if scan else frozenset()
        ranked.append((seat.outcome is not Outcome.FAILED, notices in seen, seat))
        seen.add(notices)
    return [seat for *_, seat in sorted(ranked, key=lambda rank: rank[:2])[:_MOST_FOR_PLACES]]


async def _fetch(inquiry: Inquiry, seats: Sequence[JobAttempt]) -> Annotations:
    prefix = "annotations/"
    known = await inquiry.cache.recall([prefix + seat.key for seat in seats], tuple[Annotation, ...])
    read: Annotations = {}

    async def fetch(seat: JobAttempt) -> None:
        if (annotations := await inquiry.optional(inquiry.github.annotations(seat.job.id))) is not None:
            read[prefix + seat.key] = annotations

    await each(fetch, [seat for seat in seats if prefix + seat.key not in known.fresh])
    await inquiry.cache.keep(read)
    return {key.removeprefix(prefix): value for key, value in (known.all | read).items()}
