"""All that is particular to SQLite's FTS5.

It stems words and finds them, and does not rank: its own BM25 counts every row, so a score would tell of
documents that the user may not read.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from sqlalchemy import Connection

from quor.store import Database

_TOKENS = "tokenize = 'porter unicode61 remove_diacritics 2'"
_SCHEMA = (
    f"""VIRTUAL TABLE IF NOT EXISTS knowledge_text
    USING fts5(context, text, content = knowledge_passages, content_rowid = id, columnsize = 0, {_TOKENS})""",
    "VIRTUAL TABLE IF NOT EXISTS knowledge_words USING fts5vocab(knowledge_text, instance)",
    """TRIGGER IF NOT EXISTS knowledge_text_add AFTER INSERT ON knowledge_passages BEGIN
    INSERT INTO knowledge_text (rowid, context, text) VALUES (new.id, new.context, new.text); END""",
    """TRIGGER IF NOT EXISTS knowledge_text_drop AFTER DELETE ON knowledge_passages BEGIN
    INSERT INTO knowledge_text (knowledge_text, rowid, context, text)
    VALUES ('delete', old.id, old.context, old.text); END""",
)


def prepare(connection: Connection) -> None:
    """Before the first passage is stored. From then on the index follows the table by itself."""
    for statement in _SCHEMA:
        connection.exec_driver_sql(f"CREATE {statement}")


def rebuild(connection: Connection) -> None:
    """For passages that were stored before there was an index, as in a restore."""
    if connection.exec_driver_sql("SELECT 1 FROM knowledge_sources").first():
        prepare(connection)
        connection.exec_driver_sql("INSERT INTO knowledge_text (knowledge_text) VALUES ('rebuild')")


async def purge(database: Database) -> None:
    """The index keeps a deleted passage's words until its parts are merged into one. That is done a little
    at a time, so that other writes get their turn."""

    def merge(connection: Connection) -> bool:
        run = connection.exec_driver_sql
        if not run("SELECT 1 FROM sqlite_master WHERE name = 'knowledge_text'").first():
            return False
        before = run("SELECT total_changes()").scalar_one()
        run("INSERT INTO knowledge_text (knowledge_text, rank) VALUES ('merge', ?)", (pages,))
        return bool(run("SELECT total_changes()").scalar_one() - before > 1)

    pages = -200  # a negative count begins a merge of everything, and a positive one carries it on
    while await database.write(merge):
        pages = 200


def stems_of(*texts: str) -> list[list[str]]:
    """Each one's words in order, as the index spells them."""
    stems: list[list[str]] = [[] for _ in texts]
    with _indexed(enumerate(texts)) as scratch:
        for number, stem in scratch.execute("SELECT doc, term FROM words ORDER BY offset"):
            stems[number].append(stem)
    return stems


def occurrences(connection: Connection, stem: str) -> str:
    """A passage's id for each time that it has the word, with commas between: far quicker than rows."""
    query = "SELECT group_concat(doc) FROM knowledge_words WHERE term = ?"
    return connection.exec_driver_sql(query, (stem,)).scalar() or ""


def occurrences_in(texts: Iterable[tuple[int, str]]) -> dict[str, str]:
    """The same for every word, among these passages alone."""
    with _indexed(texts) as scratch:
        return dict(scratch.execute("SELECT term, group_concat(doc) FROM words GROUP BY term"))


@contextmanager
def _indexed(texts: Iterable[tuple[int, str]]) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(f"CREATE VIRTUAL TABLE given USING fts5(text, {_TOKENS})")
        scratch.execute("CREATE VIRTUAL TABLE words USING fts5vocab(given, instance)")
        scratch.executemany("INSERT INTO given (rowid, text) VALUES (?, ?)", texts)
        yield scratch
