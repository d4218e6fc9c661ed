"""Vectors in PostgreSQL's pgvector, so that servers need not each keep them all in memory.

They are compared one by one, among those that the user may read. An approximate index would be searched
before permissions are applied, so that others' documents could crowd a user's own out.
"""

import functools
import logging
import math
import struct

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    MetaData,
    Select,
    String,
    Table,
    func,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError

from quor.knowledge.tables import documents, passages, vectors
from quor.store import Database

logger = logging.getLogger(__name__)

MISSING = (
    "This database has no pgvector 0.7 or later, so each server keeps knowledge's vectors in its memory."
)
FIX = "Install pgvector on PostgreSQL's machine, then run `CREATE EXTENSION vector` in it as a superuser."

_BATCH = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS knowledge_embeddings (
    id bigint PRIMARY KEY REFERENCES knowledge_vectors ON DELETE CASCADE,
    passage_id bigint NOT NULL,
    revision bigint NOT NULL,
    model text NOT NULL,
    embedding halfvec NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_knowledge_embeddings_revision ON knowledge_embeddings (revision)"""
_copies = Table(  # made again from `vectors`, so neither migrations nor backups know it
    "knowledge_embeddings",
    MetaData(),
    *(Column(name, BigInteger) for name in ("id", "passage_id", "revision")),
    Column("model", String),
    Column("embedding"),
)
_ADD = text("""
INSERT INTO knowledge_embeddings SELECT * FROM unnest(CAST(:ids AS bigint[]), CAST(:passages AS bigint[]),
    CAST(:revisions AS bigint[]), CAST(:models AS text[]), CAST(:embeddings AS halfvec[]))""")
_IN_USE = text("SELECT 1 FROM pg_class WHERE oid = to_regclass('knowledge_embeddings')")


def installed(connection: Connection) -> bool:
    return connection.scalar(select(func.to_regtype("halfvec"))) is not None


def in_use(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql" and bool(connection.scalar(_IN_USE))


def copy_new(connection: Connection) -> bool:
    """Some of the vectors that pgvector lacks. Returns whether there may be more."""
    if connection.dialect.name != "postgresql" or not (in_use(connection) or _prepare(connection)):
        return False
    last = select(func.coalesce(func.max(_copies.c.id), 0)).scalar_subquery()
    query = select(vectors.c.id, passages.c.id, passages.c.revision, vectors.c.model, vectors.c.vector)
    query = query.join_from(vectors, passages).where(vectors.c.id > last).order_by(vectors.c.id)
    if rows := connection.execute(query.limit(_BATCH)).all():
        *rest, stored = map(list, zip(*rows, strict=True))
        values = dict(zip(("ids", "passages", "revisions", "models"), rest, strict=True))
        connection.execute(_ADD, values | {"embeddings": [_literal(each) for each in stored]})
    return len(rows) == _BATCH


async def copy_all(database: Database) -> None:
    while database.shared and await database.write(copy_new):
        pass


def similarities(vector: bytes, model: str, allowed: ColumnElement[bool]) -> Select[bytes]:
    """For each readable passage, its id in 8 bytes and its similarity in 8: far quicker than rows."""
    wanted = text("CAST(:wanted AS halfvec)").bindparams(wanted=_literal(vector))
    similarity = func.inner_product(_copies.c.embedding, wanted)
    pair = func.int8send(_copies.c.passage_id).op("||")(func.float8send(similarity))
    readable = _copies.c.revision.in_(select(documents.c.revision).where(allowed))
    return select(func.string_agg(pair, b"")).where(_copies.c.model == model, readable)


def _prepare(connection: Connection) -> bool:
    try:
        with connection.begin_nested():
            if not installed(connection):
                connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")  # if our user may
            connection.exec_driver_sql(_SCHEMA)
    except DBAPIError as error:
        if error.connection_invalidated:
            raise
        _warn()
        return False
    return True


@functools.cache
def _warn() -> None:
    logger.warning("%s %s", MISSING, FIX)


def _literal(stored: bytes) -> str:
    # pgvector refuses NaN, and one such vector would hold up all that come after it.
    numbers = (each if math.isfinite(each) else 0 for each in struct.unpack(f"<{len(stored) // 2}e", stored))
    return f"[{','.join(map('{:.5g}'.format, numbers))}]"  # five digits tell any two halves apart
