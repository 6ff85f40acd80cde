"""The jobs that have failed in a run that goes on. They are looked for only once a webhook tells of one."""

from dataclasses import dataclass

from bot.model.github import ListedJob, Run
from bot.model.scan import Outcome
from bot.model.verdict import Note
from bot.runs.attempts import all_attempts
from bot.runs.listing import ListedRun
from bot.runs.memory import Cache, Records
from bot.runs.reader import RunReader
from bot.runs.setbacks import LATE, NO_SETBACKS, Setbacks, optional

# Each log costs a request until the run ends, when one archive holds them all.
_MOST_JOBS = 10
# The gap between looks at one run doubles from the first to the longest.
_FIRST_GAP_SECONDS = 2
_LONGEST_GAP_SECONDS = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class EarlyLook:
    """The latest look at a run's attempt that a failed job asked for. A stored format."""

    turn: int
    due_at: float
    job_id: int


def next_look(last: EarlyLook | None, job_id: int, now: float) -> EarlyLook | None:
    """None where the job needs no look of its own, because one is coming or has been."""
    if last is None:
        return EarlyLook(turn=0, due_at=now, job_id=job_id)
    if job_id == last.job_id or now < last.due_at <= now + _LONGEST_GAP_SECONDS:
        return None
    gap = min(_FIRST_GAP_SECONDS * 2**last.turn, _LONGEST_GAP_SECONDS)
    return EarlyLook(turn=last.turn + 1, due_at=max(now, min(last.due_at, now) + gap), job_id=job_id)


async def book_look(memory: Records, run_id: int, attempt: int, job_id: int, now: float) -> EarlyLook | None:
    cache, key = Cache(memory), _key(run_id, attempt)
    if look := next_look(await cache.one(key, EarlyLook), job_id, now):
        await cache.keep({key: look})
    return look


async def early_look(reader: RunReader, run: Run) -> EarlyLook | None:
    return None if run.finished else await reader.cache.one(_key(run.id, run.attempt), EarlyLook)


async def list_failed(reader: RunReader, run: Run) -> tuple[ListedRun | None, Setbacks]:
    """The run as if it had only the first few jobs that failed. None if none is known to have."""
    if (look := await early_look(reader, run)) is None:
        return None, NO_SETBACKS
    jobs, setbacks = await _jobs(reader, run, look)
    failed = [
        attempt
        for attempt in all_attempts(run, jobs)[0]
        if attempt.outcome in (Outcome.FAILED, Outcome.TIMED_OUT)
        and not reader.config.ignore.hides_job(attempt.name)
    ]
    failed.sort(key=lambda attempt: (attempt.job.completed_at or 0, attempt.job.id))
    if len(failed) > _MOST_JOBS:
        text = f"Only the first {_MOST_JOBS} jobs of {{}} that failed are counted until it ends."
        setbacks |= Setbacks(notes=(Note(text=text, quoted=(run.workflow,)),))
    listed = ListedRun(run=run, attempts=tuple(failed[:_MOST_JOBS]), ignored=(), retired=(), artifacts=())
    return listed if failed else None, setbacks


async def _jobs(reader: RunReader, run: Run, look: EarlyLook) -> tuple[tuple[ListedJob, ...], Setbacks]:
    """They are listed once for each look, however often other workflows cause a refresh."""
    key = f"early-jobs/{run.id}/{run.attempt}"
    cache = Cache(reader.memory, max(reader.fresh_since, look.due_at))
    known = await cache.recall([key], tuple[ListedJob, ...])
    if key in known.fresh:
        return known.fresh[key], NO_SETBACKS
    jobs, setbacks = await optional(reader.github.jobs(run))
    if jobs is None:
        return known.all.get(key, ()), setbacks
    if not any(job.id == look.job_id and job.conclusion for job in jobs):
        return tuple(jobs), LATE
    await cache.keep({key: jobs})
    return tuple(jobs), NO_SETBACKS


def _key(run_id: int, attempt: int) -> str:
    return f"early/{run_id}/{attempt}"
