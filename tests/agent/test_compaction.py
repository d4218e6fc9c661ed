import json

from tests.fakes.model import call, http_error, say

TOO_LONG = "This model's maximum context length is exceeded. Please reduce the length of the messages."


def limited_to(characters, steps):
    """A server that refuses long prompts, writes notes when asked, and otherwise plays the steps."""
    steps = iter(steps)

    def respond(request):
        if len(json.dumps(request)) > characters:
            return http_error(400, body={"error": {"message": TOO_LONG, "code": "context_length_exceeded"}})
        return next(steps) if request.get("tools") else say("NOTES: printed many numbers.")

    return respond


def noisy(count):
    return [call("bash", command=f"seq {n}000 {n}700") for n in range(1, count + 1)]


def assert_every_call_has_its_result(request):
    messages = request["messages"]
    calls = [each["id"] for message in messages for each in message.get("tool_calls") or []]
    assert calls == [message["tool_call_id"] for message in messages if message["role"] == "tool"]


async def test_a_long_turn_is_summarised_before_it_overflows(job):
    await job.open(context_window=16_000)
    plan = call("update_tasks", tasks=[{"title": "Count sheep", "status": "in_progress"}])
    job.model.respond = limited_to(64_000, [plan, *noisy(30), say("Done.")])
    events = await job.turn(text="Count to a large number")
    assert job.ending.status == "completed"
    assert any(event.type == "compacted" for event in events)
    assert max(len(json.dumps(request)) for request in job.model.requests) <= 64_000
    for request in job.model.requests:
        assert_every_call_has_its_result(request)
    summary = job.model.requests[-1]["messages"][1]["content"]
    assert all(part in summary for part in ("NOTES", "[in_progress] Count sheep", "Count to a large number"))


async def test_a_history_many_times_the_window_is_compacted_in_pieces_that_fit(job, monkeypatch):
    await job.turn(*noisy(40), say("Done."))
    job.runtime.settings.context_window = 10_000
    before = len(job.model.requests)
    job.model.respond = limited_to(40_000, [say("Still here.")])
    await job.turn(text="What next?")
    requests = job.model.requests[before:]
    assert job.ending.status == "completed"
    assert len(requests) > 3
    assert max(len(json.dumps(request)) for request in requests) <= 40_000
    assert requests[-1]["messages"][-1]["content"] == "What next?"


async def test_a_window_that_is_smaller_than_we_were_told_is_found_out(job):
    job.model.respond = limited_to(30_000, [*noisy(20), say("Done.")])
    events = await job.turn()
    assert job.ending.status == "completed"
    assert sum(event.type == "tool_call" for event in events) == 20


async def test_a_message_that_can_never_fit_says_so_and_the_session_goes_on(job):
    job.model.respond = limited_to(30_000, [say("That is better.")])
    await job.turn(text="word " * 20_000)
    assert (job.ending.status, "too long" in job.ending.reason) == ("failed", True)
    await job.turn(text="Something short")
    assert job.ending.status == "completed"
