"""The small local model that turns text into vectors. Nothing of it loads until it is first needed."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from quor.errors import QuorError
from quor.folders import cache_folder

if TYPE_CHECKING:
    from fastembed import TextEmbedding

logger = logging.getLogger(__name__)

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
STORED_AS = "<f2"
_RETRY_SECONDS = 300
_PASSAGES = ThreadPoolExecutor(1, "embedding")  # one batch already keeps every core busy


class NoEmbeddings(QuorError):
    pass


class Embedder:
    def __init__(self, name: str) -> None:
        """`name` is a model on Hugging Face, a folder, or `none`."""
        self.name = name
        self.enabled = name.lower() not in ("", "none")
        self.problem = "" if self.enabled else "QUOR_EMBEDDING_MODEL is `none`."
        """Why there is no model, as far as is known."""
        self._model: TextEmbedding | None = None
        self._loading = asyncio.Lock()
        self._retry_at = 0.0

    async def passages(self, texts: Sequence[str]) -> list[bytes]:
        model = await self._loaded()

        def embed() -> list[bytes]:
            return [vector.astype(STORED_AS).tobytes() for vector in model.passage_embed(texts)]

        return await asyncio.wrap_future(_PASSAGES.submit(embed))

    async def query(self, text: str) -> bytes:
        model = await self._loaded()
        (vector,) = await asyncio.to_thread(lambda: list(model.query_embed(text)))
        return vector.astype(STORED_AS).tobytes()

    async def _loaded(self) -> TextEmbedding:
        async with self._loading:
            if self.enabled and not self._model and time.monotonic() >= self._retry_at:
                try:
                    self._model, self.problem = await asyncio.to_thread(_load, self.name), ""
                except Exception as error:  # the hub, the tokenizer and ONNX Runtime each have their own
                    logger.info("The embedding model could not be loaded: %s", error)
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
                    self.problem = (
                        f"The embedding model {self.name} could not be downloaded or loaded. "
                        "Check the network, or point QUOR_EMBEDDING_MODEL at a folder that holds it."
                    )
        if not self._model:
            raise NoEmbeddings(self.problem)
        return self._model


def _load(name: str) -> TextEmbedding:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if name.lower() not in (each["model"].lower() for each in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0)
    folder = str(Path(name).expanduser()) if name.startswith(("/", "~", ".")) else None
    return TextEmbedding(name, str(cache_folder() / "embeddings"), specific_model_path=folder)
