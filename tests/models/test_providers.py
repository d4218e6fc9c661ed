"""Every provider, through its real SDK, against a stand-in that speaks its dialect."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from pydantic_ai.messages import ModelMessagesTypeAdapter

from quor.models import ContextOverflow, ModelError, ThinkingDelta
from tests.fakes import model as fake
from tests.fakes.model import ScriptedModel, call, say
from tests.fakes.providers import ScriptedAnthropic, ScriptedGoogle, ScriptedResponses
from tests.models.prompts import KEY, ask, picture, results, retries, shown, user

STAND_INS = {
    "compatible": ScriptedModel,
    "openrouter": ScriptedModel,
    "anthropic": ScriptedAnthropic,
    "openai": ScriptedResponses,
    "azure": ScriptedResponses,
    "google": ScriptedGoogle,
}


def only(*providers):
    return pytest.mark.parametrize("link", providers, indirect=True)


@pytest.fixture(params=STAND_INS)
async def link(request, connect):
    provider = request.param
    with STAND_INS[provider]() as server:
        if provider == "openrouter":
            server.name = "anthropic/claude-sonnet-5.5"
        yield SimpleNamespace(provider=provider, server=server, model=await connect(server, provider))


async def test_text_calls_and_usage_arrive(link):
    calls = call("bash", command="ls"), call("bash", command="echo 報告")
    link.server.script(say("Let me look at both.", *calls, usage=(1000, 600, 50)))
    reply = await ask(link.model, progress=(progress := []))

    assert shown(progress) == reply.message.text == "Let me look at both."
    assert [each.args_as_dict()["command"] for each in reply.message.tool_calls] == ["ls", "echo 報告"]
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (1000, 600, 50)
    assert (reply.cost is None) if link.provider == "compatible" else 0 < reply.cost < 0.01
    assert "Be brief." in json.dumps(link.server.requests[0])
    assert any(KEY in value for value in link.server.headers[0].values())


@only("anthropic", "openai", "google")
async def test_thinking_streams_and_its_signature_goes_back_after_storage(link):
    link.server.script(say("", call("bash", command="ls"), thinking="First the files."), say("Done."))
    first = await ask(link.model, progress=(progress := []))
    stored = ModelMessagesTypeAdapter.dump_json([user("Hello"), first.message, results(first)])
    await ask(link.model, *ModelMessagesTypeAdapter.validate_json(stored))

    assert shown(progress, ThinkingDelta) == "First the files."
    assert ("c2lnbmVk" if link.provider == "google" else '"signed"') in json.dumps(link.server.requests[1])


@only("anthropic", "openrouter")
async def test_claude_is_asked_to_cache(link):
    link.server.script(say("Hi"))
    await ask(link.model)
    assert '"cache_control"' in json.dumps(link.server.requests[0])


@only("openai", "azure")
async def test_openai_caches_by_key_and_stores_nothing(link):
    link.server.script(say("Hi"))
    await ask(link.model)
    assert link.server.paths[0].endswith("/v1/responses")
    assert link.server.requests[0]["prompt_cache_key"] == "session-1"
    assert link.server.requests[0]["store"] is False


async def test_an_image_follows_a_result(link):
    link.server.script(call("bash", command="plot"), say("Looks right."))
    first = await ask(link.model)
    await ask(link.model, user("Hello"), first.message, results(first), picture())
    assert "iVBORyBwaXhlbHM" in json.dumps(link.server.requests[1])


async def test_a_cut_reply_says_so(link):
    link.server.script(fake.cut_at_token_limit("The answer is"))
    message = (await ask(link.model)).message
    assert (message.text, message.finish_reason) == ("The answer is", "length")


async def test_an_empty_reply_comes_back_and_is_not_sent_as_an_empty_message(link):
    link.server.script(fake.empty(), say("Sorry."))
    first = await ask(link.model)
    assert not first.message.text
    assert not first.message.tool_calls

    await ask(link.model, user("Hello"), first.message, user("That was empty."))
    body = link.server.requests[1]
    sent = body.get("messages") or body.get("input") or body["contents"]
    assert not [each for each in sent if each.get("role") in ("assistant", "model")]


@only("compatible", "openrouter", "anthropic", "openai")
async def test_arguments_that_are_not_json_come_back_raw_and_go_out_as_json(link):
    link.server.script(fake.raw_call("bash", '{"command": ls}'), say("Sorry."))
    first = await ask(link.model)
    assert first.message.tool_calls[0].args == '{"command": ls}'

    await ask(link.model, user("Hello"), first.message, results(first, "Not JSON."))
    body = link.server.requests[1]
    match link.provider:
        case "anthropic":
            sent = body["messages"][1]["content"][0]["input"]
        case "openai":
            sent = json.loads(next(each["arguments"] for each in body["input"] if "arguments" in each))
        case _:
            sent = json.loads(body["messages"][2]["tool_calls"][0]["function"]["arguments"])
    assert list(sent.values()) == ['{"command": ls}']


async def test_an_invented_tool_comes_back_as_named_and_goes_out_under_a_valid_name(link):
    link.server.script(call("web.search now", query="rain"), say("Sorry."))
    first = await ask(link.model)
    assert first.message.tool_calls[0].tool_name == "web.search now"

    await ask(link.model, user("Hello"), first.message, results(first, "No such tool."))
    sent = json.dumps(link.server.requests[1])
    assert "web_search_now" in sent
    assert "web.search" not in sent


@pytest.mark.parametrize("breaks", [fake.dropped_halfway, fake.ends_unfinished])
async def test_a_broken_stream_is_retried_with_nothing_doubled(link, breaks):
    whole = ("Counting the files.", call("bash", command="ls"))
    link.server.script(breaks(*whole), say(*whole))
    reply = await ask(link.model, progress=(progress := []))

    assert len(retries(progress)) == 1
    assert shown(progress) == reply.message.text == "Counting the files."
    assert len(reply.message.tool_calls) == 1


@pytest.mark.parametrize("stall", [fake.hang(), fake.hang("Count")], ids=["before", "during"])
async def test_a_stalled_stream_is_retried(link, connect, stall):
    link.server.script(stall, say("Three."), say("Three."))
    reply = await ask(await connect(link.server, link.provider, timeout=0.5), progress=(progress := []))
    assert reply.message.text == "Three."
    assert "went silent" in retries(progress)[0].reason


async def test_a_rate_limit_waits_as_long_as_it_is_told(link):
    link.server.script(fake.http_error(429, "Slow down", headers={"Retry-After": "1"}), say("Hi"))
    await ask(link.model, progress=(progress := []))
    assert [retry.wait for retry in retries(progress)] == [1]
    assert len(link.server.requests) == 2


async def test_a_wrong_key_fails_at_once_and_is_not_repeated(link):
    link.server.script(fake.http_error(401, f"Incorrect API key:\n{KEY}"))
    with pytest.raises(ModelError, match=r"refused the key .* Set \w+_API_KEY") as raised:
        await ask(link.model)
    assert KEY not in str(raised.value)
    assert "\n" not in str(raised.value)
    assert len(link.server.requests) == 1


async def test_an_unreachable_server_is_named(link, connect, closed_port):
    model = await connect(link.server, link.provider, base_url=f"http://127.0.0.1:{closed_port}")
    with pytest.raises(ModelError, match=rf"Cannot reach the model server at 127\.0\.0\.1:{closed_port}"):
        await ask(model)


async def test_an_overflow_is_told_apart(link):
    words = {
        "anthropic": "prompt is too long: 210000 tokens > 200000 maximum",
        "google": "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        "compatible": "request (9000 tokens) exceeds the available context size (8192 tokens)",
    }.get(link.provider, "Your input exceeds the context window of this model.")
    error = {"code": 400, "type": "invalid_request_error", "status": "INVALID_ARGUMENT", "message": words}
    link.server.script(fake.http_error(400, body={"type": "error", "error": error}))
    with pytest.raises(ContextOverflow):
        await ask(link.model)


async def test_a_reply_can_be_cancelled_and_the_model_used_again(link):
    link.server.script(fake.hang("Counting the files, one by one"), say("Hi"))
    task = asyncio.create_task(ask(link.model, progress=(progress := [])))
    while not progress and not task.done():
        await asyncio.sleep(0.01)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (await ask(link.model)).message.text == "Hi"
