"""The full-text index on PostgreSQL: a `tsvector` of our own stems for each passage, under a GIN index."""

from collections import Counter

from sqlalchemy import Connection, text

from quor.knowledge.stems import stems_of

_BATCH = 200
_LONGEST = 500  # characters: a lexeme has under 2,048 bytes
_MOST_POSITIONS = 255
_SCHEMA = """
CREATE TABLE IF NOT EXISTS knowledge_words (
    passage_id bigint PRIMARY KEY REFERENCES knowledge_passages ON DELETE CASCADE,
    words tsvector NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_knowledge_words_words ON knowledge_words USING gin (words)"""
_NEW = text(f"""
SELECT id, context || ' ' || text FROM knowledge_passages
WHERE id > (SELECT coalesce(max(passage_id), 0) FROM knowledge_words) ORDER BY id LIMIT {_BATCH}""")
_ADD = text("""
INSERT INTO knowledge_words SELECT * FROM unnest(CAST(:ids AS bigint[]), CAST(:words AS tsvector[]))""")
# Marking the one word and dropping the rest is far quicker than unnesting them all.
_FIND = text("""
SELECT rtrim(string_agg(repeat(passage_id || ',', cardinality(positions)), ''), ',')
FROM knowledge_words, unnest(ts_filter(setweight(words, 'A', ARRAY[CAST(:stem AS text)]), '{a}'))
WHERE words @@ CAST(:lexeme AS tsquery)""")


def prepare(connection: Connection) -> None:
    connection.exec_driver_sql(_SCHEMA)


def add_new(connection: Connection) -> None:
    while rows := connection.execute(_NEW).all():
        ids, texts = zip(*rows, strict=True)
        connection.execute(_ADD, {"ids": [*ids], "words": [_tsvector(each) for each in stems_of(*texts)]})
        if len(rows) < _BATCH:
            break


def occurrences(connection: Connection, stem: str) -> str:
    stem = stem[:_LONGEST]
    return connection.scalar(_FIND, {"stem": stem, "lexeme": _quoted(stem)}) or ""


def _tsvector(stems: list[str]) -> str:
    """Only how often a word comes is needed, so its positions merely count."""
    return " ".join(
        f"{_quoted(stem)}:{','.join(map(str, range(1, min(count, _MOST_POSITIONS) + 1)))}"
        for stem, count in Counter(stem[:_LONGEST] for stem in stems).items()
    )


def _quoted(stem: str) -> str:
    return "'" + stem.replace("\\", "\\\\").replace("'", "''") + "'"
