"""What else is worth a request to GitHub, given what the logs say."""

import re
from collections.abc import Sequence

from bot.compare.failures import examine
from bot.compare.failures.origins import passing_step
from bot.compare.paths import is_installed
from bot.model.jobs import Comparison, Job, Pair
from bot.model.scan import Kind, Outcome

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


def needs_base_tail(pair: Pair) -> bool:
    """Whether the head failed for no known reason, in a step whose passing output was not kept."""
    failed = examine(pair.head) if pair.head else None
    passing = passing_step(failed, pair) if failed else None
    return passing is not None and not passing.tail


def needs_tree(comparisons: Sequence[Comparison]) -> bool:
    """Whether some printed path is not known to be a file of the repository."""
    for comparison in comparisons:
        known = {path for file in comparison.patch.files for path in (file.old_path, file.new_path)}
        jobs = (job for pair in comparison.pairs for job in (pair.head, pair.base) if job)
        printed = {each.path for job in jobs for scan in job.scans for each in scan.diagnostics}
        if any(path and not is_installed(path) for path in printed - known):
            return True
    return False
