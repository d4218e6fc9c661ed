"""A key's echo, and a flood of output: python -m benchmarks.terminal

The real server, sandbox and bash, over a WebSocket on loopback. A browser's drawing is not included.
"""

import os
import statistics
import tempfile
import time

import psutil

from tests.fakes.model import ScriptedModel
from tests.serving import Server
from tests.shells import Shell, dial

KEYS, FLOODS, FLOOD_SECONDS = 300, 5, 2


def timed(shell: Shell, keys: str, pattern: str) -> float:
    began = time.perf_counter()
    shell.type(keys).until(pattern)
    return time.perf_counter() - began


def echoes(shell: Shell) -> list[float]:
    seconds = []
    for _ in range(KEYS):
        time.sleep(0.02)  # as between keys, everything has gone back to sleep
        seconds.append(timed(shell, "x", "x"))
    shell.type("\x03").until(r"\$ ")
    return seconds


def report(name: str, seconds: list[float], target: str = "") -> None:
    median, high = statistics.median(seconds), sorted(seconds)[len(seconds) * 95 // 100]
    print(f"{name}: median {median * 1000:.1f} ms, 95th percentile {high * 1000:.1f} ms {target}", flush=True)


def memory(server: Server) -> int:
    return psutil.Process(server.process.pid).memory_info().rss >> 20


def main() -> None:
    with ScriptedModel() as model, tempfile.TemporaryDirectory() as home, Server() as server:
        os.environ.update(model.env, QUOR_HOME=home)
        api = server.start().user()
        terminals = f"{api.session().path}/terminals"
        first, second = (f"{terminals}/{api.ok('POST', terminals, json={})['id']}" for _ in range(2))
        with dial(api, first) as socket:
            shell = Shell(socket)
            shell.until(r"\$ ")
            report("A key's echo", echoes(shell), "(target 10 ms)")
            before, size, stops = memory(server), 0, []
            for _ in range(FLOODS):
                shell.type("yes\r")
                deadline = time.monotonic() + FLOOD_SECONDS
                while time.monotonic() < deadline:
                    size += len(shell.until("y"))
                stops.append(timed(shell, "\x03", r"\$ "))
            report("From Ctrl-C in `yes` to the prompt", stops)
            print(f"{size >> 20} MB of `yes` took the server from {before} MB to {memory(server)} MB")
            with dial(api, second) as other:
                Shell(other).type("yes\r").until("(y\r\n){9}")
            report("A key's echo beside an unwatched `yes`", echoes(shell))
        server.stop()  # were it killed, its shells could write their history while the folder is removed


if __name__ == "__main__":
    main()
