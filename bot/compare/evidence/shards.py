"""The jobs that share one suite of tests between them. Tests move from one to another as the suite grows."""

import re
from typing import NamedTuple

from bot.compare.evidence.counterparts import Counterparts
from bot.compare.evidence.step import StepEvidence
from bot.compare.steps import script_of
from bot.model.jobs import Job

_NUMBER = re.compile(r"\d+")


class Shards(NamedTuple):
    steps: list[StepEvidence]
    are_all_there: bool  # False if one was cancelled, or is missing.


def find_shards(side: Counterparts, shard: StepEvidence, tool: str) -> Shards:
    """The steps of one side that differ from `shard` only in their numbers."""
    steps, are_all_there = [], True
    for job, twin in side.jobs_with_twins():
        named = job or twin
        if named is None or named.workflow != shard.job.workflow:
            continue
        own = _alike(job, shard)
        steps += [side.evidence(job, job.scan, at) for at in own if job and job.scan]
        is_sibling = _alike(twin, shard) or _NUMBER.sub("", named.name) == _NUMBER.sub("", shard.job.name)
        # A shard that only the other side has is no loss if the commands show that there are fewer here.
        if is_sibling and not own and (job or not shard.command(tool).shard_count):
            are_all_there = False
    distinct = {each.command(tool).text for each in steps}
    return Shards(steps, are_all_there and len(distinct) >= max(shard.command(tool).shard_count, 2))


def _alike(job: Job | None, shard: StepEvidence) -> list[int]:
    shape = _NUMBER.sub("", script_of(shard.whole_step))
    steps = job.scan.steps if job and job.scan and not job.scan.incomplete else ()
    return [at for at, step in enumerate(steps) if _NUMBER.sub("", script_of(step)) == shape]
