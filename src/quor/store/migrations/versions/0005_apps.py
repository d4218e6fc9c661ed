"""Apps, users' connections to them, and sign-ins that are under way."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String, nullable=False) for name in names]


def _links(table: str) -> list[sa.ForeignKeyConstraint]:
    return [
        sa.ForeignKeyConstraint([f"{kind}_id"], [f"{kind}s.id"], f"fk_{table}_{kind}_id", ondelete="CASCADE")
        for kind in ("user", "app")
    ]


def upgrade() -> None:
    op.add_column("queued_messages", sa.Column("apps", sa.JSON, nullable=False, server_default="[]"))
    op.create_table(
        "apps",
        *_texts("id", "client_id", "version"),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("definition", sa.JSON),
        sa.Column("sealed_key", sa.String),
        sa.Column("policies", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_apps"),
    )
    op.create_table(
        "app_connections",
        *_texts("user_id", "app_id", "sealed_key", "account"),
        sa.Column("by_oauth", sa.Boolean, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.Column("expired", sa.Boolean, nullable=False),
        sa.Column("connected_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "app_id", name="pk_app_connections"),
        *_links("app_connections"),
    )
    op.create_table(
        "app_sign_ins",
        *_texts("digest", "user_id", "app_id", "sealed_key", "callback", "return_to"),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_app_sign_ins"),
        *_links("app_sign_ins"),
    )
