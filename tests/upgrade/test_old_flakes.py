"""A flake that commit 79e9ed6 stored is still one."""

import gzip
import sqlite3
import time
from contextlib import closing

from bot.fake_github import FakeGitHub
from tests.support.server import Server
from tests.support.stories import B, source, text
from tests.support.suites import suite
from tests.upgrade.recording import RECORDED

ERROR = "TimeoutError: no answer from 'db' in 30 tries"
# What that commit's `signatures` gives for `test_drain` with this error.
SIGNATURE = "a681f064f7df"
EVIDENCE = "https://github.com/demo/demo/actions/runs/1/job/2"


async def test_it_is_kept_by_the_migration_and_recognised(tmp_path):
    database = tmp_path / "data" / "logscan.sqlite"
    database.parent.mkdir()
    database.write_bytes(gzip.decompress((RECORDED / "logscan.sqlite.gz").read_bytes()))
    async with FakeGitHub() as github:
        github.repository("demo/demo")  # It takes the ids that the recording has.
        repo = github.repository("other/demo")
        with closing(sqlite3.connect(database)) as old, old:
            row = repo.installation.id, repo.id, SIGNATURE, EVIDENCE, time.time()
            old.execute(
                "INSERT INTO flakes (installation, repo, signature, url, stored_at) VALUES (?,?,?,?,?)", row
            )
        repo.run(jobs=[suite()])
        pull = repo.pull_request({B: source(13)})
        async with Server(github, tmp_path) as server:
            await server.hear(pull.run([suite(test_drain=ERROR)]).completed())
    assert "flaky" in text(pull)
    assert EVIDENCE in text(pull)
