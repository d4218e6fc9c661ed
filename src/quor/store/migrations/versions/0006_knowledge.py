"""Company knowledge. The full-text index belongs to one kind of database, and is made on first use."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String, nullable=False) for name in names]


def _numbers(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.Integer, nullable=False) for name in names]


def _link(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], f"fk_{table}_{column}", ondelete="CASCADE")


def _unique(table: str, *columns: str) -> sa.UniqueConstraint:
    return sa.UniqueConstraint(*columns, name=f"uq_{table}_{'_'.join(columns)}")


def upgrade() -> None:
    op.create_table(
        table := "knowledge_sources",
        *_texts("id", "name", "kind", "scope", "phase", "problem"),
        sa.Column("owner_id", sa.String),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("wanted", sa.Boolean, nullable=False),
        *_numbers("done"),
        sa.Column("total", sa.Integer),
        sa.Column("tried_at", sa.DateTime),
        sa.Column("synced_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], f"fk_{table}_owner_id"),
    )
    op.create_table(
        table := "knowledge_groups",
        *_texts("source_id", "group_id"),
        sa.PrimaryKeyConstraint("source_id", "group_id", name=f"pk_{table}"),
        _link(table, "source_id", "knowledge_sources.id"),
        _link(table, "group_id", "groups.id"),
    )
    op.create_table(
        table := "knowledge_memories",
        *_texts("source_id"),
        sa.Column("content", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("source_id", name=f"pk_{table}"),
        _link(table, "source_id", "knowledge_sources.id"),
    )
    op.create_table(
        table := "knowledge_uploads",
        *_texts("id", "source_id", "path", "digest"),
        *_numbers("size"),
        sa.Column("modified_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        _link(table, "source_id", "knowledge_sources.id"),
        _unique(table, "source_id", "path"),
    )
    op.create_table(
        table := "knowledge_documents",
        *_numbers("revision", "passages"),
        *_texts(
            "id", "source_id", "key", "path", "title", "own_title", "url", "version", "digest", "problem"
        ),
        sa.Column("restricted", sa.Boolean, nullable=False),
        sa.Column("modified_at", sa.DateTime),
        sa.PrimaryKeyConstraint("revision", name=f"pk_{table}"),
        _link(table, "source_id", "knowledge_sources.id"),
        _unique(table, "id"),
        _unique(table, "source_id", "key"),
        sqlite_autoincrement=True,
    )
    op.create_index(f"ix_{table}_source_id_restricted", table, ["source_id", "restricted"])
    op.create_table(
        table := "knowledge_readers",
        *_numbers("revision"),
        *_texts("reader"),
        sa.PrimaryKeyConstraint("revision", "reader", name=f"pk_{table}"),
        _link(table, "revision", "knowledge_documents.revision"),
    )
    op.create_table(
        table := "knowledge_passages",
        *_numbers("id", "revision", "number", "words"),
        *_texts("place", "context", "text"),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        _link(table, "revision", "knowledge_documents.revision"),
        _unique(table, "revision", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        table := "knowledge_vectors",
        *_numbers("id", "passage_id"),
        *_texts("model"),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        _link(table, "passage_id", "knowledge_passages.id"),
        _unique(table, "passage_id"),
        sqlite_autoincrement=True,
    )
