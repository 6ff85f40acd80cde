"""Recording one run of the branch, and comparing it with its nearest checked ancestor."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import msgspec

from bot.compare.failures import find_failures
from bot.compare.ids import digest
from bot.compare.pairing import pair_names
from bot.compare.policy import without_ignored
from bot.compare.verdict import compare
from bot.history import flake_memory
from bot.history.commits import WINDOW, stored_tip
from bot.history.executions import executions_of, job_record
from bot.history.explanations import with_earlier_reports, with_explanations
from bot.history.flakes import across_push, in_reruns, may_have_flaked, sightings
from bot.history.introducing_commits import change_of, marks_of
from bot.model.github import Run
from bot.model.history import Marks, Point, RunRecord
from bot.model.jobs import Comparison, Job, Pair
from bot.model.patch import UNKNOWN_PATCH, Patch
from bot.model.scan import Cause, Diagnostic, Outcome
from bot.model.verdict import Verdict
from bot.runs.listing import list_run
from bot.runs.log_ends import with_endings
from bot.runs.read import ReadJob, read_logs
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks, optional
from bot.scan.version import scanner_version

_MARKS = "history/marks/"


@dataclass(frozen=True, slots=True, kw_only=True)
class Recorded:
    commits: tuple[str, ...] = ()  # Those whose records changed: the run's own, then descendants.
    expired: bool = False  # GitHub no longer has any of its logs.
    setbacks: Setbacks = NO_SETBACKS


async def record_run(reader: RunReader, run: Run) -> Recorded:
    """Its commit's line must be stored. Runs may come in any order: later commits are compared again."""
    line = await reader.history.line(run.commit, WINDOW + 1, run.workflow_id)
    results, setbacks = await _read(reader, run)
    record = await asyncio.to_thread(_record, run, results)
    await flake_memory.learn(
        reader.history,
        (seen for job in record.jobs for seen in in_reruns(job.name, job.executions, run.commit)),
    )
    logged = [result.job for result in results if result.job.scan or result.job.problem]
    expired = bool(logged) and all("expired" in (job.problem or "") for job in logged)
    stored = line[0].runs.get(run.workflow_id) if line else None
    has_ended_job = any(result.attempt and result.attempt.finished for result in results) or any(
        job.last.cause is Cause.TIMEOUT for job in record.jobs
    )
    if not (line and has_ended_job) or (stored and _rank(stored) > _rank(record)):
        return Recorded(expired=expired, setbacks=setbacks)
    await _compare_and_keep(reader, record, [result.job for result in results], line)
    later = await _compare_descendants(reader, run)
    return Recorded(commits=(run.commit, *later), expired=expired, setbacks=setbacks)


async def record_job(reader: RunReader, run: Run, name: str) -> None:
    """Only how one job ended, which is all that it takes to say when it broke."""
    results, _ = await _read(reader, run, {name})
    line = await reader.history.line(run.commit, 1, run.workflow_id)
    known = line[0].runs.get(run.workflow_id) if line else None
    record = _record(run, results)
    others = tuple(job for job in known.jobs if not record.job(job.name)) if known else ()
    await reader.history.note_record(replace(record, jobs=(*others, *record.jobs)))


async def learn_from_rerun(reader: RunReader, run: Run, name: str | None = None) -> Setbacks:
    """For a run of which only the flakes are kept: those of all its jobs, or of the one named."""
    listed, setbacks = await list_run(reader, run, with_artifacts=False)
    again = [each for each in listed.attempts if each.earlier and name in (None, each.name)] if listed else []
    if not (listed and again):
        return setbacks
    results, met = await read_logs(reader, listed, again)
    results, of_reports = await with_earlier_reports(reader, results)
    seen = (each for r in results for each in in_reruns(r.job.name, executions_of(r.job), run.commit))
    await flake_memory.learn(reader.history, seen)
    return setbacks | met | of_reports


async def stored_marks(reader: RunReader, line: Sequence[Point]) -> dict[str, Marks]:
    return (await reader.cache.recall(_marks_on(line), Marks)).all


async def present_marks(reader: RunReader, line: Sequence[Point], wanted: set[str]) -> dict[str, set[str]]:
    """Of each stored set, only the marks that are wanted. A long line's may not fit in memory together."""
    present: dict[str, set[str]] = {}

    def note(name: str, marks: Marks, _is_fresh: bool) -> None:
        present[name] = {mark for mark in wanted if mark in marks}

    await reader.cache.visit(_marks_on(line), Marks, note)
    return present


def _marks_on(line: Sequence[Point]) -> set[str]:
    return {record.marks for point in line for record in point.runs.values() if record.marks}


def _rank(record: RunRecord) -> tuple[bool, int, int]:
    """A push's run speaks for its commit, and of several, the latest."""
    return record.run.event == "push", record.run.id, record.run.attempt


def _record(run: Run, results: Sequence[ReadJob]) -> RunRecord:
    failed = {id(each.job): each for each in find_failures([result.job for result in results])}
    jobs = tuple(job_record(result, failed.get(id(result.job))) for result in results)
    return RunRecord(run=run, scanner=scanner_version(), jobs=jobs)


async def _read(
    reader: RunReader, run: Run, names: Collection[str] | None = None
) -> tuple[list[ReadJob], Setbacks]:
    """Artifacts and annotations cost a request each, so only those of jobs that did not pass are read."""
    if reader.config.ignore.hides_workflow(run.workflow, run.path):
        return [], NO_SETBACKS
    listed, setbacks = await list_run(reader, run, with_artifacts=names is None)
    if listed is None:
        return [], setbacks
    wanted = [each for each in listed.attempts if names is None or each.name in names]
    if any(each.outcome is Outcome.CANCELLED for each in wanted):
        # The failure of another leg may have cancelled it, and then speaks for it.
        failed = (each for each in listed.attempts if each.outcome is Outcome.FAILED and each not in wanted)
        wanted += list(failed)[:1]
    results, of_logs = await read_logs(reader, listed, wanted)
    results, of_failures = await with_explanations(reader, listed, _of_own_commit(results))
    results, of_earlier = await with_earlier_reports(reader, results)
    return results, setbacks | of_logs | of_failures | of_earlier


def _of_own_commit(results: Sequence[ReadJob]) -> list[ReadJob]:
    """A scheduled or dispatched run is filed under the branch's tip, and can check out anything."""

    def is_stray(result: ReadJob) -> bool:
        checkout = result.job.scan.checkout if result.job.scan else None
        return checkout is not None and checkout.commit is not None and not checkout.names(result.run.commit)

    return [result for result in results if result.run.event == "push" or not is_stray(result)]


def _baselines(line: Sequence[Point], workflow_id: int) -> list[RunRecord]:
    """The nearest ancestor's record, and if that is not whole, also the nearest that is."""
    records = [point.runs[workflow_id] for point in line[1:] if workflow_id in point.runs]
    read = [record for record in records if record.marks]
    whole = next((record for record in read if record.whole), None)
    return [*read[:1], *([whole] if whole and whole is not read[0] else [])]


async def _compare_descendants(reader: RunReader, run: Run) -> list[str]:
    """Those that were compared with an older commit, for want of this run."""
    workflow_id, changed = run.workflow_id, []
    line = await reader.history.line(await stored_tip(reader) or run.commit, WINDOW + 1, workflow_id)
    shas = [point.commit.sha for point in line]
    for at in reversed(range(shas.index(run.commit) if run.commit in shas else 0)):
        if (record := line[at].runs.get(workflow_id)) is None:
            continue
        own = await reader.history.line(shas[at], WINDOW + 1, workflow_id)
        wanted = [(each.run.id, each.run.attempt) for each in _baselines(own, workflow_id)]
        if wanted != [change.attempt for change in record.changes]:
            await _compare_and_keep(reader, record, await _jobs_of(reader, record.run), own)
            changed.append(shas[at])
        if record.whole:
            break
    return changed


async def _jobs_of(reader: RunReader, run: Run) -> list[Job]:
    """As today's scanner reads them, so that a change of scanner never looks like a change of code."""
    listed, _ = await list_run(reader, run, with_artifacts=False)
    results, setbacks = await read_logs(reader, listed, listed.attempts) if listed else ([], NO_SETBACKS)
    outdated = setbacks.not_renewed
    return [result.job for result in _of_own_commit(results) if result.job.name not in outdated]


async def _compare_and_keep(
    reader: RunReader, record: RunRecord, jobs: Sequence[Job], line: Sequence[Point]
) -> None:
    # Both sides are judged by their logs alone.
    jobs = [replace(job, artifacts=(), annotations=(), artifacts_unlisted=False) for job in jobs]
    baselines, changes, unchecked = _baselines(line, record.run.workflow_id), [], set[str]()
    verdict = None
    for base in baselines if any(job.scan for job in jobs) else ():
        verdict = await compare_runs(reader, jobs, await _jobs_of(reader, base.run), base.run, record.run)
        changes.append(change_of(verdict, base.run))
        unchecked |= _unchecked_tools(verdict, jobs, base)
    if any(job.scan for job in jobs):
        marks = marks_of(verdict or await compare_runs(reader, jobs, [], record.run, record.run))
        name = _MARKS + digest(msgspec.json.encode(marks).decode())
        await reader.cache.keep({name: marks})
        record = replace(record, marks=name, changes=tuple(changes), unchecked=frozenset(unchecked))
    await reader.history.note_record(record)
    await _learn_from_push(reader, record, line)


def _unchecked_tools(verdict: Verdict, jobs: Sequence[Job], base: RunRecord) -> set[str]:
    names = {job.name for job in jobs}
    lacking = (each for each in verdict.unverified if any(job.name in names for job in each.jobs))
    # What the base did not check, it cannot show to be unchecked still.
    is_cached = any(step.reused for job in jobs if job.scan for step in job.scan.steps)
    tools = {each.diagnostic.tool for each in lacking if not (each.ambient or each.diagnostic.test)}
    return tools | (base.unchecked if is_cached else set())


async def compare_runs(
    reader: RunReader, head: Sequence[Job], base: Sequence[Job], old: Run, new: Run
) -> Verdict:
    paired = pair_names([job.name for job in head], [job.name for job in base])
    pairs = tuple(
        with_endings(Pair(head=None if h is None else head[h], base=None if b is None else base[b]))
        for h, b in paired
    )
    printed = [[_printed(job) for job in (pair.head, pair.base)] for pair in pairs]
    # The same diagnostics on the same lines need no patch to be told apart.
    differs = bool(base) and any(now != before for now, before in printed)
    patch = await _patch(reader, old.commit, new.commit) if differs else UNKNOWN_PATCH
    verdict = await asyncio.to_thread(compare, [Comparison(pairs=pairs, patch=patch)])
    return await asyncio.to_thread(without_ignored, reader.config.ignore.hides, verdict)


def _printed(job: Job | None) -> list[Diagnostic]:
    return [each for scan in job.scans for each in scan.diagnostics] if job else []


async def _patch(reader: RunReader, old: str, new: str) -> Patch:
    compared, _ = await optional(reader.github.once(reader.github.compare, old, new))
    return compared.patch if compared and compared.merge_base == old else UNKNOWN_PATCH


async def _learn_from_push(reader: RunReader, record: RunRecord, line: Sequence[Point]) -> None:
    run = record.run
    older = [point.runs[run.workflow_id] for point in reversed(line[1:]) if run.workflow_id in point.runs]
    for job in record.jobs if older else ():
        if not ((last := older[-1].job(job.name)) and may_have_flaked(last.last, job.last)):
            continue
        before = [each for one in older if (same := one.job(job.name)) for each in same.executions]
        patch = await _patch(reader, older[-1].run.commit, run.commit)
        seen = across_push(job.name, before, job.last, patch, run.commit)
        # A known flake that came and went again is still one, whatever changed in between.
        known = await flake_memory.recall(reader.history, {key: key for key in last.last.keys})
        again = sightings(job.name, last.last, older[-1].run.commit)
        await flake_memory.learn(
            reader.history, [*seen, *(each for each in again if each.error.key in known)]
        )
