"""Lets a model with no tool calling use tools: a fenced code block in its reply becomes a call.

The history goes back to it as fences and plain text, so neither the model nor the loop sees the other's form.
"""

import itertools
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic_ai import messages as ai
from pydantic_ai.settings import ModelSettings as RequestSettings

from quor.models.client import Client
from quor.models.fences import first_call, made_up_figure, python_error, shorten, to_fence
from quor.models.history import text_of
from quor.models.interface import Progress, Prompt, Reply, Retry

INSTRUCTIONS = """\
To act, write one ```python or ```bash block and stop. It runs as a new script, and you see what it printed.
When the work is done, answer with no code block. The first job is only an example."""
FIX_IT = "Write the whole script again, with that line corrected."
TOO_LONG = "Your script was too long and did not run. Write a new, short one."
LONGEST_REPLY = 640
TRIES = 3

Turn = tuple[str, str]
"""A role, `user` or `assistant`, and its text."""

EXAMPLES = tomllib.loads(Path(__file__).with_name("fence_examples.toml").read_text())["example"]


class FencedModel:
    small = True
    sees_images = False

    def __init__(self, client: Client) -> None:
        self._client = client
        self.spec = client.spec
        self.context_window = client.context_window

    @property
    def stopped(self) -> bool:
        return self._client.stopped

    async def aclose(self) -> None:
        await self._client.aclose()

    async def reply(self, prompt: Prompt, on_progress: Callable[[Progress], None]) -> Reply:
        turns = list(_turns(prompt.messages))
        settings = RequestSettings(max_tokens=LONGEST_REPLY)
        if not prompt.tools:
            return await self._client.reply(replace(prompt, messages=_chat(turns)), on_progress, settings)

        # Its likeliest script is its best, until that fails: then it would write the same one for ever.
        failures = sum(text.endswith((FIX_IT, TOO_LONG)) for _, text in turns[-6:])
        settings["temperature"] = min(0.4 * failures, 0.8)
        plain = Prompt(
            f"{prompt.system}\n{INSTRUCTIONS}", _chat(_example(turns[0][1]) + turns), (), prompt.cache_key
        )
        known = " ".join(text for _, text in turns)

        def enough(text: str) -> bool:
            # What follows a block is written before it has run, so any output in it is invented.
            lines = text.rpartition("\n")[0]
            return bool(first_call(lines) or (tries_left and made_up_figure(lines, known)))

        tries = []
        for tries_left in reversed(range(TRIES)):
            tries.append(reply := await self._client.reply(plain, on_progress, settings, enough))
            figure = made_up_figure(reply.message.text or "", known)
            if not (figure and tries_left):
                break
            on_progress(Retry(f"The model wrote {figure} without computing it", 0))
            settings["temperature"] = 0.5
        reply = _with_all_spent(tries)
        if not (found := first_call(reply.message.text or "")):
            return reply
        words, call = found
        parts: list[ai.ModelResponsePart] = [ai.TextPart(words), call] if words.strip() else [call]
        return replace(reply, message=replace(reply.message, parts=parts, finish_reason="tool_call"))


def _with_all_spent(tries: Sequence[Reply]) -> Reply:
    """The last, charged for those that were thrown away too."""
    return Reply(
        tries[-1].message,
        input_tokens=sum(each.input_tokens for each in tries),
        cached_tokens=sum(each.cached_tokens for each in tries),
        output_tokens=sum(each.output_tokens for each in tries),
        cost=None if tries[-1].cost is None else sum(each.cost or 0 for each in tries),
        tries=len(tries),
    )


def _example(opening: str) -> list[Turn]:
    """Chosen by the conversation's first paragraph, so that the prompt's prefix never changes."""
    request = opening.partition("\n\n")[0]
    example = next(
        each for each in EXAMPLES if all(re.search(rf"\b({words})", request, re.I) for words in each["when"])
    )
    return [
        ("user", example["request"]),
        ("assistant", example["reply"]),
        ("user", f"Output:\n{example['output']}"),
        ("assistant", example["answer"]),
    ]


def _turns(messages: Sequence[ai.ModelMessage]) -> Iterator[Turn]:
    calls: dict[str, ai.ToolCallPart] = {}
    for message, part in ((each, part) for each in messages for part in each.parts):
        cut = isinstance(message, ai.ModelResponse) and message.finish_reason == "length"
        match part:
            case ai.TextPart() if cut and "```" in part.content:
                # Half a script cannot be continued, and one so long has nearly always fallen into a loop.
                yield "user", TOO_LONG
            case ai.UserPromptPart():
                yield "user", text_of(part)
            case ai.TextPart() if part.content.strip():
                yield "assistant", part.content
            case ai.ToolCallPart():
                calls[part.tool_call_id] = part
                yield "assistant", to_fence(part)
            case ai.ToolReturnPart():
                output, call = part.model_response_str(), calls.get(part.tool_call_id)
                error = call and python_error(call, output)
                yield "user", f"{error}\n{FIX_IT}" if error else f"Output:\n{shorten(output)}"


def _chat(turns: Sequence[Turn]) -> list[ai.ModelMessage]:
    """Strictly alternating, which is all that many chat templates accept."""
    messages: list[ai.ModelMessage] = []
    for role, run in itertools.groupby(turns, lambda turn: turn[0]):
        # A reply must go back exactly as it was written, or the engine has to read it again.
        text = ("\n\n" if role == "user" else "").join(text for _, text in run)
        messages.append(
            ai.ModelRequest([ai.UserPromptPart(text)])
            if role == "user"
            else ai.ModelResponse([ai.TextPart(text)])
        )
    return messages
