"""Model calls leave by the same way as everything else on the host."""

import json
from types import SimpleNamespace

import pytest

from quor.models import ModelError, ollama
from tests.fakes.model import say
from tests.fakes.web import Reply
from tests.models.prompts import ask

REMOTE = SimpleNamespace(name="remote", url="https://models.test/v1")


@pytest.fixture
def remote(web, server):
    step = say("From afar", usage=(1, 0, 1))
    events = [*server.content(step), *server.finish(step)]
    stream = "".join(f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n" for each in events)
    web.pages[f"{REMOTE.url}/chat/completions"] = Reply(stream, headers={"Content-Type": "text/event-stream"})
    return web


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
async def test_the_proxy_and_the_bundle_are_used(remote, connect, monkeypatch, variable):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setenv(variable, remote.env["SSL_CERT_FILE"])
    assert (await ask(await connect(REMOTE))).message.text == "From afar"
    assert remote.tunnels == ["models.test:443"]


async def test_ollama_is_asked_with_the_same_bundle(web, monkeypatch):
    web.pages["https://ollama.test/api/tags"] = Reply(json.dumps({"models": [{"name": "far"}]}))
    web.pages["https://ollama.test/api/show"] = Reply(json.dumps({"capabilities": ["completion"]}))
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)
    assert await ollama.chat_models("https://ollama.test") == []
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", web.env["SSL_CERT_FILE"])
    assert await ollama.chat_models("https://ollama.test") == ["far"]


async def test_another_authority_is_refused(remote, connect):
    remote.untrusted.add("models.test")
    with pytest.raises(ModelError, match="certificate verify failed"):
        await ask(await connect(REMOTE))
    assert remote.visits == []


async def test_a_server_on_loopback_is_reached_directly(web, server, connect, monkeypatch):
    monkeypatch.setenv("no_proxy", "elsewhere.test")
    server.script(say("From here"))
    assert (await ask(await connect(server))).message.text == "From here"
    assert (web.tunnels, web.visits) == ([], [])


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("SSL_CERT_FILE", "/dev/null", "SSL_CERT_FILE"),
        ("https_proxy", "gopher://me:hush@proxy.test", "proxy"),
    ],
)
async def test_a_bad_setting_is_named(web, connect, monkeypatch, variable, value, words):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ModelError, match=words) as raised:
        await connect(REMOTE)
    assert "hush" not in str(raised.value)
