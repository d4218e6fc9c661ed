"""The tables, and the conditions that say who may see which of their rows."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    UniqueConstraint,
    false,
    select,
)

from quor.accounts import User, groups_of
from quor.accounts.spaces import Narrowed
from quor.store import Moment, metadata


def _source_id(*, primary_key: bool = False) -> Column[str]:
    parent = ForeignKey("knowledge_sources.id", ondelete="CASCADE")
    return Column("source_id", String, parent, nullable=False, primary_key=primary_key)


def _document(*, primary_key: bool = False) -> Column[int]:
    parent = ForeignKey("knowledge_documents.revision", ondelete="CASCADE")
    return Column("revision", Integer, parent, nullable=False, primary_key=primary_key)


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, String, nullable=False) for name in names]


sources = Table(
    "knowledge_sources",
    metadata,
    Column("id", String, primary_key=True),
    Column("owner_id", String, ForeignKey("users.id")),  # null if added in the server's terminal
    *_texts("name", "kind", "scope", "phase", "problem"),
    Column("options", JSON, nullable=False),
    Column("wanted", Boolean, nullable=False),
    Column("paused", Boolean, nullable=False, server_default=false()),
    Column("done", Integer, nullable=False),
    Column("total", Integer),
    Column("tried_at", Moment),
    Column("synced_at", Moment),
)

source_groups = Table(
    "knowledge_groups",
    metadata,
    _source_id(primary_key=True),
    Column("group_id", String, ForeignKey("groups.id", ondelete="CASCADE"), primary_key=True),
)

memories = Table(  # what a connector keeps from one sync to the next
    "knowledge_memories", metadata, _source_id(primary_key=True), Column("content", JSON, nullable=False)
)

uploads = Table(
    "knowledge_uploads",
    metadata,
    Column("id", String, primary_key=True),  # names the blobs that hold it
    _source_id(),
    *_texts("path", "digest"),
    Column("size", Integer, nullable=False),
    Column("modified_at", Moment, nullable=False),
    UniqueConstraint("source_id", "path"),
)

# The three numbered tables never use a number twice, and new text is always a new row. That is what lets a
# process keep a copy for searching, and bring it up to date by reading past the last number that it has.
documents = Table(
    "knowledge_documents",
    metadata,
    Column("revision", Integer, primary_key=True),
    Column("id", String, nullable=False, unique=True),  # lasts from one revision to the next
    _source_id(),
    *_texts("key", "path", "title", "own_title", "url", "version", "digest", "problem"),
    Column("restricted", Boolean, nullable=False),
    Column("passages", Integer, nullable=False),
    Column("modified_at", Moment),
    UniqueConstraint("source_id", "key"),
    Index(None, "source_id", "restricted"),
    sqlite_autoincrement=True,
)

readers = Table(
    "knowledge_readers",
    metadata,
    _document(primary_key=True),
    Column("reader", String, primary_key=True),
)

passages = Table(
    "knowledge_passages",
    metadata,
    Column("id", Integer, primary_key=True),
    _document(),
    Column("number", Integer, nullable=False),
    Column("words", Integer, nullable=False),
    *_texts("place", "context", "text"),
    UniqueConstraint("revision", "number"),
    sqlite_autoincrement=True,
)

vectors = Table(
    "knowledge_vectors",
    metadata,
    Column("id", Integer, primary_key=True),
    Column(
        "passage_id",
        Integer,
        ForeignKey("knowledge_passages.id", ondelete="CASCADE"),
        nullable=False,
        unique=True,
    ),
    Column("model", String, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)


def visible_to(user: User | None) -> ColumnElement[bool]:
    """Of sources. With no user, only what is for everyone."""
    everyone = sources.c.scope == "organization"
    if user is None:
        return everyone
    shared = select(source_groups.c.source_id).where(source_groups.c.group_id.in_(groups_of(user.id)))
    theirs = everyone | (sources.c.owner_id == user.id) | sources.c.id.in_(shared)
    return theirs & sources.c.id.in_(user.sources) if isinstance(user, Narrowed) else theirs


def readable_by(user: User | None) -> ColumnElement[bool]:
    """Of documents. Every query that answers a user has this in it."""
    named: ColumnElement[bool] = false()
    if user:
        names = (user.email, f"@{user.email.partition('@')[2]}")
        own = select(sources.c.id).where(sources.c.owner_id == user.id).correlate(None)
        listed = select(readers).where(
            readers.c.revision == documents.c.revision, readers.c.reader.in_(names)
        )
        named = documents.c.source_id.in_(own) | listed.exists()
    seen = select(sources.c.id).where(visible_to(user)).correlate(None)
    return documents.c.source_id.in_(seen) & (~documents.c.restricted | named)
