"""Turns settings and the environment into specs. Downloads nothing, and asks no server but Ollama."""

import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import cast, get_args

from pydantic import SecretStr

from quor.models import ollama
from quor.models.embedded.catalogue import AUTOMATIC
from quor.models.errors import ModelError
from quor.models.hosted import HOSTED
from quor.models.settings import ModelSettings, ModelSpec, Provider

PROVIDERS = get_args(Provider)


async def choose_model(settings: ModelSettings, wanted: str | None = None) -> ModelSpec:
    """The model named by `wanted` (a spec's id, or a name on the configured server), or else the default."""
    if wanted and wanted != settings.model:
        return await _named(settings, wanted)
    async with aclosing(_candidates(settings)) as candidates:
        return await anext(candidates)


async def available_models(settings: ModelSettings) -> list[ModelSpec]:
    """Every model that is set up, the default first."""
    specs: dict[str, ModelSpec] = {}
    async for spec in _candidates(settings):
        specs.setdefault(spec.id, spec)
    return list(specs.values())


async def _candidates(settings: ModelSettings) -> AsyncGenerator[ModelSpec]:
    if settings.base_url:
        if not settings.model:
            raise ModelError("QUOR_BASE_URL is set but QUOR_MODEL is not. Set it to a model on that server.")
        yield _spec(settings, "compatible", settings.model)
    elif settings.model:
        yield await _named(settings, settings.model)
    if settings.model_folder:
        yield _spec(settings, "embedded", "")
    for provider, hosted in HOSTED.items():
        if _key(settings, provider) and (provider != "azure" or os.environ.get(hosted.url_variable)):
            yield _spec(settings, provider, "")
    for name in await ollama.chat_models(ollama.address()):
        yield _spec(settings, "ollama", name)
    yield _spec(settings, "embedded", "")


async def _named(settings: ModelSettings, wanted: str) -> ModelSpec:
    provider, _, name = wanted.partition(":")
    if provider not in PROVIDERS:
        if settings.base_url:
            return _spec(settings, "compatible", wanted)
        raise ModelError(
            f"The model {wanted!r} names no provider. Write provider:name, with one of "
            f"{', '.join(each for each in PROVIDERS if each != 'compatible')}; or set QUOR_BASE_URL."
        )
    if provider == "ollama" and not name:
        names = await ollama.chat_models(ollama.address())
        if not names:
            raise ModelError("Found no running Ollama with a chat model. Start it, or set OLLAMA_HOST.")
        name = names[0]
    return _spec(settings, cast(Provider, provider), name)


def _spec(settings: ModelSettings, provider: Provider, name: str) -> ModelSpec:
    """An empty name stands for the provider's default model."""
    url, key = None, None
    match provider:
        case "compatible":
            url, key, name = settings.base_url, settings.api_key, name or settings.model or ""
            if not (url and name):
                raise ModelError(
                    f"The model compatible:{name} needs a server. Set QUOR_BASE_URL and QUOR_MODEL, "
                    "or choose another model with --model."
                )
        case "ollama":
            url = f"{ollama.address()}/v1"
        case "embedded":
            folder = settings.model_folder
            name = name or (str(folder.expanduser().absolute()) if folder else AUTOMATIC)
        case _:
            hosted = HOSTED[provider]
            url, key = os.environ.get(hosted.url_variable) or None, _key(settings, provider)
            if not key:
                raise ModelError(f"There is no key for {provider}. Set {hosted.key_variables[0]}.")
            deployment = os.environ.get("AZURE_OPENAI_DEPLOYMENT") if provider == "azure" else None
            name = name or deployment or hosted.default_model
    return ModelSpec(
        provider=provider,
        name=name,
        base_url=url,
        api_key=key,
        context_window=settings.context_window,
        tool_calling=settings.tool_calling,
        timeout=settings.model_timeout,
    )


def _key(settings: ModelSettings, provider: Provider) -> SecretStr | None:
    # QUOR_API_KEY belongs to the model that the settings name, and must reach no other provider.
    if settings.api_key and not settings.base_url and (settings.model or "").partition(":")[0] == provider:
        return settings.api_key
    keys = (os.environ.get(variable) for variable in HOSTED[provider].key_variables)
    return next((SecretStr(key) for key in keys if key), None)
