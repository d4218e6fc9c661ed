"""Turns a spec into a model that is ready to reply."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack

from quor.models import ollama
from quor.models.embedded.launch import run_engine
from quor.models.interface import Model
from quor.models.settings import ModelSpec
from quor.models.traits import Traits


async def open_model(spec: ModelSpec, on_status: Callable[[str], None]) -> Model:
    """Opens the model; `on_status` hears of downloads and loading. A wrong key shows at the first reply."""
    async with AsyncExitStack() as resources:
        endpoint, traits = spec, Traits()
        if spec.provider == "embedded":
            endpoint, traits = await resources.enter_async_context(run_engine(spec, on_status))
            spec = spec.model_copy(update={"name": endpoint.name})
        elif spec.provider == "ollama":
            origin = spec.base_url.rstrip("/").removesuffix("/v1") if spec.base_url else ollama.address()
            on_status(f"Loading {spec.name} in Ollama")
            traits = await ollama.load(origin, spec.name)
            endpoint = spec.model_copy(update={"base_url": f"{origin}/v1"})
        owned = AsyncExitStack()
        model = await asyncio.to_thread(_connect, spec, endpoint, traits, owned)
        owned.push_async_exit(resources.pop_all())
        return model


def _connect(spec: ModelSpec, endpoint: ModelSpec, traits: Traits, resources: AsyncExitStack) -> Model:
    # These take seconds to import, so they load here, off the event loop.
    from quor.models.client import Client
    from quor.models.fenced_model import FencedModel

    client = Client(spec, endpoint, traits, resources)
    calls_tools = traits.calls_tools if spec.tool_calling is None else spec.tool_calling
    return client if calls_tools else FencedModel(client)
