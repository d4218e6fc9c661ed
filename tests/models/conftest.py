import os
import socket
from contextlib import AsyncExitStack

import pytest

from quor.models import ModelSpec, open_model
from tests.fakes.model import ScriptedModel
from tests.models.prompts import KEY

PREFIXES = ("QUOR_", "ANTHROPIC_", "OPENAI_", "GOOGLE_", "GEMINI_", "OPENROUTER_", "AZURE_", "OLLAMA_")


@pytest.fixture
def closed_port():
    """Bound, so that nothing else takes it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, closed_port):
    for name in list(os.environ):
        if name.startswith(PREFIXES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed_port}")
    monkeypatch.setattr("quor.models.client.FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
async def connect():
    """Opens a model on a stand-in, and closes it after the test."""
    async with AsyncExitStack() as opened:

        async def connect(server, provider="compatible", **fields):
            url = server.origin if provider in ("anthropic", "google", "azure") else server.url
            fields = {"name": server.name, "base_url": url, "api_key": KEY, **fields}
            model = await open_model(ModelSpec(provider=provider, **fields), lambda _: None)
            opened.push_async_callback(model.aclose)
            return model

        yield connect
