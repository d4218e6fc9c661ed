"""One search: what the user may read is settled first, in the transaction that finds the hits."""

from collections import Counter
from contextlib import suppress

import numpy as np
from sqlalchemy import ColumnElement, Connection, String, cast, func, select

from quor.accounts import User
from quor.knowledge.documents import DESCRIBED
from quor.knowledge.embeddings import Embedder, NoEmbeddings
from quor.knowledge.index import Index, numbers_in
from quor.knowledge.meanings import InDatabase, InMemory, Meanings
from quor.knowledge.ranking import Ranking
from quor.knowledge.records import KnowledgeAnswer, KnowledgeHit
from quor.knowledge.tables import documents, passages, readable_by, vectors
from quor.store import Database


class Search:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._index = Index(embedder.name)

    async def run(self, user: User | None, query: str, limit: int, per_document: int) -> KnowledgeAnswer:
        query, vector = query.encode(errors="replace").decode().replace("\0", " "), None
        ours = select(vectors.c.id).where(vectors.c.model == self._embedder.name).limit(1)
        if self._embedder.enabled and await self._database.value(ours):  # or it would wait for a download
            with suppress(NoEmbeddings):
                vector = await self._embedder.query(query)

        def find(connection: Connection) -> KnowledgeAnswer:
            index, allowed = self._index.current(connection), readable_by(user)
            revisions = select(func.aggregate_strings(cast(documents.c.revision, String), ",")).where(allowed)
            readable = np.isin(index.revisions, numbers_in(connection.scalar(revisions)))
            if not readable.any():
                return KnowledgeAnswer(hits=[])
            meanings: Meanings | None = None
            if vector and index.in_database:
                meanings = InDatabase(connection, index.ids, vector, self._embedder.name, allowed)
            elif vector:
                meanings = InMemory(index, vector, readable)
            embedded = int(meanings.embedded.sum()) if meanings else 0
            positions, scores = Ranking(connection, index, readable).best(
                query, meanings if embedded else None
            )
            chosen: dict[int, float] = {}
            taken: Counter[int] = Counter()
            for position, score in zip(positions, scores, strict=True):
                taken[revision := index.revisions[position]] += 1
                if taken[revision] <= per_document:
                    chosen[int(index.ids[position])] = round(float(score), 4)
                    if len(chosen) == limit:
                        break
            note = self._note(embedded, int(readable.sum()))
            return KnowledgeAnswer(hits=_hits(connection, allowed, chosen), note=note)

        return await self._database.read(find)

    def _note(self, embedded: int, readable: int) -> str:
        if not embedded:
            return (
                f"This search was by full text only. {self._embedder.problem or 'No vectors are ready yet.'}"
            )
        if embedded < readable:
            return (
                f"{readable - embedded:,} of {readable:,} passages were searched by full text only, so far."
            )
        return ""


def _hits(
    connection: Connection, allowed: ColumnElement[bool], scores: dict[int, float]
) -> list[KnowledgeHit]:
    found = (
        passages.c.id.label("row"),
        passages.c.number.label("passage"),
        passages.c.place,
        passages.c.text,
    )
    query = DESCRIBED.add_columns(*found).join(passages).where(passages.c.id.in_(scores), allowed)
    rows = {row["row"]: row for row in connection.execute(query).mappings()}
    return [KnowledgeHit(**rows[each], score=score) for each, score in scores.items()]
