"""Start time, command time and memory of a sandbox, for each backend.

    .venv/bin/python -m benchmarks.backends [ROW…]

The rows for containers use the tests' private podman and small image. The one for Kubernetes uses their
control plane and stand-in node, so it leaves out a kubelet's seconds. `current` measures whatever the
environment's settings choose, such as Docker or a real cluster, and only when it is asked for.
"""

import argparse
import asyncio
import ctypes
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, AsyncExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from unittest import mock

from quor.sandbox import Sandbox
from tests.kubernetes import kubernetes
from tests.programs import require
from tests.sandbox import engine

MB = 1 << 20
_ADOPT_ORPHANS = 36


@contextmanager
def podman(**more: str) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, engine.private_podman(Path(folder)) as script:
        engine.make_image(script, Path(folder))
        settings = {"QUOR_CONTAINER_ENGINE": str(script), "QUOR_SANDBOX_IMAGE": engine.IMAGE}
        with mock.patch.dict(os.environ, QUOR_BACKEND="container", **settings, **more):
            yield


ROWS: dict[str, Callable[[], AbstractContextManager[object]]] = {
    "bubblewrap": lambda: mock.patch.dict(os.environ, QUOR_BACKEND="bubblewrap"),
    "podman": podman,
    "gvisor": lambda: podman(QUOR_CONTAINER_RUNTIME=str(require("runsc"))),
    "kubernetes": lambda: mock.patch.dict(os.environ, kubernetes().env),
    "current": nullcontext,
}


def memory_of_processes() -> dict[int, int]:
    """Of our descendants, with pages that are shared counted in proportion."""
    sizes, waiting = {}, [os.getpid()]
    while waiting:
        with suppress(OSError, ValueError):
            for children in Path(f"/proc/{(pid := waiting.pop())}/task").glob("*/children"):
                waiting += map(int, children.read_text().split())
            words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
            sizes[pid] = int(words[words.index("Pss:") + 1]) * 1024
    return sizes


async def timed(sandbox: Sandbox) -> float:
    began = time.perf_counter()
    if (result := await sandbox.run(["true"])).status:
        raise SystemExit(f"The command failed: {result}")
    return time.perf_counter() - began


async def measure(starts: int, at_once: int) -> str:
    first, stops = [], []
    for _ in range(starts + 1):
        began = time.perf_counter()
        async with Sandbox() as sandbox:
            await timed(sandbox)
            first.append((ready := time.perf_counter()) - began)
        stops.append(time.perf_counter() - ready)
    async with Sandbox() as sandbox:
        commands = [await timed(sandbox) for _ in range(100)]
        began = time.perf_counter()
        await sandbox.files.write("large", bytes(32 * MB))
        await sandbox.files.read("large")
        rate = 64 / (time.perf_counter() - began)
    before = memory_of_processes()
    async with AsyncExitStack() as stack:
        for _ in range(at_once):
            await timed(await stack.enter_async_context(Sandbox()))
        memory = sum(size for pid, size in memory_of_processes().items() if pid not in before) / at_once
    start, command, stop = (statistics.median(each[1:]) * 1000 for each in (first, commands, stops))
    return f"{start:.0f} ms | {command:.1f} ms | {stop:.0f} ms | {rate:.0f} MB/s | {memory / MB:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--starts", type=int, default=9)
    parser.add_argument(
        "--at-once", type=int, default=10, help="idle sandboxes over which memory is averaged"
    )
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)  # a container's processes leave their parent
    print("| Backend | Start to first result | Command | Stop | Files | Memory, idle |")
    print("|---" * 6 + "|")
    for name in options.rows or [each for each in ROWS if each != "current"]:
        with ROWS[name]():
            print(f"| {name} | {asyncio.run(measure(options.starts, options.at_once))} |", flush=True)


if __name__ == "__main__":
    main()
