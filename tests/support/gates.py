"""Words for stories about a repository that requires the check."""

import sqlite3
import time
import zlib
from contextlib import closing

import msgspec

from bot.store.database import SQLITE_FILE
from tests.support.stories import base_ci


def require(repo, level="warning"):
    """Sets `fail-on`, and gives that commit its run."""
    return base_ci(repo, repo.commit("main", {".github/logscan.yml": f"fail-on: {level}\n"}))


def required(subject):
    """What branch protection sees on a pull request's head or a queue's group: the newest of that name."""
    named = [check.conclusion or check.status for check in subject.check_runs if check.name == "logscan"]
    return named[-1] if named else None


def let_time_pass(server, repo, seconds):
    """Makes the server have first seen each of the repository's commits so long ago."""
    path = server.folder / "data" / SQLITE_FILE
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        query = "SELECT key, value FROM results WHERE repo = ? AND key LIKE 'standing/%'"
        for key, value in database.execute(query, [repo.id]).fetchall():
            standing = msgspec.json.decode(zlib.decompress(value)) | {"since": time.time() - seconds}
            changed = zlib.compress(msgspec.json.encode(standing))
            database.execute(
                "UPDATE results SET value = ? WHERE repo = ? AND key = ?", [changed, repo.id, key]
            )


def next_look(server, repo):
    """Seconds from the repository's last refresh to the one that the server has set itself."""
    return [x for x in server.logs if x.get("repository") == repo.full_name and "again_in" in x][-1][
        "again_in"
    ]
