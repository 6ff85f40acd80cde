"""Today's server carries on from the data folder, or the PostgreSQL database, that commit 79e9ed6 left."""

import gzip
import json

import psycopg
import pytest

from bot.fake_github import FakeGitHub
from bot.fake_github.pulls import Comment
from tests.support.server import Server, counts, summary
from tests.upgrade.recording import DUMP, RECORDED, begin, go_on


def restore(pull, folder, database_url):
    """Put back what the old server wrote, in its database and on GitHub."""
    folder.mkdir()
    if database_url:
        with psycopg.connect(database_url) as connection:
            connection.execute(gzip.decompress(DUMP.read_bytes()))
    else:
        (folder / "logscan.sqlite").write_bytes(
            gzip.decompress((RECORDED / "logscan.sqlite.gz").read_bytes())
        )
    recorded = json.loads((RECORDED / "github.json").read_bytes())
    pull.repo.comments.update({each["id"]: Comment(pull=pull, **each) for each in recorded["comments"]})
    while pull.repo.world.next_id() < recorded["last_id"]:
        pass
    return recorded


@pytest.mark.parametrize(
    ("expired", "expected"),
    [
        # The base's log is scanned again. `fresh` and `elsewhere` are new, and `waived` is still accepted.
        (False, {"unchanged": 1, "new": 2, "accepted": 1}),
        # The stored scan serves. Its silence proves nothing of `elsewhere`, on an untouched line.
        (True, {"unchanged": 1, "new": 1, "accepted": 1, "uncompared": 1}),
    ],
    ids=["the base's log is there", "the base's log has expired"],
)
async def test_the_queued_task_runs_and_edits_the_comment(tmp_path, database_settings, expired, expected):
    async with FakeGitHub() as github:
        base_run, pull, _ = begin(github)
        recorded = restore(pull, tmp_path / "data", database_settings.get("DATABASE_URL"))
        assert (go_on(pull).id, pull.head.sha) == (recorded["queued_run"], recorded["head"])
        base_run.expired = expired
        [comment] = pull.app_comments

        # No webhook comes, so only the stored task can cause work. The rows only get older.
        async with Server(github, tmp_path, LOGSCAN_RETENTION_DAYS="36500", **database_settings) as server:
            await server.until(lambda: comment.earlier_bodies)
            await server.idle()

    assert pull.app_comments == [comment]
    assert (summary(pull)["head"], summary(pull)["base"]) == (pull.head.sha, base_run.trigger.head.sha)
    assert counts(pull) == expected
    assert "`maintainer`: `on purpose`" in comment.body
    assert [line for line in server.logs if line["level"] == "error"] == []
