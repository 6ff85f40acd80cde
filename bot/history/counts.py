"""Each commit's warnings, errors and failures. A commit that was not checked has no count. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from bot.model.history import CommitCounts, Marks, Point, RunRecord
from bot.model.scan import Cause, Outcome

_NOT_OWN = (None, Cause.CANCELLED, Cause.DOWNSTREAM)


def count_commits(line: Sequence[Point], stored: Mapping[str, Marks]) -> tuple[CommitCounts, ...]:
    """Oldest first."""
    records = [record for point in line for record in point.runs.values()]
    # A nightly workflow would make a gap of every other commit.
    workflows = {record.run.workflow_id for record in records if record.run.event == "push"}
    workflows = workflows or {record.run.workflow_id for record in records}
    # For each tool, the jobs that have reported something with it so far, by workflow.
    reporters: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    marks = [
        stored.get(record.marks or "", Marks()) for record in records if record.run.workflow_id in workflows
    ]
    tools = sorted({tool for each in marks for tool in (*each.warnings, *each.errors)})
    warners = {tool for each in marks for tool in each.warnings}
    counts = []
    for point in reversed(line):
        runs = {key: record for key, record in point.runs.items() if key in workflows}
        found = {key: stored[one.marks] for key, one in runs.items() if one.marks and one.marks in stored}
        for key, each in found.items():
            for tool in (*each.warnings, *each.errors):
                reporters[tool][key] |= {job.name for job in runs[key].jobs if tool in job.tools}
        read = {key: runs[key] for key in found}
        checked = [tool for tool in tools if read and _has_checked(read, tool, reporters[tool])]
        is_whole = any(record.whole for record in read.values()) and warners <= set(checked)
        counts.append(_counts(point, found.values(), tools, checked, is_whole=is_whole))
    return tuple(counts)


def _has_checked(runs: Mapping[int, RunRecord], tool: str, reporters: Mapping[int, Collection[str]]) -> bool:
    if not reporters:
        return all(record.whole for record in runs.values())
    for workflow_id, names in reporters.items():
        if (record := runs.get(workflow_id)) is None or tool in record.unchecked:
            return False
        for job in (job for job in record.jobs if job.name in names):
            if not (job.whole and (job.last.outcome is Outcome.PASSED or tool in job.tools)):
                return False
    return True


def _counts(
    point: Point, found: Collection[Marks], tools: Sequence[str], checked: Collection[str], *, is_whole: bool
) -> CommitCounts:
    def distinct(groups: Iterable[Iterable[str]]) -> int:
        return len({mark for group in groups for mark in group})

    def of_tool(tool: str) -> int:
        return distinct(kind.get(tool, ()) for each in found for kind in (each.warnings, each.errors))

    def unless_unchecked(count: int) -> int | None:
        """What was found is there, and only finding nothing needs a whole check."""
        return count if count or is_whole else None

    lasts = [job.last for record in point.runs.values() for job in record.jobs]
    explained = {error.test for last in lasts for error in last.errors if error.test}
    failed_jobs = sum(last.cause not in _NOT_OWN for last in lasts)
    has_ended = bool(lasts) and not any(last.outcome is Outcome.CANCELLED for last in lasts)
    return CommitCounts(
        commit=point.commit,
        warnings=distinct(group for each in found for group in each.warnings.values()) if is_whole else None,
        errors=unless_unchecked(distinct(group for each in found for group in each.errors.values())),
        failed_tests=unless_unchecked(max(distinct(each.tests for each in found), len(explained))),
        failed_jobs=failed_jobs if failed_jobs or has_ended else None,
        by_tool={tool: of_tool(tool) if tool in checked else None for tool in tools},
        changes=tuple(record.changes[0] for record in point.runs.values() if record.changes),
    )
