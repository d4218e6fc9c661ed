"""A model with no tool calling, which writes code blocks."""

import subprocess

import pytest
from pydantic_ai.messages import ToolCallPart

from quor.models.fenced_model import EXAMPLES
from quor.models.fences import SCRIPT, first_call, python_error, to_fence
from tests.fakes.model import cut_at_token_limit, hang, say
from tests.models.prompts import ask, picture, results, user


def run(script):
    _, call = first_call(f"````python\n{script}\n````")
    done = subprocess.run(call.args["command"], shell=True, capture_output=True, text=True)
    return call, done.stdout + done.stderr


@pytest.fixture
async def model(server, connect):
    return await connect(server, tool_calling=False)


def test_a_script_runs_byte_for_byte():
    text = "$HOME `id` \\ 'é'\nPYTHON\nPYTHON_\n```"
    assert run(f'print(r"""{text}""")')[1] == f"{text}\n"


@pytest.mark.parametrize(
    ("block", "tool"),
    [
        ("```python\nprint(1)\n```", "bash"),
        ("```bash\nls -l\n```", "bash"),
        ("```text outputs/my notes.md\n# Notes\n```", "write_file"),
        ("````text README.md\n```sh\nmake\n```\n````", "write_file"),
    ],
)
def test_a_block_becomes_a_call_and_the_same_block_again(block, tool):
    words, call = first_call(f"First this.\n{block}")
    assert (words, call.tool_name, to_fence(call)) == ("First this.\n", tool, block)


@pytest.mark.parametrize("text", ["Done.", "```\na | b\n```", "```json\n{}\n```", "```python\nprint(1"])
def test_what_is_only_shown_or_unfinished_is_no_call(text):
    assert first_call(text) is None


def test_a_call_by_another_model_is_told_in_words():
    assert "read_file" in to_fence(ToolCallPart("read_file", {"path": "a.txt"}))


@pytest.mark.parametrize(
    ("line", "error"), [("json.loads('{')", "JSONDecodeError: Expecting"), ("print(1 +* 2)", "SyntaxError")]
)
def test_an_error_is_cut_down_to_the_line_that_failed(line, error):
    told = python_error(*run(f"import json\n{line}\nprint('end')"))
    assert told.splitlines()[1] == line
    assert error in told.splitlines()[2]
    assert "File" not in told


async def test_the_loop_sees_calls_and_the_server_sees_plain_chat(server, model):
    server.script(say("Counting.\n```bash\nls | wc -l\n```"), say("Three files."))
    first = await ask(model, user("How many?"))
    assert first.message.text == "Counting.\n"
    assert first.message.tool_calls[0].args == {"command": "ls | wc -l"}

    second = await ask(model, user("How many?"), first.message, results(first, "3"), picture())
    assert (second.message.text, second.message.tool_calls) == ("Three files.", [])
    before, after = (body["messages"] for body in server.requests)
    assert "tools" not in server.requests[1]
    assert after[: len(before)] == before
    assert [each["role"] for each in after[1:]] == ["user", "assistant"] * (len(after) // 2 - 1) + ["user"]
    assert after[-2]["content"] == "Counting.\n```bash\nls | wc -l\n```"
    assert after[-1]["content"].startswith("Output:\n3")


async def test_the_reply_ends_with_its_block_before_any_output_is_invented(server, model):
    server.script(hang("```bash\nls | wc -l\n```\nThat printed 42, so there are 42 files."))
    reply = await ask(model)
    assert not reply.message.text
    assert len(reply.message.tool_calls) == 1
    assert reply.input_tokens > 0


async def test_half_a_script_is_neither_run_nor_continued(server, model):
    server.script(cut_at_token_limit("```bash\nrm -r outputs"), say("Sorry."))
    message = (await ask(model)).message
    assert (message.finish_reason, message.tool_calls) == ("length", [])

    await ask(model, user("Hello"), message)
    assert "rm -r" not in str(server.requests[1])
    assert "too long" in server.requests[1]["messages"][-1]["content"]


async def test_after_a_failure_it_is_asked_for_a_different_script(server, model):
    server.script(say("```python\n1 / 0\n```"), say("```python\n1 / 1\n```"))
    first = await ask(model)
    await ask(model, user("Hello"), first.message, results(first, run("1 / 0")[1]))
    assert server.requests[0]["temperature"] == 0 < server.requests[1]["temperature"]
    assert "1 / 0\nZeroDivisionError" in server.requests[1]["messages"][-1]["content"]


async def test_with_no_tools_a_block_stays_text(server, model):
    server.script(say("They ran:\n```bash\nls\n```"))
    assert not (await ask(model, tools=[])).message.tool_calls
    assert [each["content"] for each in server.requests[0]["messages"]] == ["Be brief.", "Hello"]


@pytest.mark.parametrize(
    ("goal", "shown"),
    [
        ("Report on monthly sales, with a chart", "strftime"),
        ("Summary of the shops\n\nAttached: shops.csv, which begins:\nyear,shop", 'groupby("team")'),
        ("Make an Excel file", "to_excel"),
        ("Which shop is biggest?", "How many"),
    ],
)
async def test_the_example_is_of_the_kind_that_was_asked_for(server, model, goal, shown):
    server.script(say("Done."))
    await ask(model, user(goal))
    assert shown in "".join(each["content"] for each in server.requests[0]["messages"][1:3])


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda each: each["request"][:30])
def test_every_example_is_a_call_to_valid_python(example):
    _, call = first_call(example["reply"])
    compile(SCRIPT.fullmatch(call.args["command"])["body"], "example", "exec")


async def test_a_script_that_states_a_figure_it_never_computed_is_written_again(server, model):
    guessed = '```python\nprint("The best month sold 10.4 tonnes")\n```'
    computed = '```python\nprint(f"The best month sold {1.5 * 7:.1f} tonnes")\n```'
    server.script(say(guessed), say(computed), say(guessed))
    twice, once = await ask(model), await ask(model, user("Say that it was 10.4"))
    assert [to_fence(each.message.tool_calls[0]) for each in (twice, once)] == [computed, guessed]
    assert (twice.tries, once.tries, round(twice.input_tokens / once.input_tokens)) == (2, 1, 2)
