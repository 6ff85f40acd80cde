"""What a long history costs a pull request: `python -m tests.bench.history`.

It times the CPU of assessing a five-job pull request whose scans are stored, the stand-in's included.
`DATABASE_URL` chooses PostgreSQL, and must name an empty database.
"""

import asyncio
import os
import statistics
import tempfile
import time
from dataclasses import replace

import sqlalchemy as sa

from bot.assess.head_runs import head_runs
from bot.assess.lookups import Lookups
from bot.assess.report import assess
from bot.fake_github import FakeGitHub
from bot.github.repository import Repository
from bot.history.commits import WINDOW, learn_line, note_tip
from bot.history.record import record_run
from bot.model.github import Repo
from bot.model.history import CommitRecord
from bot.settings import load_settings
from bot.store import tables
from bot.store.database import open_database
from bot.store.history import HistoryStore
from bot.store.runs import RunStore
from tests.support.clients import reader_of
from tests.support.stories import PROJECT, B, broken, build, source
from tests.support.suites import TIMEOUT, suite

SIZES = (10, 10_000)
TIMES = 25


def five(files, test, last=None):
    return [*(build(files, f"build ({number})") for number in range(3)), test, last or build(files, "docs")]


async def fill(reader, repo, commits):
    """The two commits that ran, on top of copies of the first one's record."""
    flaked = repo.run(jobs=five(repo.tip.files, suite(test_drain=TIMEOUT))).rerun(suite())
    red = repo.run(repo.commit("main"), five(repo.tip.files, suite(), broken(name="docs")))
    await note_tip(reader, await reader.github.ancestry("main"))
    for run in (flaked, red):
        await record_run(reader, await reader.github.run(run.id, repo.id))
    *_, first = await learn_line(reader, repo.tip.sha, WINDOW)
    [record], shas = first.runs.values(), [f"{number:040x}" for number in range(commits - 2)]
    record = replace(record, jobs=tuple(replace(job, executions=(job.last,)) for job in record.jobs))
    await reader.history.note_commits([replace(first.commit, parent=shas[0])], overwrite=True)
    parents = zip(shas, [*shas[1:], None], strict=True)
    await reader.history.note_commits([CommitRecord(sha=sha, parent=parent) for sha, parent in parents])
    for sha in shas:
        await reader.history.note_record(replace(record, run=replace(record.run, commit=sha)))
    return flaked.trigger.head


async def milliseconds(reader, pull):
    start = time.process_time()
    github = Repository(reader.github.calls.transport, pull.repo.full_name)
    lookups = Lookups(replace(reader, github=github), await github.pull(pull.number))
    verdict = (await assess(lookups, await head_runs(lookups))).report.verdict
    return 1000 * (time.process_time() - start), [failure.origin for failure in verdict.failures]


async def measure(github, database, commits):
    repo = github.repository(f"size-{commits}/demo", PROJECT)
    ours = Repo(installation=commits, id=repo.id, name=repo.full_name)
    async with reader_of(github, repo) as brief:
        reader = replace(brief, memory=RunStore(database, ours), history=HistoryStore(database, ours))
        green = await fill(reader, repo, commits)
        cases = {
            "passes": (green, five(green.files, suite()), []),
            "meets a flake": (green, five(green.files, suite(test_drain=TIMEOUT)), ["flaky"]),
            "fails as main does": (repo.tip, five(green.files, suite(), broken(name="docs")), ["base"]),
        }
        for name, (base, jobs, origins) in cases.items():
            pull = repo.pull_request({B: source(13)}, start=base)
            pull.run(jobs, onto=base)
            _, *timed = [await milliseconds(reader, pull) for _ in range(TIMES + 1)]
            assert timed[-1][1] == origins
            print(f"{commits:>6,} commits, it {name}: {statistics.median(each for each, _ in timed):.0f} ms")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings({**os.environ, "LOGSCAN_DATA_DIR": folder})
        with open_database(settings) as database:
            async with FakeGitHub() as github:
                for commits in SIZES:
                    await measure(github, database, commits)
            [(size,)] = await database.rows(
                sa.select(sa.func.avg(sa.func.length(tables.commit_runs.c.value)))
            )
            print(f"A five-job run's record: {size:.0f} bytes")


if __name__ == "__main__":
    asyncio.run(main())
