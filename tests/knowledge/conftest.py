import pytest


@pytest.fixture(autouse=True)
def no_embeddings(monkeypatch, quor_home):
    monkeypatch.setenv("QUOR_EMBEDDING_MODEL", "none")
