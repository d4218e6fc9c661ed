"""A copy in memory of what ranking needs of every passage. It holds no text, and no permissions."""

import threading
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from quor.knowledge import fulltext, pgvector, stems
from quor.knowledge.embeddings import STORED_AS
from quor.knowledge.tables import passages, vectors

Numbers = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Postings = tuple[NDArray[np.int32], NDArray[np.uint16]]
"""The positions of the passages that have a word, and how often each has it."""

INDEXED = select(passages.c.id, passages.c.context + " " + passages.c.text)
_COMMON_FROM = 500  # passages
_MOST_CAUGHT_UP = 2000  # new passages; after more, it is quicker to look the common words up again
_BLOCK = 4096  # vectors; adding one copies no more than these
_COUNT = select(func.count()).select_from(passages)


def numbers_in(text: str | None) -> Numbers:
    return np.fromstring(text or "", np.int64, sep=",")


def _postings(ids: Numbers, occurrences: str) -> Postings:
    found, counts = np.unique(numbers_in(occurrences), return_counts=True)
    return np.searchsorted(ids, found).astype(np.int32), counts.astype(np.uint16)


def _none() -> Numbers:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Snapshot:
    """A passage is known by its position in these arrays. Some may have been deleted since: their
    revisions are gone, so they are readable to nobody."""

    ids: Numbers = field(default_factory=_none)
    revisions: Numbers = field(default_factory=_none)
    words: Numbers = field(default_factory=_none)
    blocks: tuple[tuple[Numbers, Floats], ...] = ()
    """Positions, and their vectors."""
    in_database: bool = False
    """The vectors are left to pgvector."""
    last_vector: int = 0
    common: dict[str, Postings] = field(default_factory=dict)
    """Common words take nearly all the time of a search, so each is looked up once."""

    def postings(self, connection: Connection, stem: str) -> Postings:
        found = self.common.get(stem) or _postings(self.ids, fulltext.occurrences(connection, stem))
        if len(found[0]) >= _COMMON_FROM:
            self.common[stem] = found
        return found

    def embedded(self) -> Mask:
        found = np.zeros(len(self.ids), bool)
        for positions, _ in self.blocks:
            found[positions] = True
        return found

    def similarities(self, vector: Floats) -> Floats:
        found = np.zeros(len(self.ids), np.float32)
        for positions, matrix in self.blocks:
            found[positions] = np.einsum("ij,j->i", matrix, vector)  # BLAS would start threads for each block
        return found

    def vectors_at(self, wanted: Numbers) -> Floats:
        """With zeros for those that have none."""
        found = np.zeros((len(wanted), self.blocks[0][1].shape[1]), np.float32)
        slots = np.full(len(self.ids), -1)
        slots[wanted] = np.arange(len(wanted))
        for positions, matrix in self.blocks:
            rows = np.flatnonzero(slots[positions] >= 0)
            found[slots[positions[rows]]] = matrix[rows]
        return found


class Index:
    def __init__(self, model: str) -> None:
        self._model = model
        self._snapshot = Snapshot()
        self._lock = threading.Lock()

    def current(self, connection: Connection) -> Snapshot:
        """This must be the first read of the transaction: the two are then of the same moment."""
        with self._lock:
            had, self._snapshot = self._snapshot, self._extended(connection, self._snapshot)
            size = len(self._snapshot.ids)
            if size > len(had.ids) > 0 and size > 2 * (connection.scalar(_COUNT) or 0):  # mostly deleted ones
                self._snapshot = self._extended(connection, Snapshot())
            return self._snapshot

    def _extended(self, connection: Connection, old: Snapshot) -> Snapshot:
        ids, revisions, words = old.ids, old.revisions, old.words
        query = select(passages.c.id, passages.c.revision, passages.c.words).order_by(passages.c.id)
        if rows := connection.execute(query.where(passages.c.id > int(ids[-1] if len(ids) else 0))).all():
            columns = zip((ids, revisions, words), zip(*rows, strict=True), strict=True)
            ids, revisions, words = (np.concatenate([had, new]) for had, new in columns)
        common = old.common.copy() if len(rows) <= _MOST_CAUGHT_UP else {}
        if rows and common:
            texts = connection.execute(INDEXED.where(passages.c.id >= rows[0].id))
            for stem, occurrences in stems.occurrences_in((row[0], row[1]) for row in texts).items():
                if stem in common:
                    (had, counts), (new, more) = common[stem], _postings(ids, occurrences)
                    common[stem] = np.concatenate([had, new]), np.concatenate([counts, more])
        if pgvector.in_use(connection):
            return Snapshot(ids, revisions, words, in_database=True, common=common if rows else old.common)
        blocks, last = [*old.blocks], old.last_vector
        news = select(vectors).where(vectors.c.id > last).order_by(vectors.c.id)
        for batch in connection.execute(news).partitions(_BLOCK):
            last = batch[-1].id
            if ours := [row for row in batch if row.model == self._model]:
                positions = np.searchsorted(ids, [row.passage_id for row in ours])
                stored = np.frombuffer(b"".join(row.vector for row in ours), STORED_AS)
                matrix = stored.reshape(len(ours), -1).astype(np.float32)
                if blocks and len(blocks[-1][0]) < _BLOCK:
                    before, theirs = blocks.pop()
                    positions, matrix = np.concatenate([before, positions]), np.concatenate([theirs, matrix])
                blocks.append((positions, matrix))
        return Snapshot(ids, revisions, words, tuple(blocks), False, last, common if rows else old.common)
