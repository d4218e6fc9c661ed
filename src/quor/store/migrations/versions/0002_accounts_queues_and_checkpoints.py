"""What the server adds: accounts, saved models, queued messages, attachments and checkpoints."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _table(name: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.String, nullable=False),
        *columns,
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
    )


def _belongs_to(table: str, column: str, parent: str) -> sa.Column[str]:
    key = sa.ForeignKey(f"{parent}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.String, key, nullable=False, index=True)


def upgrade() -> None:
    _table(
        "users",
        sa.Column("email", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("password_hash", sa.String),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("operator", sa.Boolean, nullable=False),
        sa.UniqueConstraint("email", name="uq_users_email"),
    )
    _table(
        "tokens",
        _belongs_to("tokens", "user_id", "users"),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
    )
    _table(
        "models",
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("sealed_key", sa.String),
        sa.Column("chosen_at", sa.DateTime),
    )
    with op.batch_alter_table("sessions") as sessions:
        sessions.add_column(sa.Column("owner_id", sa.String))
        sessions.add_column(sa.Column("permission_mode", sa.String, nullable=False, server_default="auto"))
        sessions.add_column(sa.Column("attention", sa.String))
        sessions.add_column(sa.Column("stopping", sa.Boolean, nullable=False, server_default=sa.false()))
        sessions.create_foreign_key("fk_sessions_owner_id", "users", ["owner_id"], ["id"])
        sessions.create_index("ix_sessions_owner_id_updated_at", ["owner_id", "updated_at"])
    _table(
        "queued_messages",
        _belongs_to("queued_messages", "session_id", "sessions"),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("answer", sa.Boolean, nullable=False),
    )
    _table(
        "attachments",
        _belongs_to("attachments", "session_id", "sessions"),
        sa.Column("path", sa.String, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("message_id", sa.String),
    )
    _table(
        "checkpoints",
        sa.Column("workspace_id", sa.String, nullable=False, index=True),
        sa.Column("session_id", sa.String, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("manifest", sa.String, nullable=False),
    )
