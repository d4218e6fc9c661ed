"""The hosted providers: where each one's key is usually found, and the model that a key alone selects."""

from dataclasses import dataclass

from quor.models.settings import Provider


@dataclass(frozen=True)
class Hosted:
    key_variables: tuple[str, ...]
    url_variable: str
    default_model: str


# In order of preference when the environment holds several keys.
HOSTED: dict[Provider, Hosted] = {
    "anthropic": Hosted(("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "claude-sonnet-5-5"),
    "openai": Hosted(("OPENAI_API_KEY",), "OPENAI_BASE_URL", "gpt-6.1-terra"),
    "google": Hosted(("GOOGLE_API_KEY", "GEMINI_API_KEY"), "GOOGLE_GEMINI_BASE_URL", "gemini-3.8-flash"),
    "openrouter": Hosted(("OPENROUTER_API_KEY",), "OPENROUTER_BASE_URL", "anthropic/claude-sonnet-5.5"),
    "azure": Hosted(("AZURE_OPENAI_API_KEY",), "AZURE_OPENAI_ENDPOINT", "gpt-6.1-terra"),
}
