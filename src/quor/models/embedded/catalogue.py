"""The models that the embedded engine fetches by name."""

from dataclasses import dataclass

AUTOMATIC = "auto"
GB = 10**9


@dataclass(frozen=True)
class Entry:
    name: str
    repository: str
    files: tuple[str, ...]
    """One GGUF file, or safetensors with their settings, which are converted once."""
    disk: float
    """Bytes at the peak, during conversion."""
    memory: float
    context_window: int
    caveat: str = ""


TOKENIZER = ("config.json", "tokenizer.json", "tokenizer_config.json")

# Best first: the automatic choice is the first one that fits and can be fetched.
CATALOGUE = (
    Entry(
        "Qwen3-4B-Instruct-2507",
        "unsloth/Qwen3-4B-Instruct-2507-GGUF",
        ("Qwen3-4B-Instruct-2507-Q4_K_M.gguf",),
        disk=2.6 * GB,
        memory=6 * GB,
        context_window=16384,
    ),
    Entry(
        "SmolLM2-1.7B-Instruct",
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        (*TOKENIZER, "model.safetensors"),
        disk=5.4 * GB,
        memory=3.6 * GB,
        context_window=8192,
        caveat="is only for trying Quor out: it is slow and often wrong. For real work, set an API key.",
    ),
)
