import io
import zlib

import numpy as np
import pytest

from quor import operations
from quor.doctor.database import database as examine
from quor.knowledge import pgvector
from quor.knowledge.embeddings import STORED_AS, Embedder
from quor.runtime import open_runtime
from quor.settings import load_settings
from tests.databases import new_postgresql, sql
from tests.knowledge.sources import Service, found, synced
from tests.postgresql import shared_server

QUERIES = ("days of leave", "carrying laptops", "what's 'Café'\0", "redundancy", "nowhere")


def meaning(text):
    """In place of the model: texts are alike if their words begin alike."""
    words = text.lower().split()
    vector = sum(np.random.default_rng(zlib.crc32(each[:3].encode())).normal(size=64) for each in words)
    return (vector / np.linalg.norm(vector)).astype(STORED_AS).tobytes()


@pytest.mark.sqlite
async def test_an_index_moves_from_sqlite_and_ranks_alike_with_and_without_pgvector(
    monkeypatch, tmp_path, caplog
):
    async def passages(self, texts):
        return [meaning(each) for each in texts]

    async def query(self, text):
        return meaning(text)

    async def answers(runtime):
        asked = [await runtime.knowledge.search(who, each) for who in (ann, None) for each in QUERIES]
        return [(each.note, [(hit.path, round(hit.score, 3)) for hit in each.hits]) for each in asked]

    def opened():
        return open_runtime(load_settings(embedding_model="any"))

    monkeypatch.setattr(Embedder, "passages", passages)
    monkeypatch.setattr(Embedder, "query", query)
    service = Service(monkeypatch)
    service.documents = {
        "leave": ("Everyone has 28 days of leave. Days may be carried over, five days at most.", {}),
        "laptops": ("Laptops are replaced within a day, in the cafe. " + "x" * 1300, {}),
        "terms": ("Redundancy: days of leave are paid out.", {"readers": frozenset({"ann@a.test"})}),
        "odd\0name": ("Leaving drinks are on carpets.", {}),
        "long": ("A lapwing, by day.", {"key": np.random.default_rng(0).bytes(3000).hex()}),
    }
    async with opened() as runtime:
        ann = await runtime.users.add("ann@a.test", "admin")
        source = await synced(runtime.knowledge, "website", ann, url="https://a.test")
        expected = await answers(runtime)
    assert (expected[3][1][0][0], "terms" in str(expected[len(QUERIES) :])) == ("terms", False)
    await operations.back_up(backup := io.BytesIO(), keys=True)

    monkeypatch.setenv("QUOR_HOME", str(tmp_path / "second"))
    with new_postgresql(monkeypatch, migrated=False) as url:
        pgvector._warn.cache_clear()
        await operations.restore(io.BytesIO(backup.getvalue()))
        assert "CREATE EXTENSION vector" in caplog.text
        assert ((finding := examine()).status, finding.fix) == ("warning", pgvector.FIX)
        async with opened() as one, opened() as other:
            assert await answers(one) == expected

            shared_server().run("CREATE EXTENSION vector", url)
            service.fetched.clear()
            await other.knowledge.syncs.run(source.id)
            assert (service.fetched, sql("SELECT count(*) FROM knowledge_embeddings")) == ([], [(5,)])
            assert (await answers(one), examine().status) == (expected, "ok")

            service.documents["new"] = ("Sabbaticals last a year.", {})  # numbered after what was restored
            del service.documents["leave"]
            await other.knowledge.syncs.run(source.id)
            assert await found(one.knowledge, "sabbatical") == ["new"]
            assert "leave" not in await found(one.knowledge, "days of leave")
            assert sql("SELECT count(*) FROM knowledge_embeddings NATURAL JOIN knowledge_words") == [(5,)]
