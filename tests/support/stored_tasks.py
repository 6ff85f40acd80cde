"""Looking into a server's SQLite file, so that a test need not sit out a long wait."""

import sqlite3
import time
from contextlib import closing

from bot.store.database import SQLITE_FILE


def sql(server, statement, *values):
    with closing(sqlite3.connect(server.folder / "data" / SQLITE_FILE, timeout=30)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def _delayed(repo):
    return f"status = 'DELAYED' AND workflow_uuid LIKE '{repo.installation.id}/%'"


def due_times(server, repo):
    """When each of the installation's delayed tasks is due."""
    rows = sql(server, f"SELECT delay_until_epoch_ms FROM workflow_status WHERE {_delayed(repo)}")
    return [due / 1000 for (due,) in rows]


def hurry(server, repo):
    """Make the installation's delayed tasks due now."""
    now = int(time.time() * 1000)
    sql(server, f"UPDATE workflow_status SET delay_until_epoch_ms = ? WHERE {_delayed(repo)}", now)


async def hurry_until(server, repo, condition):
    await server.until(lambda: condition() or hurry(server, repo))
