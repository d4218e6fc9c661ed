"""All that is particular to SQLite's FTS5.

It stems words and finds them, and does not rank: its own BM25 counts every row, so a score would tell of
documents that the user may not read.
"""

import sqlite3
from contextlib import closing

from sqlalchemy import Connection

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


def stems_of(text: str) -> list[str]:
    """Its words in order, as the index spells them."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(f"CREATE VIRTUAL TABLE given USING fts5(text, {_TOKENS})")
        scratch.execute("CREATE VIRTUAL TABLE words USING fts5vocab(given, instance)")
        scratch.execute("INSERT INTO given VALUES (?)", (text,))
        return [stem for (stem,) in scratch.execute("SELECT term FROM words ORDER BY offset")]


def occurrences(connection: Connection, stem: str) -> str:
    """A passage's id for each time that it has the word, with commas between: far quicker than rows."""
    query = "SELECT group_concat(doc) FROM knowledge_words WHERE term = ?"
    return connection.exec_driver_sql(query, (stem,)).scalar() or ""
