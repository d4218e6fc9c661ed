import asyncio
import itertools

import pytest

from tests.fakes.model import (
    call,
    cut_at_token_limit,
    dropped_halfway,
    empty,
    hang,
    http_error,
    raw_call,
    say,
)
from tests.fakes.providers import ScriptedResponses


def types(events):
    return [event.type for event in events]


async def test_a_turn_is_logged_in_order_with_no_gaps(job):
    events = await job.turn(
        say("Looking.", call("bash", command="echo hi > outputs/a.txt"), thinking="Hm."), say("Made it.")
    )
    assert types(events) == [
        "user_message",
        "assistant_message",
        "tool_call",
        "tool_result",
        "assistant_message",
        "turn_finished",
    ]
    assert [event.seq for event in events] == [1, 2, 3, 4, 5, 6]
    assert (events[1].text, events[1].thinking) == ("Looking.", "Hm.")
    assert (job.ending.status, job.ending.outputs, job.ending.spend.steps) == (
        "completed",
        ["outputs/a.txt"],
        2,
    )


async def test_each_request_begins_with_the_one_before_even_across_turns(job):
    await job.turn(call("bash", command="echo 1"), call("bash", command="echo 2"), say("One."))
    await job.turn(call("bash", command="echo 3"), say("Two."), text="And again")
    requests = job.model.requests
    assert len(requests) == 5
    for earlier, later in itertools.pairwise(requests):
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]


async def test_neighbouring_commands_run_at_the_same_time_and_answer_in_order(job):
    meet = "touch {0}; until [ -e {1} ]; do sleep 0.01; done; {2} echo {0}"
    first = call("bash", command=meet.format("a", "b", "sleep 0.2;"), timeout=20)
    await job.results(say("", first, call("bash", command=meet.format("b", "a", ""), timeout=20)))
    assert [message["content"] for message in job.model.requests[-1]["messages"][-2:]] == ["a", "b"]


async def test_calls_to_different_tools_keep_their_order(job):
    write = call("write_file", path="make.sh", content="sleep 0.2; echo made > made.txt")
    results = await job.results(
        say("", write, call("bash", command="sh make.sh"), call("read_file", path="made.txt"))
    )
    assert results[-1].text == "made\n"


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (raw_call("bash", '{"command": "ls'), "not a valid JSON object"),
        (raw_call("bash", '["ls"]'), "not a valid JSON object"),
        (raw_call("bash", '{"command": "echo \\ud800"}'), "not a valid JSON object"),
        (call("web.search", query="x"), "no tool named 'web.search'. Use bash, read_file"),
        (call("bash", cmd="ls"), "command: Field required"),
        (call("bash", command="echo \0"), "NUL"),
        (
            call("update_tasks", tasks=[{"title": "a", "status": "doing"}]),
            "'pending', 'in_progress' or 'done'",
        ),
        (empty(), "reply was empty"),
        (cut_at_token_limit("The answer is"), "cut off at the token limit"),
        (cut_at_token_limit("", raw_call("write_file", '{"path": "a", "content": "x')), "in several parts"),
    ],
)
async def test_a_bad_reply_is_explained_to_the_model_and_the_turn_goes_on(job, step, told):
    await job.results(step)
    assert told in job.last_told()


@pytest.mark.parametrize(
    "failure",
    [
        http_error(429, headers={"Retry-After": "0"}),
        dropped_halfway("Counting", call("bash", command="echo x >> count")),
    ],
)
async def test_a_retry_doubles_neither_text_nor_calls(job, failure):
    events = await job.turn(failure, say("Counting", call("bash", command="echo x >> count")), say("Done."))
    assert [event.text for event in events if event.type == "assistant_message"] == ["Counting", "Done."]
    assert await (await job.files()).read("count") == b"x\n"


async def test_a_model_that_only_sends_empty_replies_fails_the_turn(job):
    await job.turn(*[empty()] * 4)
    assert (job.ending.status, "empty replies" in job.ending.reason) == ("failed", True)


async def test_repetition_earns_a_nudge(job):
    events = await job.turn(*[call("bash", command="echo same")] * 3, say("Done."))
    assert types(events).count("notice") == 1
    assert "repeated the same call 3 times" in job.last_told()


async def test_the_same_call_with_new_results_is_not_repetition(job):
    events = await job.turn(*[call("bash", command="echo x >> f; wc -l f")] * 4, say("Done."))
    assert "notice" not in types(events)


async def test_a_failing_call_repeated_in_spite_of_nudges_ends_the_turn(job):
    await job.turn(*[call("bash", command="false")] * 6)
    assert "failed the same way" in job.last_told(2)
    assert (job.ending.status, "same failing call" in job.ending.reason) == ("failed", True)


@pytest.mark.parametrize(
    ("setting", "limit"), [({"max_steps": 2}, "steps"), ({"max_tokens": 1500}, "tokens")]
)
async def test_a_limit_ends_the_turn_by_name_and_the_next_turn_starts_afresh(job, setting, limit):
    await job.open(**setting)
    await job.turn(*[say("", call("bash", command=f"touch outputs/{n}"), usage=(900, 0, 10)) for n in (1, 2)])
    assert (job.ending.status, job.ending.limit) == ("interrupted", limit)
    assert f"QUOR_MAX_{limit.upper()}" in job.ending.reason
    assert job.ending.outputs == ["outputs/1", "outputs/2"]
    await job.turn(say("Finished."))
    assert job.ending.status == "completed"


async def test_cost_is_limited_where_the_price_is_known(job, monkeypatch):
    with ScriptedResponses() as job.model:
        job.model.name = "gpt-4o"
        monkeypatch.delenv("QUOR_BASE_URL")
        monkeypatch.setenv("OPENAI_BASE_URL", job.model.url)
        await job.open(max_cost=0.1, model="openai:gpt-4o", api_key="sk-test")
        await job.turn(say("", call("bash", command="true"), usage=(50_000, 0, 1000)))
    assert (job.ending.limit, job.ending.spend.cost) == ("cost", pytest.approx(0.135))


async def test_a_refusal_from_the_provider_fails_the_turn_and_keeps_the_work(job):
    await job.turn(call("bash", command="echo kept > outputs/a"), http_error(401, "bad key"))
    assert (job.ending.status, job.ending.outputs) == ("failed", ["outputs/a"])


async def test_a_sandbox_that_dies_interrupts_the_call_and_the_next_gets_a_new_one(job):
    await job.open(sandbox_cpu_time=1)
    spin, after = await job.results(
        call("bash", command="echo kept > f; while :; do :; done"), call("bash", command="cat f")
    )
    assert (spin.limit, "CPU time limit" in spin.text, after.text) == ("cpu", True, "kept")


async def test_the_model_is_shown_the_start_of_each_attachment(job):
    files = await job.files()
    await files.write("attachments/a b.csv", b"\xef\xbb\xbfx,y\r\n\r\n1,2\r\n")
    await files.write("attachments/p.bin", b"\0\1")
    await files.write("attachments/d/in.txt", b"")
    paths = ["attachments/a b.csv", "attachments/p.bin", "attachments/d"]
    await job.turn(say("Seen."), text="Look", attachments=paths)
    assert job.last_told().split("\n\n") == [
        "Look",
        "Attached: attachments/a b.csv (15 B), which begins:\nx,y\n1,2",
        "Attached: attachments/p.bin (2 B)",
        "Attached: attachments/d (a folder) holds: in.txt",
    ]


async def test_an_interruption_while_the_model_thinks_keeps_the_conversation_usable(job):
    turn = asyncio.create_task(job.turn(hang("Let me")))
    while not job.model.requests:
        await asyncio.sleep(0.01)
    await job.runtime.worker.interrupt(job.session.id)
    assert (await turn)[-1].status == "interrupted"
    await job.turn(say("Yes."), text="Still there?")
    assert job.ending.status == "completed"
