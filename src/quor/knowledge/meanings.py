"""How like a query each passage is, from the copy in memory or from pgvector."""

from typing import Protocol

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from quor.knowledge import pgvector
from quor.knowledge.embeddings import STORED_AS
from quor.knowledge.index import Floats, Mask, Numbers, Snapshot
from quor.knowledge.tables import vectors

_PAIRS = np.dtype([("id", ">i8"), ("similarity", ">f8")])


class Meanings(Protocol):
    """For one search. Passages are known by their positions in the snapshot."""

    query: Floats
    embedded: Mask
    similar: Floats

    def vectors_at(self, wanted: Numbers) -> Floats:
        """With zeros for those that have none."""


class InMemory:
    def __init__(self, index: Snapshot, query: bytes, readable: Mask) -> None:
        self.query = np.frombuffer(query, STORED_AS).astype(np.float32)
        self.embedded = index.embedded() & readable
        self.similar = index.similarities(self.query)
        self._index = index

    def vectors_at(self, wanted: Numbers) -> Floats:
        return self._index.vectors_at(wanted)


class InDatabase:
    def __init__(
        self, connection: Connection, ids: Numbers, query: bytes, model: str, allowed: ColumnElement[bool]
    ) -> None:
        self.query = np.frombuffer(query, STORED_AS).astype(np.float32)
        self.embedded, self.similar = np.zeros(len(ids), bool), np.zeros(len(ids), np.float32)
        found = np.frombuffer(connection.scalar(pgvector.similarities(query, model, allowed)) or b"", _PAIRS)
        positions = np.searchsorted(ids, found["id"])
        self.embedded[positions], self.similar[positions] = True, found["similarity"]
        self._connection, self._ids = connection, ids

    def vectors_at(self, wanted: Numbers) -> Floats:
        slots = {int(self._ids[each]): slot for slot, each in enumerate(wanted) if self.embedded[each]}
        found = np.zeros((len(wanted), len(self.query)), np.float32)
        query = select(vectors.c.passage_id, vectors.c.vector).where(vectors.c.passage_id.in_(slots))
        for passage_id, stored in self._connection.execute(query):
            found[slots[passage_id]] = np.frombuffer(stored, STORED_AS)
        return found
