"""Sandboxes as containers of podman or docker: for macOS, or for a stronger wall through gVisor."""

import asyncio
import os
import shlex
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from quor.guest.contained import READY
from quor.sandbox.backends import berths, confinement, layout, metering
from quor.sandbox.backends.berths import Berth
from quor.sandbox.backends.engine import Engine
from quor.sandbox.backends.gauges import Gauges
from quor.sandbox.backends.image import doubt_image, ensure_image, find_programs
from quor.sandbox.backends.instance import Instance
from quor.sandbox.backends.storage import Done, HostFolders, Storage, open_storage, run_plainly
from quor.sandbox.errors import SandboxError, StartError
from quor.sandbox.limits import MB, Limit, Limits, Usage
from quor.sandbox.outfit import View

_START_PATIENCE = 600  # seconds; the first start of an image under a new user's ids can copy all of it
_EXIT_PATIENCE = 60
_SWEEP_SECONDS = 60
_UNWRITABLE = (
    "the sandbox's user cannot write to its workspace. Docker without root, or with userns-remap, "
    "maps that user to another; use podman instead"
)


class Containers(HostFolders):
    _next_sweep = 0.0

    async def launch(self, limits: Limits, storage: Path | None, view: View | None) -> Instance:
        engine, view = Engine.find(), view or View()
        try:
            image = await ensure_image(engine)
            if time.monotonic() >= self._next_sweep:
                self._next_sweep = time.monotonic() + _SWEEP_SECONDS
                await berths.collect_orphans(engine)
            hidden = await find_programs(engine, image, view.hidden_programs)
            opened = await open_storage(storage, self) if storage else None
            run = _Run(engine, Berth.new(engine))
            try:
                await run.start(image, limits, opened, view, hidden)
                return _Container(run, opened, limits)
            except BaseException as error:
                await asyncio.shield(run.stop())
                if not isinstance(error, SandboxError | TimeoutError):
                    raise
                doubt_image(engine, image)
                raise engine.failure(run.complaint or str(error) or "it did not answer") from None
        except OSError as error:
            raise StartError(f"The sandbox could not start: {error}. Check the disk and that path.") from None

    async def _as_owner(self, command: list[str], paths: list[Path]) -> Done:
        """A command may have closed a folder to its own user, who is ours."""
        done = await run_plainly(*command, *paths)
        if b"Permission denied" not in done.stderr:
            return done
        if command[0] == "rm":  # nothing is running in it, so no folder can turn into a link meanwhile
            await run_plainly("chmod", "-R", "u+rwX", *paths)
            return await run_plainly(*command, *paths)
        engine, top = Engine.find()._replace(runtime=""), os.path.commonpath(paths)
        options = [
            "--rm",
            *confinement.WALLS,
            "--user=0",
            "--cap-add=DAC_OVERRIDE",
            confinement.bind(Path(top), top),
        ]
        image = await ensure_image(engine)
        return await engine.ask("run", *options, f"--entrypoint={command[0]}", image, *command[1:], *paths)


BACKEND = Containers()


class _Run:
    """The processes on the host that stand for one container."""

    def __init__(self, engine: Engine, berth: Berth) -> None:
        self.engine = engine
        self.berth = berth
        self.complaint = ""
        self.stream, self._theirs = socket.socketpair()
        self._errors, self._their_errors = socket.socketpair()
        self._client: subprocess.Popen[bytes] | None = None
        self._tether: subprocess.Popen[bytes] | None = None
        self._meter: metering.Meter | None = None
        self._started = False

    @property
    def meter(self) -> metering.Meter:
        assert self._meter
        return self._meter

    @property
    def ran_out_of_memory(self) -> bool:
        """The engine's word, once the container has ended and before its stream does."""
        with suppress(FileNotFoundError):
            return (self.berth.folder / "ended").read_text().strip() == "true"
        return False

    async def start(
        self, image: str, limits: Limits, storage: Storage | None, view: View, hidden: set[str]
    ) -> None:
        engine, name, folder = self.engine, self.berth.container, self.berth.folder
        options = confinement.options(engine, folder, limits, storage, view, hidden)
        # However this process ends, that pipe closes, and the container goes without the guest's consent.
        self._tether = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _; exec "$@"', "sh", *engine.command(*berths.removal(self.berth))],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
        )
        run = engine.command("run", "--interactive", "--sig-proxy=false", f"--name={name}", *options, image)
        inspect = shlex.join(engine.command("inspect", "--format={{.State.OOMKilled}}", name))
        with self._theirs, self._their_errors:
            self._client = subprocess.Popen(
                ["/bin/sh", "-c", f'"$@" || {inspect} >ended 2>/dev/null', "sh", *run],
                stdin=self._theirs.fileno(),
                stdout=self._theirs.fileno(),
                stderr=self._their_errors.fileno(),
                cwd=folder,
                start_new_session=True,
            )
        await self._until_ready()
        keys = ["--detach-keys="] if engine.is_podman else []
        meter = (*metering.COMMAND, *layout.tmpfs_folders(storage))
        self._meter = metering.Meter(engine.command("exec", "--interactive", *keys, name, *meter))
        await self._meter.connect()
        await self._meter.read()
        if not self._meter.number("writable"):
            raise SandboxError(_UNWRITABLE)
        self._started = True

    async def until_ended(self, patience: float) -> bool:
        assert self._client
        return await asyncio.to_thread(_ends, self._client, patience)

    async def stop(self) -> None:
        for each in (self.stream, self._theirs, self._errors, self._their_errors):
            each.close()
        if self._meter:
            self._meter.close()
        await asyncio.to_thread(self._wait)
        if self._started and self._tether and self._tether.returncode == 0:
            self.berth.leave(cleared=True)
        else:  # the tether may have come before there was a container
            with suppress(SandboxError, OSError):
                await berths.remove(self.engine, self.berth)

    async def _until_ready(self) -> None:
        self._errors.setblocking(False)
        said = b""
        async with asyncio.timeout(_START_PATIENCE):
            while READY not in said:
                if not (more := await asyncio.get_running_loop().sock_recv(self._errors, 4096)):
                    self.complaint = os.fsdecode(said)
                    raise SandboxError("it ended at once")
                said = said[-4096:] + more

    def _wait(self) -> None:
        if self._tether and self._tether.stdin:
            self._tether.stdin.close()
        for process in filter(
            None, (self._tether, self._client, self._meter.process if self._meter else None)
        ):
            if not _ends(process, _EXIT_PATIENCE):
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            if errors := process.stderr:
                with errors:
                    os.set_blocking(errors.fileno(), False)
                    self.complaint += os.fsdecode(errors.read(2000) or b"")


def _ends(process: subprocess.Popen[bytes], patience: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    return process.returncode is not None


class _Container(Gauges):
    def __init__(self, run: _Run, storage: Storage | None, limits: Limits) -> None:
        group, processes = metering.MeteredGroup(run.meter), limits.processes + confinement.OURS
        held = group.holds(limits.memory, processes)
        super().__init__(storage, limits, group if held else None)
        self._run = run
        self.stream = run.stream
        self.can_be_slowed = held
        self.rlimits |= {} if held else {"processes": processes}
        if run.engine.has_own_kernel:
            self.enforcement += f" inside {Path(run.engine.runtime).name}, and the engine's limits around it"
        self._cores = self._wanted_cores = limits.cores
        self._slowing: asyncio.Task[None] | None = None
        self._table = metering.MeteredTable(run.meter)
        self._disk = metering.MeteredDisk(run.meter, self._table, storage, limits.disk, self._read)

    def attach(self) -> None:
        """Its meter had to be there before the guest was spoken to."""

    async def sample(self, thorough: bool) -> Usage:
        await self._read()
        return await super().sample(thorough)

    def limits_reached(self) -> list[Limit]:
        if self._run.ran_out_of_memory:
            self._reached.append("memory")
        return super().limits_reached()

    def slow_to(self, cores: float | None) -> None:
        self._wanted_cores = cores
        if self.can_be_slowed and (not self._slowing or self._slowing.done()):
            self._slowing = asyncio.create_task(self._slow())

    async def stop(self) -> None:
        self._stopped = True
        if self._slowing:
            self._slowing.cancel()
        await asyncio.shield(self._run.stop())

    def explain_failure(self, error: Exception) -> StartError:
        return self._run.engine.failure(f"{error} {self._run.complaint} Is the image from this release?")

    async def _read(self, deep: bool = False) -> None:
        storage = self._storage
        floor = storage.free_space() - max(self._limits.disk, 1024 * MB) if storage else 0
        try:
            await self._run.meter.read(
                deep=deep, alarm=lambda: bool(storage and storage.free_space() < floor)
            )
        except SandboxError:
            if not self._stopped and await self._run.until_ended(5):
                raise ProcessLookupError from None
            raise

    async def _slow(self) -> None:
        engine = self._run.engine
        with suppress(SandboxError, OSError):
            while self._cores != self._wanted_cores:
                self._cores = self._wanted_cores
                # podman cannot lift a quota. Some of its releases reset the limit on processes unless it is
                # given again, and others do not know that option.
                options = confinement.core_options(self._cores or os.cpu_count() or 1)
                for more in ([confinement.process_option(engine, self._limits)], []):
                    if not (
                        await engine.ask("update", *options, *more, self._run.berth.container)
                    ).returncode:
                        break
