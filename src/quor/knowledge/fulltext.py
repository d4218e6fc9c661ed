"""The full-text index: FTS5 here, and PostgreSQL's in `tsvectors`.

It finds words, and does not rank: its own BM25 counts every row, so a score would tell of documents that the
user may not read.
"""

from sqlalchemy import Connection

from quor.knowledge import tsvectors
from quor.knowledge.stems import TOKENS
from quor.store import Database

_SCHEMA = (
    f"""VIRTUAL TABLE IF NOT EXISTS knowledge_text
    USING fts5(context, text, content = knowledge_passages, content_rowid = id, columnsize = 0, {TOKENS})""",
    "VIRTUAL TABLE IF NOT EXISTS knowledge_words USING fts5vocab(knowledge_text, instance)",
    """TRIGGER IF NOT EXISTS knowledge_text_add AFTER INSERT ON knowledge_passages BEGIN
    INSERT INTO knowledge_text (rowid, context, text) VALUES (new.id, new.context, new.text); END""",
    """TRIGGER IF NOT EXISTS knowledge_text_drop AFTER DELETE ON knowledge_passages BEGIN
    INSERT INTO knowledge_text (knowledge_text, rowid, context, text)
    VALUES ('delete', old.id, old.context, old.text); END""",
)


def prepare(connection: Connection) -> None:
    """Before the first passage is stored. Whatever is deleted then leaves the index by itself."""
    if _postgresql(connection):
        tsvectors.prepare(connection)
        return
    for statement in _SCHEMA:
        connection.exec_driver_sql(f"CREATE {statement}")


def add_new(connection: Connection) -> None:
    """After passages have been stored. SQLite has a trigger for it."""
    if _postgresql(connection):
        tsvectors.add_new(connection)


def rebuild(connection: Connection) -> None:
    """For passages that were stored before there was an index, as in a restore."""
    if connection.exec_driver_sql("SELECT 1 FROM knowledge_sources").first():
        prepare(connection)
        if _postgresql(connection):
            tsvectors.add_new(connection)
        else:
            connection.exec_driver_sql("INSERT INTO knowledge_text (knowledge_text) VALUES ('rebuild')")


async def purge(database: Database) -> None:
    """The index keeps a deleted passage's words until its parts are merged into one. That is done a little
    at a time, so that other writes get their turn. PostgreSQL's vacuum does the same by itself."""

    def merge(connection: Connection) -> bool:
        run = connection.exec_driver_sql
        if (
            _postgresql(connection)
            or not run("SELECT 1 FROM sqlite_master WHERE name = 'knowledge_text'").first()
        ):
            return False
        before = run("SELECT total_changes()").scalar_one()
        run("INSERT INTO knowledge_text (knowledge_text, rank) VALUES ('merge', ?)", (pages,))
        return bool(run("SELECT total_changes()").scalar_one() - before > 1)

    pages = -200  # a negative count begins a merge of everything, and a positive one carries it on
    while await database.write(merge):
        pages = 200


def occurrences(connection: Connection, stem: str) -> str:
    """A passage's id for each time that it has the word, with commas between: far quicker than rows."""
    if _postgresql(connection):
        return tsvectors.occurrences(connection, stem)
    query = "SELECT group_concat(doc) FROM knowledge_words WHERE term = ?"
    return connection.exec_driver_sql(query, (stem,)).scalar() or ""


def _postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
