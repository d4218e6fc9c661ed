"""What a tool is: typed arguments, a docstring that the model reads, and one method."""

import functools
import inspect
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic_ai.messages import BinaryContent
from pydantic_ai.profiles import InlineDefsJsonSchemaTransformer
from pydantic_ai.tools import GenerateToolJsonSchema, ToolDefinition

from quor.agent.context import Agent
from quor.events import Event, Source
from quor.sandbox import Limit


class ToolError(Exception):
    """The model is shown the message, which says what to do next, and the turn goes on."""


class AwaitingUser(Exception):
    """Suspends the turn, which then holds no worker and no sandbox. The call runs again when it resumes."""

    def __init__(self, request: Event) -> None:
        self.request = request


@dataclass(frozen=True)
class Outcome:
    text: str
    failed: bool = False
    limit: Limit | None = None
    image: BinaryContent | None = None
    sources: Sequence[Source] = ()


class Tool(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    name: ClassVar[str]
    concurrent: ClassVar[bool] = False
    """Neighbouring calls to it may run at the same time."""
    repeatable: ClassVar[bool] = False
    """A call that a crash cut short may safely run again."""
    for_subagents: ClassVar[bool] = True

    def describe(self) -> tuple[str, str] | None:
        """For a tool that runs or changes something: a title, and exactly what it will do."""
        return None

    @abstractmethod
    async def run(self, agent: Agent, call_id: str) -> Outcome: ...

    @classmethod
    def definition(cls) -> ToolDefinition:
        return _definition(cls)


@functools.cache
def _definition(tool: type[Tool]) -> ToolDefinition:
    schema = InlineDefsJsonSchemaTransformer(
        tool.model_json_schema(schema_generator=GenerateToolJsonSchema)
    ).walk()
    schema = {key: value for key, value in schema.items() if key not in ("title", "description")}
    for argument in schema["properties"].values():  # to a model, "or null" is only more to read
        if "anyOf" in argument:
            argument.update(argument.pop("anyOf")[0])
            del argument["default"]
    description = " ".join(inspect.cleandoc(tool.__doc__ or "").split())
    return ToolDefinition(
        name=tool.name, description=description, parameters_json_schema=schema, strict=False
    )
