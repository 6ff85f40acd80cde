"""Our tables. Each row of a repository's data carries its installation, and every query names both."""

import sqlalchemy as sa

metadata = sa.MetaData()


def _of_repo(name: str, *columns: sa.schema.SchemaItem) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        sa.Column("installation", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("repo", sa.BigInteger, primary_key=True, autoincrement=False),
        *columns,
        sa.Column("stored_at", sa.Double, nullable=False, index=True),
    )


# Scans, annotations and listings, as compressed JSON. All of it can be fetched again while GitHub has it.
results = _of_repo(
    "results",
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.LargeBinary, nullable=False),
)
# GitHub's lists of runs can lag by days, so each run that a webhook names is noted.
runs = _of_repo(
    "runs",
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("commit", sa.Text, nullable=False, index=True),
    sa.Column("progress", sa.BigInteger, nullable=False),
    sa.Column("record", sa.Text, nullable=False),
)
# The commits whose runs could change a pull request's baseline.
watches = _of_repo(
    "watches",
    sa.Column("commit", sa.Text, primary_key=True),
    sa.Column("pull", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("awaited", sa.Text),  # Which of the commit's runs; null for any.
)
flakes = _of_repo(
    "flakes",
    sa.Column("signature", sa.Text, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("record", sa.Text),  # Null for one that the first release stored.
)
sa.Index("ix_flakes_latest", flakes.c.installation, flakes.c.repo, flakes.c.stored_at)
# The default branch's history. Unlike `results`, it cannot be made again once GitHub has deleted the logs.
commits = _of_repo(
    "commits",
    sa.Column("sha", sa.Text, primary_key=True),
    sa.Column("parent", sa.Text),
    sa.Column("record", sa.Text, nullable=False),
)
commit_runs = _of_repo(
    "commit_runs",
    sa.Column("sha", sa.Text, primary_key=True),
    sa.Column("workflow", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("value", sa.LargeBinary, nullable=False),
)
trails = _of_repo(
    "trails",
    sa.Column("pull", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("waits", sa.Boolean, nullable=False),  # For the default branch to be mended.
    sa.Column("record", sa.Text, nullable=False),
    sa.Index("ix_trails_waits", "installation", "repo", "waits"),
)
pulls = _of_repo(
    "pulls",
    sa.Column("pull", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("head", sa.Text, nullable=False),
    sa.Column("comment_id", sa.BigInteger),
    # When a comment was last posted without our learning whether GitHub stored it.
    sa.Column("posted_at", sa.Double),
)
orders = _of_repo(
    "orders",
    sa.Column("pull", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("record", sa.Text, nullable=False),
)
acceptances = _of_repo(
    "acceptances",
    sa.Column("pull", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("record", sa.Text, nullable=False),
)
installations = sa.Table(
    "installations",
    metadata,
    sa.Column("installation", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("paused_until", sa.Double, nullable=False),
    sa.Column("next_write_at", sa.Double, nullable=False),
    # When the hourly allowance of new content would be whole again.
    sa.Column("refilled_at", sa.Double, nullable=False),
)
workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", sa.Double, nullable=False),
)
marks = sa.Table(
    "marks",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.BigInteger, nullable=False),
)
setups = sa.Table(
    "setups",
    metadata,
    sa.Column("state", sa.Text, primary_key=True),
    sa.Column("plan", sa.Text, nullable=False),
    sa.Column("ended_by", sa.Text),
    sa.Column("page", sa.LargeBinary),  # Encrypted, with a key that only one browser has.
    sa.Column("stored_at", sa.Double, nullable=False),
)

HISTORY_TABLES = (flakes, commits, commit_runs, trails)
REPO_TABLES = (results, runs, watches, *HISTORY_TABLES, pulls, orders, acceptances)
