"""Recording runs with a reader alone: no App, no server and no database."""

import json
import zlib
from dataclasses import replace

import msgspec
import pytest

from bot.fake_github import FakeGitHub, job, step
from bot.history.commits import learn_line
from bot.history.record import record_run
from bot.model.scan import ScanOptions
from tests.support.clients import reader_of
from tests.support.stories import PROJECT, A, build, compiled, source

PATTERN = {"regexp": r"^GRUMBLE (\S+) (\d+) (.*)$", "file": 1, "line": 2, "message": 3}
MATCHER = json.dumps({"problemMatcher": [{"owner": "grumble", "severity": "warning", "pattern": [PATTERN]}]})


async def record(reader, run):
    sha = run.trigger.head.sha
    await learn_line(reader, sha, 30)
    await record_run(reader, await reader.github.run(run.id, reader.repo_id))
    [point] = await reader.history.line(sha, 1)
    return point.runs[run.workflow.id]


@pytest.mark.parametrize(("expired", "uncompared"), [(False, 0), (True, 2)])
@pytest.mark.parametrize(("before", "after"), [((), (MATCHER,)), ((MATCHER,), ())])
async def test_a_change_of_scanner_neither_brings_nor_fixes_a_warning(before, after, expired, uncompared):
    async with FakeGitHub() as github:
        repo = github.repository("demo/demo", PROJECT)
        plan = job("build", step("make", f"{compiled(repo.tip.files)}GRUMBLE src/b.c 3 too long\n"))
        parent, child = repo.run(jobs=[plan]), repo.run(repo.commit("main", {"n.py": "N = 1\n"}), [plan])
        async with reader_of(github, repo) as reader:
            old = await record(replace(reader, options=ScanOptions(matchers=before)), parent)
            parent.expired = expired
            new = await record(replace(reader, options=ScanOptions(matchers=after)), child)
    [change] = new.changes
    assert old.marks != new.marks
    assert (change.added, change.fixed) == (frozenset(), 0)
    assert change.uncompared == (uncompared if after else uncompared // 2)


async def test_a_job_with_nothing_new_takes_little_room_however_many_warnings_it_has():
    warnings = [f"spare_{number}" for number in range(1000)]
    async with FakeGitHub() as github:
        repo = github.repository("demo/demo", {A: source(*warnings)})
        parent = repo.run(jobs=[build(repo.tip.files)])
        shifted = repo.commit("main", {A: source(3, *warnings)})
        async with reader_of(github, repo) as reader:
            old, new = (
                await record(reader, parent),
                await record(reader, repo.run(shifted, [build(shifted.files)])),
            )
    assert new.marks == old.marks
    assert len(zlib.compress(msgspec.json.encode(new))) < 1000
