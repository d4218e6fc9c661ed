"""Groups, Skills, the Library, shared apps and the passes that open previews."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _texts(*names: str, nullable: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String, nullable=nullable) for name in names]


def _link(table: str, column: str, to: str, ondelete: str | None = None) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], f"fk_{table}_{column}", ondelete=ondelete)


def upgrade() -> None:
    op.add_column("queued_messages", sa.Column("skills", sa.JSON, nullable=False, server_default="[]"))
    op.create_table("groups", *_texts("id", "name"), sa.PrimaryKeyConstraint("id", name="pk_groups"))
    op.create_table(
        "group_members",
        *_texts("group_id", "user_id"),
        sa.PrimaryKeyConstraint("group_id", "user_id", name="pk_group_members"),
        _link("group_members", "group_id", "groups", "CASCADE"),
        _link("group_members", "user_id", "users", "CASCADE"),
    )
    op.create_table(
        "skills",
        *_texts("id", "name", "description", "problem", "scope", "origin", "version"),
        *_texts("owner_id", "group_id", nullable=True),
        sa.Column("files", sa.JSON, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_skills"),
        _link("skills", "owner_id", "users"),
        _link("skills", "group_id", "groups", "SET NULL"),
    )
    op.create_table(
        "library_entries",
        *_texts("owner_id", "path", "warning"),
        *_texts("upload_id", "digest", nullable=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("modified_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("owner_id", "path", name="pk_library_entries"),
        _link("library_entries", "owner_id", "users"),
    )
    op.create_table(
        "shares",
        *_texts("id", "owner_id", "session_id", "path", "title", "scope", "digest"),
        *_texts("workspace_id", "spare_id", nullable=True),
        sa.Column("installs", sa.Boolean, nullable=False),
        sa.Column("published_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_shares"),
        sa.UniqueConstraint("session_id", "path", name="uq_shares_session_id_path"),
        _link("shares", "owner_id", "users"),
    )
    op.create_table(
        "preview_passes",
        *_texts("digest", "token_id", "label", "name", "embedder"),
        *_texts("session_id", nullable=True),
        sa.Column("ticket", sa.Boolean, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_preview_passes"),
        _link("preview_passes", "token_id", "tokens", "CASCADE"),
    )
    for table, column in (
        ("group_members", "user_id"),
        ("skills", "owner_id"),
        ("shares", "owner_id"),
        ("preview_passes", "token_id"),
        ("preview_passes", "expires_at"),
    ):
        op.create_index(f"ix_{table}_{column}", table, [column])
