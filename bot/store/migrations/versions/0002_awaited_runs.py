"""Say which of a commit's runs a pull request waits for. An older watch waits for any."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("watches", sa.Column("awaited", sa.Text))
