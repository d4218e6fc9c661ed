import subprocess
import sys

import pytest

from quor.models import ModelError, ModelSettings, available_models, choose_model, ollama
from tests.fakes.providers import ScriptedOllama

SERVER = {"QUOR_BASE_URL": "http://models.test/v1", "QUOR_MODEL": "qwen3:8b"}
KEYS = {"ANTHROPIC_API_KEY": "a", "OPENAI_API_KEY": "o"}
AZURE = {
    "AZURE_OPENAI_API_KEY": "z",
    "AZURE_OPENAI_ENDPOINT": "https://r.test",
    "AZURE_OPENAI_DEPLOYMENT": "d",
}


@pytest.fixture
def settings(monkeypatch):
    def settings(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return ModelSettings()

    return settings


@pytest.mark.parametrize(
    ("variables", "wanted", "chosen", "key"),
    [
        ({}, None, "embedded:auto", None),
        ({"QUOR_MODEL": "", "QUOR_BASE_URL": "", "OPENAI_API_KEY": ""}, None, "embedded:auto", None),
        (KEYS, None, "anthropic:claude-sonnet-5-5", "a"),
        (KEYS, "openai", "openai:gpt-6.1-terra", "o"),
        ({"GEMINI_API_KEY": "g"}, None, "google:gemini-3.8-flash", "g"),
        (AZURE, None, "azure:d", "z"),
        (KEYS | {"QUOR_MODEL": "openai:gpt-5"}, None, "openai:gpt-5", "o"),
        (KEYS | {"QUOR_MODEL_FOLDER": "/models/mine"}, None, "embedded:/models/mine", None),
        (KEYS | SERVER, None, "compatible:qwen3:8b", None),
        (SERVER | {"QUOR_API_KEY": "q"}, "llama:70b", "compatible:llama:70b", "q"),
        (SERVER | {"QUOR_MODEL": "openai:gpt-5"}, None, "compatible:openai:gpt-5", None),
        # QUOR_API_KEY goes only to the model that it was set for.
        (KEYS | {"QUOR_MODEL": "openai:gpt-5", "QUOR_API_KEY": "q"}, None, "openai:gpt-5", "q"),
        (KEYS | {"QUOR_MODEL": "openai:gpt-5", "QUOR_API_KEY": "q"}, "anthropic:x", "anthropic:x", "a"),
        (KEYS | SERVER | {"QUOR_API_KEY": "q"}, "anthropic:x", "anthropic:x", "a"),
    ],
)
async def test_the_choice_and_its_key(settings, variables, wanted, chosen, key):
    spec = await choose_model(settings(variables), wanted)
    assert spec.id == chosen
    assert (spec.api_key and spec.api_key.get_secret_value()) == key
    assert await choose_model(ModelSettings(), spec.id) == spec


@pytest.mark.parametrize(
    ("variables", "wanted", "way_out"),
    [
        ({"QUOR_BASE_URL": "http://models.test/v1"}, None, "QUOR_MODEL is not"),
        ({}, "gpt-5", "Write provider:name"),
        ({}, "anthropic:claude-sonnet-5-5", "Set ANTHROPIC_API_KEY"),
        ({}, "compatible:qwen3", "Set QUOR_BASE_URL"),
        ({}, "ollama", "set OLLAMA_HOST"),
    ],
)
async def test_half_a_setting_names_the_other_half(settings, variables, wanted, way_out):
    with pytest.raises(ModelError, match=way_out):
        await choose_model(settings(variables), wanted)


async def test_ollama_comes_after_keys_and_offers_tool_callers_first(settings):
    models = {"embed": ["embedding"], "plain": ["completion"], "able": ["completion", "tools"]}
    with ScriptedOllama(models) as server:
        assert (await choose_model(settings({"OLLAMA_HOST": server.origin}))).id == "ollama:able"
        specs = await available_models(settings({"OPENAI_API_KEY": "o"}))
    assert [spec.id for spec in specs] == [
        "openai:gpt-6.1-terra",
        "ollama:able",
        "ollama:plain",
        "embedded:auto",
    ]


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("[::1]", "http://[::1]:11434"),
        ("box:8000", "http://box:8000"),
        ("https://box/", "https://box"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, address):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama.address() == address


def test_only_the_sdk_in_use_is_imported(server):
    program = f"""
import asyncio, sys
from quor.models import ModelSpec, open_model
heavy = lambda: print(sorted({{"pydantic_ai", "openai", "anthropic", "google.genai"}} & set(sys.modules)))
heavy()
asyncio.run(open_model(ModelSpec(provider="compatible", name="m", base_url="{server.url}"), print))
heavy()
"""
    lines = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert lines == ["[]", "['openai', 'pydantic_ai']"]
