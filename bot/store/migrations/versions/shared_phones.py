"""Marks the rows of an upload whose phone also stands in another village."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("upload_rows", sa.Column("shared", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        """
        UPDATE upload_rows SET shared = TRUE WHERE (upload_id, phone) IN (
            SELECT upload_id, phone FROM upload_rows
            GROUP BY upload_id, phone HAVING count(DISTINCT village_key) > 1
        )
        """
    )
    shared = sa.column("shared").is_(True)
    op.create_index(
        "ix_upload_rows_shared",
        "upload_rows",
        ["upload_id", "phone", "village_key"],
        sqlite_where=shared,
        postgresql_where=shared,
    )
