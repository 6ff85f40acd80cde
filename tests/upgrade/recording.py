"""The story behind `79e9ed6/`, what that commit's server left in each database, and its recorder.

    git worktree add ../released 79e9ed6 && cd ../released && make .venv/.dev
    PYTHONPATH=. .venv/bin/python ../logscan/tests/upgrade/recording.py

Run so, this file imports that commit's server and loopback GitHub. The test tells the same story to today's.
It needs `pg_dump`, and LOGSCAN_TEST_POSTGRES_URL.
"""

import asyncio
import gzip
import json
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from tests.support.postgres import new_database
from tests.support.server import Server, counts
from tests.support.stories import PROJECT, B, base_ci, build, id_of, merge_of, pull_ci, source, with_unused

RECORDED = Path(__file__).parent / "79e9ed6"
DUMP = RECORDED / "postgresql.sql.gz"


def begin(github):
    """`main` has the warning `old`, and a pull request adds `waived`."""
    # A stored scan is found by its job's times, among other things.
    github.world._story_time = datetime(2026, 1, 5, tzinfo=UTC)
    repo = github.repository("demo/demo", PROJECT)
    base_run = base_ci(repo)
    pull = repo.pull_request(with_unused("waived"))
    return base_run, pull, pull_ci(pull)


def go_on(pull):
    """A push adds `fresh`. Its run also warns of `elsewhere`, in a file that nobody touched."""
    pull.push(with_unused("waived", "fresh"))
    return pull.run([build(merge_of(pull) | {B: source(2, "elsewhere").encode()})])


async def tell(folder, **settings):
    """Returns what it leaves on GitHub, which is the same for each database."""
    from bot.demo import LoopbackGitHub  # As that commit named it.

    async with LoopbackGitHub() as github:
        _, pull, run = begin(github)
        async with Server(github, folder, **settings) as server:
            await server.hear(run.completed())
            await server.hear(pull.say("maintainer", f"/logscan ignore {id_of(pull, 'waived')} on purpose"))
            assert counts(pull) == {"unchanged": 1, "accepted": 1}
            assert await server.stop() == 0
        comments = [
            {"id": each.id, "author": each.author, "body": each.body, "by_app": each.by_app}
            for each in pull.comments
        ]
        last_id = github.world.next_id()
        queued = go_on(pull)
        async with Server(github, folder, "--no-worker", **settings) as server:
            assert await github.deliver(queued.completed()) == 202
            assert await server.stop() == 0
    return {"comments": comments, "last_id": last_id, "queued_run": queued.id, "head": pull.head.sha}


async def record(folder):
    RECORDED.mkdir(exist_ok=True)
    with new_database() as url:
        await tell(folder / "postgresql", DATABASE_URL=url)
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", url])
    # Lines that start with a backslash are for psql alone.
    statements = b"".join(line for line in dump.splitlines(keepends=True) if not line.startswith(b"\\"))
    DUMP.write_bytes(gzip.compress(statements, mtime=0))
    on_github = await tell(folder)
    (RECORDED / "github.json").write_text(json.dumps(on_github, indent=1) + "\n")
    for path in (folder / "data").iterdir():
        if path.is_file() and path.stat().st_size:
            (RECORDED / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(record(Path(scratch)))
