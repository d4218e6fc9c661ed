"""The `Sandbox` class: everything above the byte stream, the same for every backend."""

import asyncio
import errno
import math
import os
import time
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, Self

from quor.guest import wire
from quor.guest.places import PROVIDED, PROXY_PORT
from quor.sandbox.backends.choice import backend
from quor.sandbox.connection import Connection, Stream
from quor.sandbox.errors import FileError, LimitExceeded, SandboxError, SandboxStopped
from quor.sandbox.files import Files
from quor.sandbox.limits import MB, Limit, Limits, Load, RunningProcess, Usage
from quor.sandbox.outfit import Egress, View
from quor.sandbox.terminal import Pty, Size
from quor.sandbox.watchdog import Watchdog

OutputHandler = Callable[[Literal["stdout", "stderr"], bytes], Awaitable[None]]

MAX_KEPT_OUTPUT = 64 * MB  # the output limit of a command whose output is kept, not streamed
_MAX_INLINE_SCRIPT = 100_000  # Linux refuses a single argument of more than 128 KB
_START_PATIENCE = 60
_KILL_PATIENCE = 5


class Result(NamedTuple):
    status: int
    """The exit status; 128 plus the signal's number if a signal ended the command."""
    stdout: bytes
    stderr: bytes
    seconds: float
    limit: Limit | None = None
    """A limit that the sandbox reached while the command ran."""
    problem: str | None = None
    """A sentence that names that limit and its value."""

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")


class Sandbox:
    """Use it as `async with Sandbox() as sandbox`.

    Without `storage` its files live in memory and end with it. With a folder as `storage`, the workspace
    and the home folder last there from one sandbox to the next. That folder belongs to the sandbox:
    reach its contents through `files`, and remove it with `delete_storage`. It has no network
    unless it is given an `egress`.
    """

    files: Files

    def __init__(
        self,
        limits: Limits | None = None,
        *,
        storage: Path | None = None,
        egress: Egress | None = None,
        view: View | None = None,
    ) -> None:
        self.limits = limits or Limits()
        self._storage = storage
        self._egress = egress
        self._view = view
        self._connection = Connection()
        self._supervisor: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @property
    def running(self) -> bool:
        return self._supervisor is not None and self._connection.failure is None

    @property
    def enforcement(self) -> str:
        """The means by which memory and process limits hold on this machine."""
        return self._instance.enforcement

    @property
    def can_be_slowed(self) -> bool:
        return self._instance.can_be_slowed

    async def start(self) -> None:
        """The one way to a sandbox. It raises `StartError` rather than give less isolation."""
        if self._supervisor:
            raise SandboxError("A sandbox starts only once; make a new one.")
        self._instance = instance = await backend().launch(self.limits, self._storage, self._view)
        connection = self._connection
        try:
            await asyncio.get_running_loop().create_connection(lambda: connection, sock=instance.stream)
            with connection.answering_within(_START_PATIENCE):
                async with connection.open(op="prepare", **instance.rlimits) as stream:
                    await stream.finish()
            instance.attach()
            self.files = Files(connection, self.limits)
            if self._egress:
                await self._open_way_out(self._egress)
        except BaseException as error:
            connection.fail(SandboxStopped("The sandbox did not start."))
            await instance.stop()
            if isinstance(error, SandboxError | OSError):
                raise instance.explain_failure(error) from None
            raise
        self._watchdog = Watchdog(instance, connection, self.limits)
        self._supervisor = asyncio.create_task(self._watchdog.supervise())

    async def stop(self, reason: str = "The sandbox was stopped, and its processes with it.") -> None:
        """Ends every process in it, and tells open calls the reason. Safe at any time, and more than once."""
        if self._supervisor:
            self._connection.fail(SandboxStopped(reason))
            await asyncio.shield(self._supervisor)
            await self._connection.settled()

    async def restock(self) -> None:
        """Call it after changing what is in the view's `skills` or `library`."""
        self._require_running()
        await self._instance.restock()

    async def usage(self) -> Usage:
        """Where the storage is slow to walk, the figure for disk can be ten seconds old."""
        self._require_running()
        return await self._watchdog.check(thorough=True)

    async def limit_just_reached(self) -> Limit | None:
        """The likely cause, when a terminal's program was killed or the sandbox stopped a moment ago."""
        await self._watchdog.check()
        if not self.running:
            await self.stop()  # which takes its last measurements
        return self._watchdog.just_reached

    def load(self, *, exact: bool = False) -> Load:
        """Without cgroups, memory that processes share counts more than once unless `exact`."""
        self._require_running()
        return self._instance.load(exact)

    def processes(self, *, exact: bool = False) -> list[RunningProcess]:
        """Each one's memory is what it has resident, or if `exact`, what its end would free."""
        self._require_running()
        return self._instance.processes(exact)

    def kill(self, pid: int) -> None:
        self._require_running()
        self._instance.kill(pid)

    def slow_to(self, cores: float) -> None:
        """Never raises it above its own limit. `math.inf` goes back to that."""
        self._require_running()
        cores = min(cores, self.limits.cores or math.inf)
        self._instance.slow_to(cores if cores < math.inf else None)

    async def run(
        self,
        command: str | Sequence[str],
        *,
        stdin: bytes | AsyncIterable[bytes] = b"",
        timeout: float | None = None,
        cwd: str = ".",
        env: Mapping[str, str] | None = None,
        on_output: OutputHandler | None = None,
        merge_stderr: bool = False,
    ) -> Result:
        """Runs a bash script, or a program with its arguments, and waits for it.

        What it starts in the background lives on until the sandbox stops. A time-out or a cancellation
        kills everything that it started. With `on_output` the output is streamed there, at the handler's
        pace, and not kept in the result.
        """
        self._require_running()
        limits = self.limits if timeout is None else replace(self.limits, time=timeout)
        kept = {"stdout": bytearray(), "stderr": bytearray()}
        if on_output is None:
            limits = replace(limits, output=min(limits.output, MAX_KEPT_OUTPUT))

        async def keep(channel: str, data: bytes) -> None:
            kept[channel] += data

        arguments = await self._arguments(command)
        variables = _variables(env or {})
        started = time.monotonic()
        with self._watchdog.watching() as reached:
            try:
                async with self._connection.open(
                    op="run", arg=arguments, cwd=cwd, env=variables, merge=1 if merge_stderr else None
                ) as stream:
                    limit = await self._exchange(stream, stdin, on_output or keep, limits)
                    status = await self._status(stream, cwd)
                await self._watchdog.check(thorough=status != 0)
            except SandboxError:
                if not self.running:
                    await self.stop()  # its last measurements may name a limit as the cause
                if self.running or not reached:
                    raise
                status, limit = 137, reached[-1]
        limit = limit or next(iter(reached), None)
        problem = limit and f"Reached {limits.describe(limit)}."
        seconds = time.monotonic() - started
        return Result(status, bytes(kept["stdout"]), bytes(kept["stderr"]), seconds, limit, problem)

    @asynccontextmanager
    async def connect(self, port: int) -> AsyncIterator[Stream]:
        """A connection to a port on the sandbox's own loopback."""
        self._require_running()
        async with self._connection.open(op="connect", port=port) as stream:
            if await stream.receive() is None:
                raise SandboxError(f"Nothing listens on port {port} inside the sandbox.")
            yield stream

    @asynccontextmanager
    async def terminal(
        self,
        command: str | Sequence[str] = ("bash",),
        *,
        size: Size | None = None,
        cwd: str = ".",
        env: Mapping[str, str] | None = None,
    ) -> AsyncIterator[Pty]:
        """Runs a command on a terminal, with no limit on its time or output. Leaving the block hangs up."""
        self._require_running()
        arguments = await self._arguments(command)
        variables = _variables({"TERM": "xterm-256color", "COLORTERM": "truecolor", **(env or {})})
        sides = (size or Size()).fields()
        async with self._connection.open(
            op="terminal", arg=arguments, cwd=cwd, env=variables, **sides
        ) as stream:
            with self._connection.answering_within(_START_PATIENCE):
                if await stream.receive() is None:
                    cause = os.strerror(min((await stream.finish()).number("errno"), 4095))
                    raise SandboxError(f"The terminal could not start {arguments[0]}: {cause}.")
            yield Pty(stream)

    async def _open_way_out(self, egress: Egress) -> None:
        proxy = f"http://127.0.0.1:{PROXY_PORT}"
        names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
        environment = {**dict.fromkeys(names, proxy), **egress.environment}
        self._connection.on_egress = lambda stream: egress.serve(stream, self)
        for name, content in egress.files.items():
            await self.files.write(f"{PROVIDED}/{name}", content)
        with self._connection.answering_within(_START_PATIENCE):
            async with self._connection.open(op="listen", env=_variables(environment)) as stream:
                await stream.finish()

    def _require_running(self) -> None:
        if self._supervisor is None:
            raise SandboxError("The sandbox has not started; use `async with Sandbox() as sandbox`.")
        self._connection.raise_if_failed()

    async def _arguments(self, command: str | Sequence[str]) -> list[str]:
        if not isinstance(command, str):
            if not command or not command[0]:
                raise SandboxError("The command is empty; name a program to run.")
            return list(command)
        script = command.encode(errors="surrogatepass")
        if len(script) <= _MAX_INLINE_SCRIPT:
            return ["bash", "-c", command]
        path = f"/tmp/script-{os.urandom(4).hex()}.sh"
        await self.files.write(path, script)
        return ["bash", path]

    async def _exchange(
        self, stream: Stream, stdin: bytes | AsyncIterable[bytes], on_output: OutputHandler, limits: Limits
    ) -> Limit | None:
        """Feeds the command and passes on its output, until it ends or reaches the limit returned."""
        feeder = asyncio.create_task(_feed(stream, stdin))
        allowance = limits.output
        try:
            async with asyncio.timeout(limits.time) as deadline:
                while received := await stream.receive():
                    kind, data = received
                    await on_output("stderr" if kind == wire.STDERR else "stdout", data[:allowance])
                    allowance -= len(data)
                    if allowance < 0:
                        return "output"
        except TimeoutError:
            if not deadline.expired():
                raise
            return "time"
        finally:
            if not feeder.cancel():
                feeder.result()
        return None

    async def _status(self, stream: Stream, cwd: str) -> int:
        if stream.outcome is None:
            stream.note(wire.pack(kill=1))
        with self._connection.answering_within(_KILL_PATIENCE):
            outcome = await stream.finish()
        if "errno" not in outcome:
            return min(outcome.number("status"), 255)
        code = min(outcome.number("errno"), 4095)
        if code not in (errno.EAGAIN, errno.ENOMEM):
            raise FileError(cwd, code)
        # Nothing can start, not even a command that would clear up.
        limit: Limit = "processes" if code == errno.EAGAIN else "memory"
        message = (
            f"The sandbox was stopped because background processes filled {self.limits.describe(limit)}."
        )
        self._connection.fail(failure := LimitExceeded(limit, message))
        raise failure


def _variables(env: Mapping[str, str]) -> list[str]:
    for name in env:
        if not name or "=" in name:
            raise SandboxError(f"{name!r} cannot name an environment variable; use letters, digits and _.")
    return [f"{name}={value}" for name, value in env.items()]


async def _feed(stream: Stream, stdin: bytes | AsyncIterable[bytes]) -> None:
    try:
        if isinstance(stdin, bytes):
            await stream.send(stdin)
        else:
            async for chunk in stdin:
                await stream.send(chunk)
    finally:
        stream.end()
