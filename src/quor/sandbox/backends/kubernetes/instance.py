"""One sandbox in a Pod. Every figure comes from the keeper, which commands cannot reach."""

import asyncio
import dataclasses
import json
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

from quor.guest import wire
from quor.guest.places import WORKSPACE
from quor.sandbox.backends.kubernetes.line import Line
from quor.sandbox.backends.kubernetes.pods import OutOfMemory, Pod
from quor.sandbox.backends.kubernetes.shelves import Shelves
from quor.sandbox.connection import Stream
from quor.sandbox.errors import SandboxError, StartError
from quor.sandbox.limits import Limit, Limits, Load, RunningProcess, Usage
from quor.tasks import until_first

_OURS = 2  # processes of the sandbox's user that are not commands: the guest and the keeper
_SAMPLE_PATIENCE = 300  # seconds; it may walk a large volume


class PodInstance:
    enforcement = "cgroups of the Pod, rlimits and a watchdog"
    can_be_slowed = False

    def __init__(
        self, pod: Pod, line: Line, shelves: Shelves, limits: Limits, on_stop: Callable[[], Awaitable[None]]
    ) -> None:
        self.rlimits = {"processes": limits.processes + _OURS, "file_size": limits.disk}
        self.stored = 0
        """Bytes in its volume, at the last sample."""
        self._pod = pod
        self._line = line
        self._shelves = shelves
        self._limits = limits
        self._on_stop = on_stop
        self._sampling = asyncio.Lock()
        self._reached: list[Limit] = []
        self._processes: list[RunningProcess] = []
        self._sizes: list[int] = []
        self._cpu_time = 0.0
        self._in_memory = 0
        self._failure: StartError | None = None
        self._tasks: list[asyncio.Task[None]] = []

    async def open(self, *, in_memory: bool) -> None:
        await self._line.ask(
            op="open",
            limits=json.dumps(dataclasses.asdict(self._limits)),
            tmpfs=["/tmp", "/dev/shm", *[WORKSPACE] * in_memory],  # the home is in the workspace's
            stored=None if in_memory else 1,
        )
        self.stream, self._ours = socket.socketpair()
        self._ours.setblocking(False)
        self._tasks.append(asyncio.create_task(self._carry()))

    def attach(self) -> None:
        pass

    async def restock(self) -> None:
        await self._shelves.restock()

    async def sample(self, thorough: bool) -> Usage:
        # Whoever waits may be cancelled, but the keeper must finish one sample before it begins another.
        task = asyncio.create_task(self._sample(thorough))
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return await asyncio.shield(task)

    def load(self, exact: bool) -> Load:
        return Load(self._cpu_time, sum(self._sizes) + self._in_memory)

    def processes(self, exact: bool) -> list[RunningProcess]:
        pairs = zip(self._processes, self._sizes, strict=True)
        return [each._replace(memory=size) if exact else each for each, size in pairs]

    def kill(self, pid: int) -> None:
        self._tasks = [each for each in self._tasks if not each.done()]
        self._tasks.append(asyncio.create_task(self._kill(pid)))

    def slow_to(self, cores: float | None) -> None:
        pass

    def limits_reached(self) -> list[Limit]:
        reached, self._reached = self._reached, []
        return reached

    async def stop(self) -> None:
        try:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            with suppress(SandboxError, OSError):  # then the Pod's deletion ends them
                self.stored = (await self._line.ask(op="end")).number("stored")
        finally:
            self._line.close()
            self._ours.close()
            self.stream.close()
            await asyncio.gather(self._pod.delete(), self._on_stop())

    def explain_failure(self, error: Exception) -> StartError:
        return self._failure or StartError(f"The sandbox's Pod started, and its guest did not: {error}")

    async def _sample(self, thorough: bool) -> Usage:
        said = bytearray()
        try:
            async with self._sampling:
                with self._line.answering_within(_SAMPLE_PATIENCE):
                    async with self._line.open(op="sample", thorough=1 if thorough else None) as stream:
                        while received := await stream.receive():
                            said += received[1]
                        outcome = await stream.finish()
        except SandboxError:
            raise ProcessLookupError from None  # the guest's stream ends with the line
        if "errno" in outcome:
            raise OSError(outcome.number("errno"), "the keeper could not measure the sandbox")
        found = json.loads(said)
        self._reached += found["reached"]
        self._processes, self._sizes = [RunningProcess(*each) for each in found["processes"]], found["sizes"]
        self._cpu_time, self._in_memory = found["cpu_time"], found["in_memory"]
        self.stored = found["disk"] - self._in_memory
        return Usage(self._cpu_time, self.load(True).memory, found["count"], found["disk"])

    async def _kill(self, pid: int) -> None:
        with suppress(SandboxError, OSError):
            await self._line.ask(op="kill", pid=pid)

    async def _carry(self) -> None:
        """The guest's bytes, both ways. Their end is held back until its cause is known."""
        with suppress(SandboxError, OSError):
            async with self._line.open(op="carry") as stream:
                await until_first(self._inward(stream), self._outward(stream))
        self._failure = await self._pod.post_mortem()
        if isinstance(self._failure, OutOfMemory):
            self._reached.append("memory")
        self._ours.close()

    async def _inward(self, stream: Stream) -> None:
        while data := await asyncio.get_running_loop().sock_recv(self._ours, wire.MAX_PAYLOAD):
            await stream.send(data)

    async def _outward(self, stream: Stream) -> None:
        while received := await stream.receive():
            await asyncio.get_running_loop().sock_sendall(self._ours, received[1])
