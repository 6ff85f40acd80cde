"""The default branch's history. An older flake has no record, and stands for one sighting at its address."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("flakes", sa.Column("record", sa.Text))
    op.create_index("ix_flakes_latest", "flakes", ["installation", "repo", "stored_at"])
    _of_repo(
        "commits",
        sa.Column("sha", sa.Text, primary_key=True),
        sa.Column("parent", sa.Text),
        sa.Column("record", sa.Text, nullable=False),
    )
    _of_repo(
        "commit_runs",
        sa.Column("sha", sa.Text, primary_key=True),
        sa.Column("workflow", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("value", sa.LargeBinary, nullable=False),
    )
    _of_repo(
        "trails",
        sa.Column("pull", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("waits", sa.Boolean, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
    )
    op.create_index("ix_trails_waits", "trails", ["installation", "repo", "waits"])


def _of_repo(table: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("installation", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("repo", sa.BigInteger, primary_key=True, autoincrement=False),
        *columns,
        sa.Column("stored_at", sa.Double, nullable=False),
    )
    op.create_index(f"ix_{table}_stored_at", table, ["stored_at"])
