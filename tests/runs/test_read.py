"""Reading a run that belongs to no pull request."""

from dataclasses import replace

import pytest

from bot.fake_github import FakeGitHub, Fault, artifact
from bot.model.scan import Outcome, ScanOptions
from bot.runs.listing import list_run
from bot.runs.read import read_run
from bot.runs.setbacks import NO_SETBACKS, Trouble
from tests.support.clients import reader_of
from tests.support.stories import PROJECT, broken, build, sarif


@pytest.fixture
async def github():
    async with FakeGitHub() as github:
        yield github


@pytest.fixture
def run(github):
    repo = github.repository("demo/demo", PROJECT)
    report = artifact("audit", {"audit.sarif": sarif("R1")})
    return repo.run(repo.tip, [build(repo.tip.files, artifacts=[report]), broken("other")])


async def read(reader, run):
    listed, _ = await list_run(reader, await reader.github.run(run.id, reader.repo_id))
    results, setbacks = await read_run(reader, listed, is_head=True)
    return {result.job.name: result.job for result in results}, setbacks


def messages(job):
    return [each.message for scan in job.scans for each in scan.diagnostics]


async def test_a_run_gives_its_jobs_with_their_logs_and_artifacts(github, run):
    async with reader_of(github, run.repo) as reader:
        jobs, setbacks = await read(reader, run)
    assert {name: job.outcome for name, job in jobs.items()} == {
        "build": Outcome.PASSED,
        "other": Outcome.FAILED,
    }
    assert messages(jobs["build"]) == ["unused variable 'old'", "breaks R1"]
    assert setbacks == NO_SETBACKS
    assert not [request for request in github.requests if "/pulls" in request.path]


async def test_a_failed_download_is_returned_as_a_reason_to_look_again(github, run):
    github.fail(Fault.SERVER_ERROR, "/zip", times=100)
    async with reader_of(github, run.repo) as reader:
        jobs, setbacks = await read(reader, run)
    assert [each.problem for each in jobs["build"].artifacts] == ["it could not be downloaded"]
    assert setbacks.trouble is Trouble.FAULT


@pytest.mark.parametrize("expired", [False, True])
async def test_a_scan_by_other_parsers_is_made_again_or_else_serves_as_incomplete(github, run, expired):
    async with reader_of(github, run.repo) as reader:
        await read(reader, run)
        if expired:
            run.expired = True
        matcher = '{"problemMatcher": [{"owner": "x", "pattern": [{"regexp": "^x: (.*)", "message": 1}]}]}'
        jobs, _ = await read(replace(reader, options=ScanOptions(matchers=(matcher,))), run)
    assert messages(jobs["build"]) == ["unused variable 'old'", "breaks R1"]
    assert [bool(scan.incomplete) for scan in jobs["build"].scans] == [expired, expired]
