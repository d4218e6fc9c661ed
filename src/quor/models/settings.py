"""How a model is named: by a user in the environment, and by a complete, storable spec."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

Provider = Literal["anthropic", "openai", "google", "openrouter", "azure", "compatible", "ollama", "embedded"]


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="QUOR_", env_ignore_empty=True, hide_input_in_errors=True)

    base_url: str | None = Field(
        default=None, description="The address of a Chat Completions server, usually ending in /v1."
    )
    model: str | None = Field(
        default=None, description="The model: its name on the QUOR_BASE_URL server, or else provider:name."
    )
    api_key: SecretStr | None = Field(
        default=None, description="The key for QUOR_BASE_URL, or else for the provider in QUOR_MODEL."
    )
    context_window: int | None = Field(
        default=None, gt=0, description="The model's context window in tokens, where the default is wrong."
    )
    model_folder: Path | None = Field(
        default=None, description="A folder or .gguf file for the embedded engine to run, with no download."
    )
    tool_calling: bool | None = Field(
        default=None, description="False for a model with no tool calling: its code blocks are run instead."
    )
    model_timeout: float | None = Field(
        default=None,
        gt=0,
        description="Seconds of silence before a reply is tried again: 300, or 1800 for a local model.",
    )


class ModelSpec(BaseModel):
    """All that is needed to open a model. None leaves a value to the provider's default."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    provider: Provider
    name: str
    base_url: str | None = None
    api_key: SecretStr | None = None
    context_window: int | None = Field(default=None, gt=0)
    tool_calling: bool | None = None
    timeout: float | None = Field(default=None, gt=0)

    @property
    def id(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def local(self) -> bool:
        return self.provider in ("ollama", "embedded")
