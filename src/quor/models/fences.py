"""Lets a model with no tool calling use tools: a fenced code block in its reply becomes a call.

The history goes back to it as fences and plain text, so neither the model nor the loop sees the other's form.
"""

import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic_ai import messages as ai

from quor.models.client import Client
from quor.models.history import text_of
from quor.models.interface import Progress, Prompt, Reply
from quor.models.settings import ModelSpec

INSTRUCTIONS = """\
To act, write one code block and stop. It is run, and you are shown what it printed.
A ```python block runs as a new script. A ```bash block runs in the shell.
When the work is done, answer in plain words with no code block."""

FENCE = re.compile(r"^(?P<fence>`{3,})[ \t]*(?P<label>[^`\n]*)\n(?P<body>.*?)^(?P=fence)[ \t]*$", re.M | re.S)
PYTHON = re.compile(r"python3 - <<'(?P<end>PYTHON_*)'\n(?P<body>.*)(?P=end)", re.S)


def to_call(label: str, body: str) -> ai.ToolCallPart | None:
    """The call that a block stands for, or None for one that is only shown, such as a table."""
    language, _, path = label.strip().partition(" ")
    if path.strip():
        name, arguments = "write_file", {"path": path.strip(), "content": body}
    elif language.lower() in ("python", "python3", "py"):
        end = "PYTHON"
        while end in body:
            end += "_"
        name, arguments = "bash", {"command": f"python3 - <<'{end}'\n{body}{end}"}
    elif language.lower() in ("bash", "sh", "shell"):
        name, arguments = "bash", {"command": body.rstrip("\n")}
    else:
        return None
    return ai.ToolCallPart(name, arguments, f"call_{secrets.token_hex(8)}")


def to_fence(call: ai.ToolCallPart) -> str:
    match call.tool_name, call.args_as_dict():
        case "bash", {"command": str(command)}:
            script = PYTHON.fullmatch(command)
            label, body = ("python", script["body"]) if script else ("bash", command)
        case "write_file", {"path": str(path), "content": str(body)}:
            label = f"text {path}"
        case _:  # Made by another model, earlier in the session.
            return f"(I used {call.tool_name} with {call.args_as_json_str()}.)"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"^`{3,}", body, re.M))])
    body = body.removesuffix("\n")
    return f"{fence}{label}\n{body}\n{fence}"


def as_plain_chat(messages: Sequence[ai.ModelMessage]) -> list[ai.ModelMessage]:
    """Strictly alternating text, which is all that many chat templates accept."""
    turns: list[tuple[bool, list[str]]] = []
    for message in messages:
        from_user = isinstance(message, ai.ModelRequest)
        if not (texts := [text for text in map(_as_text, message.parts) if text]):
            continue
        if turns and turns[-1][0] == from_user:
            turns[-1][1].extend(texts)
        else:
            turns.append((from_user, texts))
    return [
        ai.ModelRequest([ai.UserPromptPart("\n\n".join(texts))])
        if from_user
        else ai.ModelResponse([ai.TextPart("\n".join(texts))])
        for from_user, texts in turns
    ]


def _as_text(part: ai.ModelRequestPart | ai.ModelResponsePart) -> str:
    match part:
        case ai.UserPromptPart():
            return text_of(part)
        case ai.ToolReturnPart():
            return f"Output:\n{part.model_response_str()}"
        case ai.RetryPromptPart():
            return part.model_response()
        case ai.TextPart():
            return part.content.strip()
        case ai.ToolCallPart():
            return to_fence(part)
    return ""


class FencedModel:
    small = True
    sees_images = False

    def __init__(self, client: Client) -> None:
        self._client = client
        self.spec: ModelSpec = client.spec
        self.context_window = client.context_window

    async def aclose(self) -> None:
        await self._client.aclose()

    async def reply(self, prompt: Prompt, on_progress: Callable[[Progress], None]) -> Reply:
        plain = replace(prompt, messages=as_plain_chat(prompt.messages), tools=())
        if not prompt.tools:
            return await self._client.reply(plain, on_progress)
        reply = await self._client.reply(
            replace(plain, system=f"{prompt.system}\n{INSTRUCTIONS}"), on_progress
        )
        text = reply.message.text or ""
        for block in FENCE.finditer(text):
            if call := to_call(block["label"], block["body"]):
                parts: list[ai.ModelResponsePart] = [ai.TextPart(text[: block.start()].strip()), call]
                return replace(reply, message=replace(reply.message, parts=parts, finish_reason="tool_call"))
        return reply
