"""Lets a model with no tool calling use tools: a fenced code block in its reply becomes a call.

The history goes back to it as fences and plain text, so neither the model nor the loop sees the other's form.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic_ai import messages as ai
from pydantic_ai.settings import ModelSettings as RequestSettings

from quor.models.client import Client
from quor.models.fences import first_call, python_error, shorten, to_fence
from quor.models.history import text_of
from quor.models.interface import Progress, Prompt, Reply

INSTRUCTIONS = """\
To act, write one ```python or ```bash block and stop. It runs as a new script, and you see what it printed.
When the work is done, answer with no code block. The first exchanges are only examples."""
FIX_IT = "Write the whole script again, with that line corrected."
LONGEST_REPLY = 1024

Turn = tuple[str, str]
"""A role, `user` or `assistant`, and its text."""

# A small model follows a worked example far better than a rule.
_, *_EXAMPLES = re.split(
    r"^# (user|assistant)\n", Path(__file__).with_name("fence_examples.md").read_text(), flags=re.M
)
EXAMPLES: list[Turn] = list(zip(_EXAMPLES[::2], map(str.strip, _EXAMPLES[1::2]), strict=True))


class FencedModel:
    small = True
    sees_images = False

    def __init__(self, client: Client) -> None:
        self._client = client
        self.spec = client.spec
        self.context_window = client.context_window

    async def aclose(self) -> None:
        await self._client.aclose()

    async def reply(self, prompt: Prompt, on_progress: Callable[[Progress], None]) -> Reply:
        turns = list(_turns(prompt.messages))
        settings = RequestSettings(max_tokens=LONGEST_REPLY)
        if not prompt.tools:
            return await self._client.reply(replace(prompt, messages=_chat(turns)), on_progress, settings)

        # Its likeliest script is its best, until that fails: then it would write the same one for ever.
        failures = sum(text.endswith(FIX_IT) for _, text in turns[-6:])
        settings["temperature"] = min(0.4 * failures, 0.8)
        plain = Prompt(f"{prompt.system}\n{INSTRUCTIONS}", _chat(EXAMPLES + turns), (), prompt.cache_key)
        reply = await self._client.reply(plain, on_progress, settings, enough=_went_past_a_call)
        if not (found := first_call(reply.message.text or "")):
            return reply
        words, call = found
        parts: list[ai.ModelResponsePart] = [ai.TextPart(words), call] if words else [call]
        return replace(reply, message=replace(reply.message, parts=parts, finish_reason="tool_call"))


def _went_past_a_call(text: str) -> bool:
    """What follows a block is written before it has run, so any output or figure in it is invented."""
    return first_call(text.rpartition("\n")[0]) is not None


def _turns(messages: Sequence[ai.ModelMessage]) -> Iterator[Turn]:
    calls: dict[str, ai.ToolCallPart] = {}
    for part in (part for message in messages for part in message.parts):
        match part:
            case ai.UserPromptPart():
                yield "user", text_of(part)
            case ai.TextPart() if part.content.strip():
                yield "assistant", part.content.strip()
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
        text = "\n\n".join(text for _, text in run)
        messages.append(
            ai.ModelRequest([ai.UserPromptPart(text)])
            if role == "user"
            else ai.ModelResponse([ai.TextPart(text)])
        )
    return messages
