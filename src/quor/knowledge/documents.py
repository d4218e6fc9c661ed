"""Storing documents, and reading them back for a user."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from quor.accounts import User
from quor.errors import NotFound
from quor.knowledge import fulltext
from quor.knowledge.extraction import Section
from quor.knowledge.records import DocumentListing, KnowledgeDocument, Passage, WholeDocument
from quor.knowledge.tables import documents, passages, readable_by, readers, sources
from quor.store import Database

_SHOWN = documents.c["id", "source_id", "path", "title", "url", "modified_at", "problem"]
DESCRIBED = select(*_SHOWN, sources.c.name.label("source"), sources.c.kind).join_from(documents, sources)
NO_SUCH_DOCUMENT = "There is no such document. It may have been removed from its source."


def replace(
    connection: Connection, row: Mapping[str, Any], names: Collection[str], pieces: Sequence[Section]
) -> None:
    """A new revision, whose passages have no vectors yet."""
    connection.execute(documents.delete().where(documents.c.id == row["id"]))
    insert = documents.insert().values({**row, "passages": len(pieces)}).returning(documents.c.revision)
    revision = connection.execute(insert).scalar_one()
    _name_readers(connection, revision, names)
    about = dict.fromkeys([row["title"], PurePosixPath(row["path"]).stem])
    rows = []
    for number, piece in enumerate(pieces, 1):
        context = " ".join(about | {piece.place: None})
        words = len(context.split()) + len(piece.text.split())
        rows.append(dict(piece, revision=revision, number=number, words=words, context=context))
    if rows:  # with `returning` they go in one statement, and the full-text index is written once
        connection.execute(passages.insert().returning(passages.c.id), rows)
        fulltext.add_new(connection)


def amend(connection: Connection, row: Mapping[str, Any], names: Collection[str]) -> None:
    """For changes that leave the passages as they are."""
    change = documents.update().where(documents.c.id == row["id"]).values(dict(row))
    if revision := connection.scalar(change.returning(documents.c.revision)):
        connection.execute(readers.delete().filter_by(revision=revision))
        _name_readers(connection, revision, names)


def pieces_of(connection: Connection, document_id: str) -> list[Section]:
    query = select(passages.c.place, passages.c.text).join(documents).where(documents.c.id == document_id)
    return [Section(**row) for row in connection.execute(query.order_by(passages.c.number)).mappings()]


async def remove(database: Database, ids: Sequence[str]) -> None:
    for start in range(0, len(ids), 50):  # other writers get their turn in between
        await database.execute(documents.delete().where(documents.c.id.in_(ids[start : start + 50])))


def whole(connection: Connection, user: User | None, document_id: str) -> WholeDocument:
    query = DESCRIBED.where(documents.c.id == document_id, readable_by(user))
    if not (row := connection.execute(query).mappings().first()):
        raise NotFound(NO_SUCH_DOCUMENT)
    pieces = enumerate(pieces_of(connection, document_id), 1)
    return WholeDocument(**row, passages=[Passage(number=n, place=p.place, text=p.text) for n, p in pieces])


def listing(
    connection: Connection, user: User | None, source_id: str, *, problems: bool, offset: int, limit: int
) -> DocumentListing:
    wanted: ColumnElement[bool] = (documents.c.source_id == source_id) & readable_by(user)
    if problems:
        wanted &= documents.c.problem != ""
    query = DESCRIBED.where(wanted).order_by(documents.c.path, documents.c.id).offset(offset).limit(limit)
    return DocumentListing(
        documents=[KnowledgeDocument(**row) for row in connection.execute(query).mappings()],
        total=connection.execute(select(func.count()).select_from(documents).where(wanted)).scalar_one(),
    )


def _name_readers(connection: Connection, revision: int, names: Collection[str]) -> None:
    if names:
        connection.execute(readers.insert(), [{"revision": revision, "reader": name} for name in names])
