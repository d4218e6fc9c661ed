"""Stand-ins for the embedded engine: a model of random weights, and a Hugging Face that serves it."""

import hashlib
import json
import math
import random
import string
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WIDTH, VOCABULARY = 32, 49152
CHAT = "{% for m in messages %}{{ m.role + ': ' + m.content + '<|im_end|>' }}{% endfor %}assistant: "


def write_tiny_model(folder):
    """SmolLM2's shape at a thousandth of its size. It loads and talks nonsense."""
    square = ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj"]
    square += ["mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"]
    shapes = {"embed_tokens": [VOCABULARY, WIDTH], "norm": [WIDTH]}
    shapes |= {f"layers.0.{name}": [WIDTH, WIDTH] for name in square}
    shapes |= {f"layers.0.{name}_layernorm": [WIDTH] for name in ("input", "post_attention")}
    numbers, header, data = random.Random(0), {}, b""
    for name, shape in shapes.items():
        count = math.prod(shape)
        values = struct.pack(f"<{count}e", *(numbers.random() - 0.5 for _ in range(count)))
        offsets = [len(data), len(data) + len(values)]
        header[f"model.{name}.weight"] = {"dtype": "F16", "shape": shape, "data_offsets": offsets}
        data += values
    encoded = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(encoded).to_bytes(8, "little") + encoded + data)

    tokens = ["<|im_end|>", "Ġ", "Ċ", "Ġa", *string.printable[:94]]
    tokens += [f"word{index}" for index in range(VOCABULARY - len(tokens))]
    settings = {
        "config": {
            "model_type": "llama",
            "vocab_size": VOCABULARY,
            "max_position_embeddings": 8192,
            "num_hidden_layers": 1,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_attention_heads": 1,
            "num_key_value_heads": 1,
            "rms_norm_eps": 1e-5,
            "rope_theta": 10000,
        },
        "tokenizer": {
            "model": {"vocab": {token: index for index, token in enumerate(tokens)}, "merges": ["Ġ a"]},
            "added_tokens": [{"id": 0, "content": tokens[0], "special": True}],
        },
        "tokenizer_config": {"eos_token": tokens[0], "chat_template": CHAT},
    }
    for name, content in settings.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


@contextmanager
def hub(repositories):
    """Serves each repository from its folder, and refuses all others. Yields the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            repository, _, file = self.path[1:].partition("/resolve/")
            folder = repositories.get(repository)
            data = (folder / file.partition("/")[2]).read_bytes() if folder else b""
            self.send_response(200 if folder else 403)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(data)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
