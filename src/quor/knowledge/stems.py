"""Splits text into stemmed words. FTS5 does it in memory, so that ranking is the same on every database."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

TOKENS = "tokenize = 'porter unicode61 remove_diacritics 2'"


def stems_of(*texts: str) -> list[list[str]]:
    """Each one's words in order, as the index spells them."""
    stems: list[list[str]] = [[] for _ in texts]
    with _indexed(enumerate(texts)) as scratch:
        for number, stem in scratch.execute("SELECT doc, term FROM words ORDER BY offset"):
            stems[number].append(stem)
    return stems


def occurrences_in(texts: Iterable[tuple[int, str]]) -> dict[str, str]:
    """For every word, a passage's id for each time that it has it, with commas between."""
    with _indexed(texts) as scratch:
        return dict(scratch.execute("SELECT term, group_concat(doc) FROM words GROUP BY term"))


@contextmanager
def _indexed(texts: Iterable[tuple[int, str]]) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(f"CREATE VIRTUAL TABLE given USING fts5(text, {TOKENS})")
        scratch.execute("CREATE VIRTUAL TABLE words USING fts5vocab(given, instance)")
        scratch.executemany("INSERT INTO given (rowid, text) VALUES (?, ?)", texts)
        yield scratch
