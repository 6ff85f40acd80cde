"""Which commit brought a diagnostic that the record lacks, because only an artifact or annotation has it.

Reading those for every commit would cost a request each, so a few commits' are read when someone asks.
"""

from collections.abc import Sequence
from dataclasses import replace

from bot.history.breakage import landing
from bot.history.commits import WINDOW
from bot.history.introducing_commits import is_same
from bot.history.record import compare_runs
from bot.model.github import Run
from bot.model.jobs import Job
from bot.model.scan import Diagnostic
from bot.model.verdict import Landing
from bot.runs.listing import list_run
from bot.runs.read import read_run
from bot.runs.reader import RunReader

# Five halve the window to one commit, and the rest are for runs that cannot tell.
_MOST_LOOKS = 7


async def bisect(reader: RunReader, run: Run, job: str, diagnostic: Diagnostic) -> Landing | None:
    """`diagnostic` is as this job of the run has it."""
    line = await reader.history.line(run.commit, WINDOW, run.workflow_id)
    if not line:
        return None
    own = await _read(reader, run, job)
    has, lacks, doubtful = line[0].commit, None, [point for point in line[1:] if point.runs]
    for _ in range(_MOST_LOOKS):
        if not doubtful:
            break
        point = doubtful.pop(middle := len(doubtful) // 2)
        older = point.runs[run.workflow_id].run
        verdict = await compare_runs(reader, own, await _read(reader, older, job), older, run)
        if any(is_same(each.diagnostic, diagnostic) for each in verdict.unchanged):
            has, doubtful = point.commit, doubtful[middle:]
        elif any(is_same(each.diagnostic, diagnostic) for each in verdict.new):
            lacks, doubtful = point.commit.sha, doubtful[:middle]
    if lacks is None:
        return landing(has, or_earlier=True)
    return landing(has, after=None if lacks == has.parent else lacks)


async def _read(reader: RunReader, run: Run, name: str) -> Sequence[Job]:
    """One job with its artifacts, or the one artifact that goes by a job's name since no job claims it."""
    listed, _ = await list_run(reader, run)
    if listed is None:
        return ()
    if attempts := [each for each in listed.attempts if each.name == name]:
        results, _ = await read_run(reader, listed, attempts, is_head=False)
    else:
        artifacts = tuple(each for each in listed.artifacts or () if name.endswith(f" {each.name}"))
        results, _ = await read_run(reader, replace(listed, artifacts=artifacts), is_head=False)
    return [result.job for result in results if result.job.name == name]
