"""The distinct words of each session's messages, which is all that a search needs of its log."""

from collections.abc import Iterable

from sqlalchemy import Column, ColumnElement, Connection, ForeignKey, String, Table, Text, exists, select

from quor.store import metadata

session_words = Table(
    "session_words",
    metadata,
    Column("session_id", String, ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    Column("words", Text, nullable=False),  # in lower case, with a space between
)


def add_words(connection: Connection, session_id: str, texts: Iterable[str]) -> None:
    known = connection.scalar(select(session_words.c.words).filter_by(session_id=session_id))
    words = " ".join(dict.fromkeys([*(known or "").split(), *_folded(" ".join(texts)).split()]))
    if known is None:
        connection.execute(session_words.insert().values(session_id=session_id, words=words))
    elif words != known:
        connection.execute(session_words.update().filter_by(session_id=session_id).values(words=words))


def mentions(session_id: ColumnElement[str], word: str) -> ColumnElement[bool]:
    """For a query over sessions: whether a message holds the word, as a part of one too, in any case."""
    holds = session_words.c.words.contains(_folded(word), autoescape=True)
    return exists().where(session_words.c.session_id == session_id, holds)


def _folded(text: str) -> str:
    return text.lower().replace("\0", " ")
