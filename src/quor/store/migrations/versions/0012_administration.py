"""The organization's choices, terms for models, paused sources, and indexes for the audit log's filters."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "organization_choices",
        sa.Column("name", sa.String, nullable=False),
        sa.Column("value", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_organization_choices"),
    )
    op.create_table(
        "model_terms",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("price", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_model_terms"),
    )
    op.add_column(
        "knowledge_sources", sa.Column("paused", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.drop_index("ix_audit_at", "audit")
    op.create_index("ix_audit_by_time", "audit", ["at", "kind", "outcome", "destination"])
    op.create_index("ix_audit_by_user", "audit", ["user_id", "at", "kind", "outcome", "destination"])
