"""Keeps a conversation inside the model's context window, by summarising its older part.

The summary is made from plain text, a piece at a time, so it works however far over the window the
history already is.
"""

from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, ToolCallPart, UserPromptPart

from quor.agent.budget import spend_of
from quor.agent.context import Agent
from quor.agent.conversation import Conversation
from quor.agent.prompt import read_prompt
from quor.events import Compacted, Spend
from quor.models import ContextOverflow, Prompt
from quor.models.history import estimate_tokens, text_of

_FULL = 0.8  # of the window; the rest is for the reply
_KEPT = 0.2  # of the window, for the latest messages word for word
_SMALLEST_WINDOW = 1000


async def make_room(agent: Agent) -> None:
    conversation = agent.conversation
    window = _window(agent)
    if conversation.tokens <= window * _FULL:
        return
    split = _split(conversation, window)
    if split == 0 or conversation.seqs[:split] == [0]:
        return  # nothing is old enough to summarise; if it really is too long, the provider will say so
    agent.show_status("Summarising earlier work to make room")
    summary, spend = await _summarise(agent, conversation.messages[:split], window)
    parts = ["The earlier part of this conversation was replaced by these notes.", summary]
    if conversation.tasks:
        parts.append("Tasks:\n" + "\n".join(f"- [{task.status}] {task.title}" for task in conversation.tasks))
    if not any(_is_request(conversation, message) for message in conversation.messages[split:]):
        parts.append(f"The request that you are working on:\n{_shorten(conversation.request, window // 2)}")
    keep_from = conversation.seqs[split] if split < len(conversation.seqs) else conversation.seqs[-1] + 1
    await agent.record(Compacted(summary="\n\n".join(parts), keep_from=keep_from, spend=spend))


def note_overflow(agent: Agent) -> None:
    """The provider refused a prompt that we thought would fit: believe it, or give up if nothing can go."""
    conversation = agent.conversation
    tried = conversation.overflowed_at
    conversation.overflowed_at = min(conversation.tokens, _window(agent) * 3 // 4)
    if len(conversation.messages) == 1 or (tried and tried < _SMALLEST_WINDOW):
        raise ContextOverflow(
            f"The message is too long for {agent.model.spec.name}. Shorten it and attach long text as a "
            "file, or use a model with a larger context window."
        )


def _window(agent: Agent) -> int:
    return agent.conversation.overflowed_at or agent.model.context_window


def _is_request(conversation: Conversation, message: ModelMessage) -> bool:
    return any(isinstance(p, UserPromptPart) and p.content == conversation.request for p in message.parts)


def _split(conversation: Conversation, window: int) -> int:
    """The index of the first message to keep. It never parts results from their calls."""
    messages = conversation.messages
    # What the user has just written is never summarised.
    split = len(messages) - 1 if _is_request(conversation, messages[-1]) else len(messages)
    size = 0
    for index in range(len(messages) - 1, 0, -1):
        size += estimate_tokens(messages[index])
        if size > window * _KEPT:
            break
        if isinstance(messages[index], ModelResponse) or isinstance(messages[index].parts[0], UserPromptPart):
            split = index
    return split


async def _summarise(agent: Agent, messages: list[ModelMessage], window: int) -> tuple[str, Spend]:
    transcript = "\n\n".join(line for message in messages for line in _as_text(message, window))
    piece = window * 3 // 2  # characters: half the window, even at three characters a token
    notes, spend = "", Spend()
    while transcript:
        agent.budget.check(agent.history.spend + spend)
        text = f"<notes>\n{notes}\n</notes>\n\n<transcript>\n{transcript[:piece]}\n</transcript>"
        prompt = Prompt(read_prompt("summary"), [ModelRequest([UserPromptPart(text)])], [], agent.cache_key)
        try:
            reply = await agent.model.reply(prompt, lambda progress: None)
        except ContextOverflow:
            if piece < _SMALLEST_WINDOW:
                raise
            piece //= 2
            continue
        notes = _shorten(reply.message.text or notes or transcript[:piece], piece // 3)
        transcript, spend = transcript[piece:], spend + spend_of(reply, steps=0)
    return notes, spend


def _as_text(message: ModelMessage, window: int) -> list[str]:
    lines = []
    for part in message.parts:
        if isinstance(part, UserPromptPart):
            lines.append(f"USER: {_shorten(text_of(part), window)}")
        elif isinstance(part, ToolCallPart):
            lines.append(f"CALL {part.tool_name}: {_shorten(str(part.args), 1500)}")
        elif part.part_kind == "tool-return":
            lines.append(f"RESULT: {_shorten(str(part.content), 3000)}")
        elif part.part_kind == "text":
            lines.append(f"YOU: {_shorten(part.content, 4000)}")
    return lines


def _shorten(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size // 2]}\n[…]\n{text[-size // 2 :]}"
