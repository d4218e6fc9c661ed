# mypy: disable-error-code="import-not-found, import-untyped"
"""Converts a SmolLM model from safetensors to GGUF, one tensor at a time.

llama.cpp's own converter needs PyTorch and transformers, which are several times the size of the engine.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from quor.models.errors import ModelError

# By model type and vocabulary size: llama.cpp's names for the architecture and for the pre-tokenizer.
FAMILIES = {
    ("llama", 49152): (gguf.MODEL_ARCH.LLAMA, "smollm"),
    ("smollm3", 128256): (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}
STORED = {"BF16": np.uint16, "F16": np.float16, "F32": np.float32}


@dataclass(frozen=True)
class Tensor:
    name: str
    file: Path
    offset: int
    kind: str
    shape: tuple[int, ...]

    @property
    def quantisation(self) -> gguf.GGMLQuantizationType:
        return gguf.GGMLQuantizationType.Q8_0 if len(self.shape) == 2 else gguf.GGMLQuantizationType.F32

    def read(self) -> NDArray[np.float32]:
        raw = np.fromfile(self.file, STORED[self.kind], int(np.prod(self.shape)), offset=self.offset)
        if self.kind == "BF16":  # The upper half of a float32.
            raw = np.left_shift(raw, 16, dtype=np.uint32).view(np.float32)
        return raw.astype(np.float32, copy=False).reshape(self.shape)


def convert(folder: Path, target: Path, on_status: Callable[[str], None]) -> None:
    partial = target.with_suffix(".partial")
    try:
        _write(folder, partial, on_status)
        partial.rename(target)
    except (KeyError, ValueError) as error:
        raise ModelError(
            f"The model in {folder} is damaged ({error!r}). Delete it and fetch it again."
        ) from error
    finally:
        partial.unlink(missing_ok=True)


def _write(folder: Path, target: Path, on_status: Callable[[str], None]) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    family = FAMILIES.get((config.get("model_type"), config.get("vocab_size")))
    if family is None or config.get("rope_scaling"):
        raise ModelError(
            f"Only SmolLM models are read from safetensors. Put a .gguf of this one in {folder}."
        )
    architecture, pre_tokenizer = family
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _describe_network(writer, config)
    _describe_tokenizer(writer, folder, pre_tokenizer, config["vocab_size"])

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [tensor for file in sorted(folder.glob("*.safetensors")) for tensor in _tensors(file)]
    for tensor in tensors:
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, tensor.quantisation)
        name = f"{names[tensor.name.removesuffix('.weight')]}.weight"
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), tensor.quantisation)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for index, tensor in enumerate(tensors):
        if index % (len(tensors) // 4 + 1) == 0:
            on_status(f"Converting the model for the engine: {index * 100 // len(tensors)}%")
        values = tensor.read()
        if heads := rotated.get(tensor.name.split(".")[-2]):
            # Transformers rotates the two halves of each head; llama.cpp rotates neighbouring pairs.
            values = values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        writer.write_tensor_data(gguf.quantize(values, tensor.quantisation))
    writer.close()


def _tensors(file: Path) -> Iterator[Tensor]:
    with file.open("rb") as stream:
        length = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(min(length, 10**8)))
    for name, entry in header.items():
        if name != "__metadata__":
            yield Tensor(
                name, file, 8 + length + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"])
            )


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, pre_tokenizer: str, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    tokens = [f"[unused{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    merges = [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    template = folder / "chat_template.jinja"

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(merges)
    writer.add_eos_token_id(tokens.index(settings["eos_token"]))
    writer.add_add_bos_token(False)
    writer.add_chat_template(template.read_text("utf-8") if template.exists() else settings["chat_template"])
