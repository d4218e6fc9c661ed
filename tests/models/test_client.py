"""What is the same for every provider, tried on Chat Completions."""

import asyncio
import gc
import json

import pytest
from pydantic_ai.models.openai import OpenAIChatModel

from quor.models import ModelError
from quor.models.history import PerMessage
from tests.fakes.model import call, http_error, say
from tests.fakes.providers import ScriptedOllama
from tests.models.prompts import ask, picture, results, retries, shown, user


async def test_retries_back_off_and_end(server, connect):
    server.respond = lambda _: http_error(503, "Busy")
    with pytest.raises(ModelError, match=r"failed \(503: Busy\)\. Try again later"):
        await ask(await connect(server), progress=(progress := []))
    waits = [retry.wait for retry in retries(progress)]
    assert waits == sorted(waits)
    assert len(server.requests) == len(waits) + 1 == 6


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (http_error(404, "No such model"), "has no model 'scripted'.*QUOR_MODEL"),
        (
            http_error(429, body={"error": {"code": "insufficient_quota", "message": "Pay"}}),
            "quota.*Add credit",
        ),
        (http_error(429, headers={"Retry-After": 3600}), "a wait of 3600 seconds"),
        (http_error(400, "gemma does not support tools"), "QUOR_TOOL_CALLING=false"),
        (http_error(405, body="<html>\n\x1b[31mNot allowed</html>"), r"405: <html> \[31mNot allowed"),
    ],
)
async def test_what_waiting_cannot_mend_is_not_retried(server, connect, step, words):
    server.script(step)
    with pytest.raises(ModelError, match=words):
        await ask(await connect(server))
    assert len(server.requests) == 1


async def test_a_web_page_in_place_of_a_model(server, connect):
    server.respond = lambda _: http_error(200, body="<html>Welcome</html>")
    with pytest.raises(ModelError, match="did not answer as a model does"):
        await ask(await connect(server))


@pytest.mark.parametrize(
    "url", ["localhost:8000/v1", "http://", "http://box:port/v1", "http://box:99999", None]
)
async def test_a_malformed_address_is_found_on_opening(server, connect, url):
    with pytest.raises(ModelError, match="Set QUOR_BASE_URL"):
        await connect(server, base_url=url)


async def test_a_pasted_key_is_trimmed_and_a_mangled_one_refused(server, connect):
    server.script(say("Hi"))
    await ask(await connect(server, api_key=" secret\n"))
    assert server.headers[0]["authorization"] == "Bearer secret"
    with pytest.raises(ModelError, match="Copy it again"):
        await connect(server, api_key="sec…ret")


async def test_the_openai_key_does_not_reach_another_server(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    server.script(say("Hi"))
    await ask(await connect(server, api_key=None))
    assert "for-openai-only" not in json.dumps(server.headers)


@pytest.mark.parametrize(
    "refusal", [http_error(400, "Bad content"), http_error(500, "image input is not supported")]
)
async def test_a_text_only_server_gets_words_in_place_of_images(server, connect, refusal):
    server.respond = lambda body: refusal if "image_url" in json.dumps(body) else say("Fine.")
    model = await connect(server)
    assert (await ask(model, picture())).message.text == "Fine."
    assert "cannot see it" in server.requests[1]["messages"][-1]["content"]
    assert not model.sees_images

    await ask(model, picture())
    assert len(server.requests) == 3


async def test_one_bad_image_does_not_blind_the_model(server, connect):
    server.script(
        say("A chart."), http_error(400, "Could not process image"), say("Unreadable."), say("Next.")
    )
    model = await connect(server)
    await ask(model, picture())
    await ask(model, bad := picture())
    await ask(model, bad, picture())
    assert model.sees_images
    assert json.dumps(server.requests[3]).count("data:image/png") == 1


async def test_tokens_are_estimated_when_the_server_reports_none(server, connect):
    server.script(say("word " * 80, usage=(0, 0, 0)))
    reply = await ask(await connect(server), user("word " * 800))
    assert 1000 < reply.input_tokens < 1100
    assert 100 <= reply.output_tokens < 110


async def test_concurrent_callers_each_get_their_own_reply(server, connect):
    server.respond = lambda body: say(body["messages"][-1]["content"] * 20)
    model, heard = await connect(server), {word: [] for word in ("ash", "birch", "cedar", "elm")}
    await asyncio.gather(*(ask(model, user(word), progress=progress) for word, progress in heard.items()))
    assert all(shown(progress) == word * 20 for word, progress in heard.items())


async def test_the_fast_path_sends_what_the_stock_class_sends(server, connect, monkeypatch):
    server.respond = lambda _: say("Looking.", call("bash", command="ls"), thinking="Hm.")
    fast, history = await connect(server), [user("Hello")]
    for _ in range(3):
        reply = await ask(fast, *history)
        history += [reply.message, results(reply), picture()]
    await ask(fast, *history)
    monkeypatch.setattr("quor.models.chat.ChatModel", OpenAIChatModel)
    await ask(await connect(server), *history)
    assert server.requests[-1] == server.requests[-2]


def test_cached_work_goes_with_its_message():
    cache, message = PerMessage(), user("Hello")
    cache.put(message, "mapped")
    assert cache.by_id == {id(message): "mapped"}
    del message
    gc.collect()
    assert cache.by_id == {}


async def test_ollama_says_what_its_model_can_do(connect):
    with ScriptedOllama({"able:latest": ["completion", "tools"]}, window=16384) as server:
        model = await connect(server, "ollama", name="able:latest", context_window=100_000)
        assert (model.context_window, model.small, model.sees_images) == (16384, True, False)
        server.script(call("bash", command="ls"))
        reply = await ask(model)
        assert (reply.message.tool_calls[0].tool_name, reply.cost) == ("bash", 0)
        with pytest.raises(ModelError, match="ollama pull missing"):
            await connect(server, "ollama", name="missing")
