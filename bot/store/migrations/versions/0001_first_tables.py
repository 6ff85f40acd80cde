"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Each table: its key after installation and repo, its required columns, and those that may be null.
_REPO_TABLES = {
    "results": (["key"], ["value"], []),
    "runs": (["id"], ["commit", "progress", "record"], []),
    "watches": (["commit", "pull"], [], []),
    "flakes": (["signature"], ["url"], []),
    "pulls": (["pull"], ["head"], ["comment_id", "posted_at"]),
    "orders": (["pull", "key"], ["record"], []),
    "acceptances": (["pull", "key"], ["record"], []),
}
_TYPES = {
    **dict.fromkeys(("installation", "repo", "id", "pull", "comment_id", "progress"), sa.BigInteger),
    **dict.fromkeys(("key", "commit", "record", "signature", "url", "head"), sa.Text),
    **dict.fromkeys(("stored_at", "posted_at"), sa.Double),
    "value": sa.LargeBinary,
}


def upgrade() -> None:
    for table, (keys, required, optional) in _REPO_TABLES.items():
        op.create_table(
            table,
            *(
                sa.Column(name, _TYPES[name], primary_key=True, autoincrement=False)
                for name in ("installation", "repo", *keys)
            ),
            *(sa.Column(name, _TYPES[name], nullable=False) for name in (*required, "stored_at")),
            *(sa.Column(name, _TYPES[name]) for name in optional),
        )
        op.create_index(f"ix_{table}_stored_at", table, ["stored_at"])
    op.create_index("ix_runs_commit", "runs", ["commit"])
    op.create_table(
        "installations",
        sa.Column("installation", sa.BigInteger, primary_key=True, autoincrement=False),
        *(
            sa.Column(name, sa.Double, nullable=False)
            for name in ("paused_until", "next_write_at", "refilled_at")
        ),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("seen_at", sa.Double, nullable=False),
    )
    op.create_table(
        "marks",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.BigInteger, nullable=False),
    )
