"""Deactivation, whom Sandbox is on for, invitations and resets, and single sign-on."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("users", sa.Column("active", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("users", sa.Column("sandbox", sa.Boolean))
    op.add_column("users", sa.Column("last_login_at", sa.DateTime))
    op.add_column("groups", sa.Column("sandbox", sa.Boolean))
    op.add_column(
        "group_members", sa.Column("claimed", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "organization",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("sandbox", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_organization"),
    )
    op.execute(sa.table("organization", sa.column("id"), sa.column("sandbox")).insert().values([(1, True)]))
    op.create_table(
        "invitations",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("email", sa.String, nullable=False),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("invited_by", sa.String, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_invitations"),
        sa.UniqueConstraint("email", name="uq_invitations_email"),
        sa.UniqueConstraint("digest", name="uq_invitations_digest"),
        sa.ForeignKeyConstraint(
            ["invited_by"], ["users.id"], "fk_invitations_invited_by", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "password_resets",
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("user_id", sa.String, nullable=False, index=True),
        sa.Column("made_by", sa.String),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_password_resets"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], "fk_password_resets_user_id", ondelete="CASCADE"),
    )
    op.create_table(
        "sso_provider",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("sealed_key", sa.String),
        sa.PrimaryKeyConstraint("id", name="pk_sso_provider"),
    )
    op.create_table(
        "sso_identities",
        sa.Column("issuer", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("user_id", sa.String, nullable=False, index=True),
        sa.PrimaryKeyConstraint("issuer", "subject", name="pk_sso_identities"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], "fk_sso_identities_user_id", ondelete="CASCADE"),
    )
    op.create_table(
        "sso_attempts",
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False, index=True),
        sa.PrimaryKeyConstraint("digest", name="pk_sso_attempts"),
    )
