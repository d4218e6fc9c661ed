"""Makes a history fit to send, doing the work for each message only once."""

import re
import weakref
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponsePart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

T = TypeVar("T")
Part = TypeVar("Part", ModelRequestPart, ModelResponsePart)

NO_IMAGE = "[An image was left out here: this model cannot see it. Check the work some other way.]"
VALID_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class PerMessage(Generic[T]):
    """A value for each message, kept for as long as that very object lives. It must not hold the message."""

    def __init__(self) -> None:
        self.by_id: dict[int, T] = {}

    def put(self, message: ModelMessage, value: T) -> T:
        if id(message) not in self.by_id:
            weakref.finalize(message, self.by_id.pop, id(message), None)
        self.by_id[id(message)] = value
        return value


def with_valid_names(message: ModelMessage) -> ModelMessage:
    """A model may invent a tool such as `web.search`; providers then refuse every history that names it."""
    if isinstance(message, ModelRequest):
        results = [_renamed(part) for part in message.parts]
        return message if results == list(message.parts) else replace(message, parts=results)
    calls = [_renamed(part) for part in message.parts]
    return message if calls == list(message.parts) else replace(message, parts=calls)


def _renamed(part: Part) -> Part:
    if isinstance(part, ToolCallPart | ToolReturnPart) and not VALID_NAME.fullmatch(part.tool_name):
        name: Any = "_".join(VALID_NAME.findall(part.tool_name))[:64] or "unnamed"
        return replace(part, tool_name=name)
    return part


def has_images(message: ModelMessage) -> bool:
    return any(
        isinstance(item, BinaryContent)
        for part in message.parts
        if isinstance(part, UserPromptPart) and not isinstance(part.content, str)
        for item in part.content
    )


def without_images(message: ModelMessage) -> ModelMessage:
    if not (isinstance(message, ModelRequest) and has_images(message)):
        return message
    parts = [
        replace(part, content=text_of(part)) if isinstance(part, UserPromptPart) else part
        for part in message.parts
    ]
    return replace(message, parts=parts)


def text_of(part: UserPromptPart) -> str:
    if isinstance(part.content, str):
        return part.content
    return "\n".join(item if isinstance(item, str) else NO_IMAGE for item in part.content)


def estimate_tokens(message: ModelMessage) -> int:
    """About four characters a token, and a thousand tokens an image."""
    size = 0
    for part in message.parts:
        content = part.args if isinstance(part, ToolCallPart) else getattr(part, "content", "")
        items = content if isinstance(content, Sequence) and not isinstance(content, str) else [content]
        size += sum(4000 if isinstance(item, BinaryContent) else len(str(item)) for item in items)
    return size // 4 + 4
