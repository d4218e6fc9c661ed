"""What servers that share a bucket agree on, and what ties a database to its blobs and its keys."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "blob_holds",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("name", sa.String),
        sa.Column("until", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_blob_holds"),
    )
    op.create_index("ix_blob_holds_name", "blob_holds", ["name"])
    op.create_table(
        "blob_deletions",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("noted_at", sa.DateTime, nullable=False),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_blob_deletions"),
    )
    op.create_index("ix_blob_deletions_noted_at", "blob_deletions", ["noted_at"])
    op.create_index("ix_blob_deletions_done", "blob_deletions", ["done"])
    op.create_table(
        "blob_store",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("mark", sa.String, nullable=False),
        sa.Column("place", sa.String, nullable=False),
        sa.Column("settled", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_blob_store"),
    )
    op.create_table(
        "key_check",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("sealed_key", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_key_check"),
    )
