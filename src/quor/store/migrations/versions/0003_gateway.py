"""The gateway: policy, credentials, approvals, the audit log, and which workspaces are private."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String, nullable=False) for name in names]


def upgrade() -> None:
    op.add_column("sessions", sa.Column("network_mode", sa.String))
    op.create_table(
        "gateway_documents",
        *_texts("name"),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("sealed_key", sa.String),
        sa.PrimaryKeyConstraint("name", name="pk_gateway_documents"),
    )
    op.create_table(
        "private_workspaces",
        *_texts("workspace_id"),
        sa.Column("marked_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("workspace_id", name="pk_private_workspaces"),
    )
    # Nothing recorded what earlier sessions were given, so all of them count as private.
    op.execute("INSERT INTO private_workspaces SELECT workspace_id, min(created_at) FROM sessions GROUP BY 1")
    op.create_table(
        "credentials",
        *_texts("id", "name", "rule", "kind", "header", "username", "sealed_key"),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_credentials"),
    )
    op.create_table(
        "approvals",
        *_texts("id", "session_id", "title", "why", "scope", "fingerprint", "reason"),
        sa.Column("call_id", sa.String),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("choices", sa.JSON, nullable=False),
        sa.Column("decision", sa.String),
        sa.Column("used", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_approvals"),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], "fk_approvals_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_approvals_session_id", "approvals", ["session_id"])
    op.create_table(
        "audit",
        *_texts("id", "kind", "outcome", "method", "destination", "path", "rule"),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("user_id", sa.String),
        sa.Column("session_id", sa.String),
        sa.Column("sent", sa.BigInteger, nullable=False),
        sa.Column("received", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_at", "audit", ["at"])
    op.create_index("ix_audit_session_id_at", "audit", ["session_id", "at"])
