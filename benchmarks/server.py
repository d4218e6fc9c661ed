"""The server's start, first output, capacity and durability: python -m benchmarks.server [PART…]

The real server, database and sandboxes, with a stand-in model that answers at once. The model and the
clients run in this process, on the same cores.
"""

import os
import random
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.fakes.model import ScriptedModel, call, say
from tests.serving import Server, Session


@contextmanager
def deployment(steps: int, command: str) -> Iterator[Server]:
    """Its model runs the command that many times in a session, with {n} for the step's number."""

    def respond(request: dict) -> object:
        step = sum(message["role"] == "assistant" for message in request["messages"])
        return call("bash", command=command.format(n=step)) if step < steps else say("Done.")

    with ScriptedModel() as model, tempfile.TemporaryDirectory() as home, Server() as server:
        model.respond = respond
        os.environ.update(model.env, QUOR_HOME=home)
        yield server


def memory(pid: int) -> float:
    """Megabytes (PSS) of a process and all its descendants."""
    total = 0.0
    with suppress(OSError, ValueError):
        words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
        total = int(words[words.index("Pss:") + 1]) / 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(memory(int(child)) for child in children.read_text().split())
    return total


def start() -> None:
    ready, first, idle = [], [], []
    for _ in range(5):
        with deployment(1, "echo {n}") as server:
            began = time.perf_counter()
            server.start()
            ready.append(time.perf_counter() - began)
            server.user().session().turn()
            first.append(time.perf_counter() - began)
            idle.append(memory(server.process.pid))
    print(f"Start to ready: {statistics.median(ready):.2f} s (target 3)")
    print(f"Start to the end of its first turn: {statistics.median(first):.2f} s (target 6)")
    print(f"Idle after that turn, with its sandbox: {statistics.median(idle):.0f} MB (target 250)")


def first_output() -> None:
    with deployment(1, "echo hello") as server:
        api, times = server.start().user(), []
        for _ in range(31):
            session = api.session()
            began = time.perf_counter()
            session.send()
            next(item for item in session.stream() if item["type"] in ("output_delta", "tool_result"))
            times.append(time.perf_counter() - began)
            session.until("turn_finished")
    print(f"First message to first output: {statistics.median(times[1:]) * 1000:.0f} ms (target 300)")


def interruption() -> None:
    with deployment(1, "echo begun; sleep 500") as server:
        api, times = server.start().user(), []
        for _ in range(10):
            session = api.session()
            session.send()
            session.until("output_delta")
            began = time.perf_counter()
            session.interrupt()
            session.until("turn_finished")
            times.append(time.perf_counter() - began)
    print(f"Interruption to the turn's end: {max(times) * 1000:.0f} ms at worst (target 1,000)")


def large_workspace() -> None:
    with deployment(1, "mkdir many; cd many; for n in $(seq 50000); do echo $n > $n; done") as server:
        session = server.start().user().session()
        session.send()
        session.until("tool_result")
        began = time.perf_counter()
        session.until("turn_finished")
        saved = time.perf_counter()
        assert session.get("folder", path="many", offset=25_000).json()["total"] == 50_000
        listed = time.perf_counter()
        session.turn()
        print(f"50,000 new files in one folder: checkpoint {saved - began:.1f} s, ", end="")
        print(
            f"a page of the list {listed - saved:.2f} s, the next turn {time.perf_counter() - listed:.1f} s"
        )


def crowd(count: int = 100, steps: int = 10) -> None:
    with deployment(steps, "sleep 1; echo {n} | tee -a log") as server:
        api = server.start().user()
        sessions = [api.session() for _ in range(count)]
        samples, over = [], threading.Event()

        def watch() -> None:
            while not over.wait(1):
                running = sum(each["status"] == "running" for each in api.ok("GET", "/sessions?limit=500"))
                samples.append((memory(server.process.pid), running))

        threading.Thread(target=watch).start()
        began = time.perf_counter()
        try:
            with ThreadPoolExecutor(count) as pool:
                endings = list(pool.map(Session.turn, sessions))  # each stream checks its events' order
        finally:
            over.set()
        seconds = time.perf_counter() - began
        expected = [str(n) for n in range(steps)]
        whole = sum(
            [each["text"] for each in session.stored("tool_result")] == expected for session in sessions
        )
        completed = sum(ending["status"] == "completed" for ending in endings)
    together = max(running for _, running in samples)
    print(
        f"{count} sessions of {steps} steps, {together} at once, {seconds:.0f} s: ",
        end="",
    )
    print(f"{completed} completed, {whole} with every event; peak {max(samples)[0]:.0f} MB (target 3,000)")
    assert completed == whole == count


def kills(count: int = 50, steps: int = 20) -> None:
    chance = random.Random(1)
    with deployment(steps, "echo {n} >> log; sleep 0.02") as server:
        api, sessions, landed = server.start().user(), [], 0
        for _ in range(count):
            sessions.append(session := api.session())
            session.send()
            target = chance.randint(1, 3 * steps - 3)
            next(item for item in session.stream() if item.get("seq", 0) >= target)
            time.sleep(chance.uniform(0, 0.03))
            server.stop(signal.SIGKILL)
            server.start()
            landed += session.detail()["status"] != "idle"
            assert session.until("turn_finished")["status"] == "completed"
        interrupted = 0
        for session in sessions:
            ran = session.get("files/log").text.split()
            statuses = [event["status"] for event in session.stored("tool_result")]
            assert len(statuses) == steps
            assert steps - 1 <= statuses.count("ok") == steps - statuses.count("interrupted")
            assert all(
                ran.count(str(n)) in ((1,) if status == "ok" else (0, 1)) for n, status in enumerate(statuses)
            )
            interrupted += statuses.count("interrupted")
    print(f"{count} kills ({landed} seen to land inside the turn): every turn completed, ", end="")
    print(f"{interrupted} calls in flight were interrupted, and each of the others ran exactly once")


PARTS = {part.__name__: part for part in (start, first_output, interruption, large_workspace, crowd, kills)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
