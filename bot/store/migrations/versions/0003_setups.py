"""Keep set-ups that are under way, so that a restart does not lose the new App."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "setups",
        sa.Column("state", sa.Text, primary_key=True),
        sa.Column("plan", sa.Text, nullable=False),
        sa.Column("ended_by", sa.Text),
        sa.Column("page", sa.LargeBinary),
        sa.Column("stored_at", sa.Double, nullable=False),
    )
