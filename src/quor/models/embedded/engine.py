# mypy: disable-error-code="import-not-found, import-untyped"
"""The engine's process: finds weights, loads them, and serves them on loopback until stdin ends.

Its order is one JSON line on stdin. It answers in JSON lines: any number with `status`, then one with
`error` or with `name`, `url` and `traits`.
"""

import json
import os
import sys
import threading
from dataclasses import asdict
from typing import Any

import httpx2
import psutil
import xllamacpp

from quor.models.embedded.weights import Weights, find_weights
from quor.models.errors import ModelError
from quor.models.traits import SMALL_PARAMETERS, Traits

# Past conversations kept in memory, so that two sessions taking turns do not each read their prompt again.
PROMPT_CACHE_MIB = 1024


def main() -> None:
    # llama.cpp prints to stdout; keep the real one for ourselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def tell(**fields: Any) -> None:
        print(json.dumps(fields), file=answers, flush=True)

    order = json.loads(sys.stdin.readline())
    threading.Thread(target=exit_with_parent, daemon=True).start()
    try:
        weights = find_weights(order["name"], lambda text: tell(status=text))
        tell(status=f"Loading {weights.name}")
        server = serve(weights, order["context_window"] or weights.context_window, order["key"])
        traits = inspect(server.listening_address, order["key"])
        tell(name=weights.name, url=f"{server.listening_address}/v1", traits=asdict(traits))
    except ModelError as error:
        tell(error=str(error))
    threading.Event().wait()


def exit_with_parent() -> None:
    sys.stdin.read()  # The pipe closes however the parent dies.
    os._exit(0)


def serve(weights: Weights, context_window: int, key: str) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = str(weights.file)
    params.n_ctx = context_window
    params.n_parallel = 1  # On a CPU, callers are served as fast in turn, and each gets the whole window.
    params.n_batch = params.n_ubatch = 128  # A cancelled request is noticed only between batches.
    params.cache_ram_mib = PROMPT_CACHE_MIB
    params.warmup = False
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.default_template_kwargs = {"enable_thinking": "false"}  # Minutes a step, at a CPU's speed.
    params.sampling.temp = 0.3
    # Code repeats itself, and checking a guess at several tokens costs little more than writing one.
    params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    params.speculative.ngram_simple.size_n = 3
    params.speculative.ngram_simple.size_m = 3
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads()
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(
            f"The engine cannot load {weights.file}. If the file is damaged, delete it; "
            "if memory is short, lower QUOR_CONTEXT_WINDOW."
        ) from error


def threads() -> int:
    """One for each physical core that we may use, and two where a small virtual machine shows only one."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(allowed, max(2, psutil.cpu_count(logical=False) or allowed))


def inspect(origin: str, key: str) -> Traits:
    with httpx2.Client(
        base_url=origin, headers={"Authorization": f"Bearer {key}"}, trust_env=False
    ) as client:
        properties = client.get("/props").json()
        facts = client.get("/v1/models").json()["data"][0]["meta"]
    return Traits(
        context_window=properties["default_generation_settings"]["n_ctx"],
        small=facts["n_params"] < SMALL_PARAMETERS,
        sees_images=False,
        calls_tools=properties["chat_template_caps"]["supports_tool_calls"],
    )


if __name__ == "__main__":
    main()
