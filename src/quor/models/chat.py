"""Chat Completions, at a cost per step that barely grows with the history.

Left alone, pydantic-ai maps every message again at each step, and the SDK then walks the result against
its type hints. Both overrides are of private methods; a test compares the request with the stock class's.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from openai.types.chat import ChatCompletionMessageParam
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIChatModelSettings
from pydantic_ai.profiles.openai import OpenAIModelProfile

from quor.models.history import PerMessage

# Without this, a stream that was cut short looks like a whole reply.
PROFILE = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)


class ChatModel(OpenAIChatModel):
    @cached_property
    def _mapped(self) -> PerMessage[list[ChatCompletionMessageParam]]:
        return PerMessage()

    async def _map_each_message(
        self, messages: Sequence[ModelMessage], backfill_field: str | None, *, backfill: bool
    ) -> list[ChatCompletionMessageParam]:
        if backfill_field:  # Then a message's form depends on those before it.
            return await super()._map_each_message(messages, backfill_field, backfill=backfill)
        mapped: list[ChatCompletionMessageParam] = []
        known = self._mapped.by_id
        for message in messages:
            if id(message) not in known:
                self._mapped.put(message, await super()._map_each_message([message], None, backfill=False))
            mapped += known[id(message)]
        return mapped

    async def _completions_create(
        self,
        messages: list[ModelMessage],
        stream: Any,
        model_settings: OpenAIChatModelSettings,
        model_request_parameters: ModelRequestParameters,
    ) -> Any:
        mapped = await self._map_messages(messages, model_request_parameters, model_settings=model_settings)
        # The SDK sends `extra_body` as it is, in place of the argument of the same name.
        settings: OpenAIChatModelSettings = {**model_settings, "extra_body": {"messages": mapped}}
        return await super()._completions_create([], stream, settings, model_request_parameters)
