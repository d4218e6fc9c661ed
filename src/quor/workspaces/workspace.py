"""A workspace, and the sandbox that is started around it on demand."""

import asyncio
import logging
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from quor.errors import Conflict, NotFound, QuorError
from quor.guest.places import WORKSPACE
from quor.sandbox import (
    OUTPUTS,
    Egress,
    Limits,
    Sandbox,
    SandboxError,
    SandboxStopped,
    Size,
    StartError,
    View,
    backend,
)
from quor.store import StoreError
from quor.store.blobs import BlobError
from quor.workspaces.changes import Tree
from quor.workspaces.checkpoints import Checkpoints, recognise
from quor.workspaces.jobs import time_worked
from quor.workspaces.rewriting import rewrite
from quor.workspaces.survey import survey
from quor.workspaces.terminals import Terminal, Terminals

SandboxStatus = Literal["stopped", "initializing", "restoring", "running"]
Availability = Literal["available", "deleted", "unknown"]

logger = logging.getLogger(__name__)

_SAVE_SECONDS = 300  # between checkpoints of one that is in constant use
_WORKING = 0.01  # cores; a server that only waits uses less
_LEAST_WORK = 0.015  # seconds; more than one tick of the kernel's count


class Move(NamedTuple):
    """From one server's disk to another's, by way of a checkpoint."""

    at: datetime
    saved_at: datetime | None


class Workspace:
    def __init__(
        self, storage: Path, shelves: Path, limits: Limits, checkpoints: Checkpoints, awake: set["Workspace"]
    ) -> None:
        """It is in `awake` for as long as it has a sandbox."""
        self.id = storage.name
        self.user_id: str | None = None
        """Whose My Sandbox it counts towards. A shared app's counts towards nobody's."""
        self.news = ""
        """What the budget did to its sandbox, until the model has been told."""
        self.losses = ""
        """What could not be put back, likewise."""
        self.limits = limits
        self.shelves = shelves
        """For the folders that the server fills for its sandbox. They go when the sandbox does."""
        self.stocking = asyncio.Lock()
        self.on_status: dict[str, Callable[[], None]] = {}
        """Each is called when the status changes. The keys keep a listener from being added twice."""
        self.comes_back = True
        """A tree that was lost is restored from its last checkpoint without anybody asking."""
        self.alias: str | None = None
        """Another path for it inside the sandbox."""
        self.outfit: Callable[[], Awaitable[tuple[Egress | None, View]]] | None = None
        """Asked for what each new sandbox is given. With none, it has no network."""
        self.editing = asyncio.Lock()
        """Held from reading a file to writing it back, so that two agents' edits both land."""
        self.receiving = asyncio.Lock()
        """Held during an upload, so that two cannot take one name or pass a limit together."""
        self.terminals = Terminals()
        self._storage = storage
        self.checkpoints = checkpoints
        self._awake = awake
        self._sandbox: Sandbox | None = None
        self._starting: SandboxStatus | None = None
        self._changing = asyncio.Lock()
        self._users = 0
        self._used_at = time.monotonic()
        self._worked = (self._used_at, 0.0)  # when it was last asked, and the processor time until then
        self._deleted = False
        self._saving = asyncio.Lock()
        self._saved_at = self._used_at

    @property
    def status(self) -> SandboxStatus:
        return self._starting or ("running" if self._sandbox and self._sandbox.running else "stopped")

    @property
    def awake(self) -> Sandbox | None:
        """Its sandbox, if it has one now."""
        return self._sandbox if self._sandbox and self._sandbox.running else None

    @property
    def used(self) -> bool:
        return self._users > 0 or any(not each.idle_for for each in self.terminals)

    async def availability(self) -> Availability:
        try:
            return "deleted" if await backend().tree(self._storage) == "missing" else "available"
        except (OSError, SandboxError):
            return "unknown"

    async def status_anywhere(self) -> SandboxStatus:
        """On whichever server holds it."""
        return self.status

    async def last_move(self) -> Move | None:
        return None

    async def save_step(self) -> None:
        """After a change to its files. It checkpoints them if another server might have to carry on."""

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """It is not stopped as idle while the block runs."""
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._used_at = time.monotonic()

    def notice_work(self) -> None:
        """A job in the background counts as use, if it has been computing since the last call."""
        if sandbox := self.awake:
            (then, before), self._worked = self._worked, (time.monotonic(), time_worked(sandbox.processes()))
            at, worked = self._worked
            if worked - before > max(_WORKING * (at - then), _LEAST_WORK):
                self._used_at = at

    async def sandbox(self) -> Sandbox:
        """The running sandbox; a new one if there is none. A tree that was lost comes back first."""
        with self.in_use():
            async with self._changing:
                if not self.comes_back and await self.availability() == "deleted":
                    await self._stop()
                    raise Conflict(
                        "This directory's folder was deleted. An admin can restore its last checkpoint."
                    )
                return await self._running()

    async def open_terminal(self, size: Size) -> Terminal:
        with self.in_use():
            sandbox = await self.sandbox()
            return await self.terminals.open(sandbox, self.alias, size)

    async def recover(self) -> None:
        """Makes its tree if there is none, from its last checkpoint if it has one."""
        async with self._changing:
            await self._running()

    @asynccontextmanager
    async def becoming(self, current: Tree, target: Tree) -> AsyncIterator[None]:
        """The block records `target` as the latest checkpoint, and then the tree is made to match. After a
        crash in between, the next start finishes that."""
        with self.in_use():
            async with self._changing:
                sandbox = await self._running()
                await self.checkpoints.save(current, "", 0)  # or a crash would go back to an older one
                await backend().mark(self._storage, whole=False)
                try:
                    yield
                except QuorError:
                    await backend().mark(self._storage, whole=True)
                    raise
                lost = await rewrite(sandbox, self.checkpoints.blobs, current, target)
                await backend().mark(self._storage, whole=True)
                if lost:
                    raise SandboxError(self._note_loss(lost))

    @asynccontextmanager
    async def changing_hands(self) -> AsyncIterator[None]:
        """The block records whom it acts for next. They inherit the tree, but no process, and no home: that
        holds the last user's history and copies, and start-up files that would run unasked."""
        async with self._changing:
            await self._stop()
            await backend().forget_home(self._storage)
            self.user_id = None
            yield

    async def read(self) -> Tree:
        """The tree as it is now, with its contents stored."""
        try:
            return await self.checkpoints.read(await self.sandbox())
        except SandboxStopped:  # its files are still there, for a new one to read
            return await self.checkpoints.read(await self.sandbox())

    async def checkpoint(self, session_id: str, seq: int) -> None:
        await self.checkpoints.save(await self.read(), session_id, seq)

    async def save_edits(self, *, quiet_for: float = 0) -> None:
        """Checkpoints what terminals, the file panel, jobs and an open turn have changed. With `quiet_for`,
        once it has been left alone that long, or has gone unsaved for minutes."""
        async with self._saving:
            at = time.monotonic()
            quiet = 0 if self.used else min([at - self._used_at, *(each.idle_for for each in self.terminals)])
            due = at - quiet > self._saved_at and (quiet >= quiet_for or at - self._saved_at > _SAVE_SECONDS)
            if (due or not quiet_for) and (sandbox := self.awake):
                try:
                    if await self._has_tree():
                        await self.checkpoints.catch_up(sandbox)
                        self._saved_at = at
                except (QuorError, OSError) as error:
                    if not isinstance(error, StoreError):  # an outage passes, so it is still due
                        self._saved_at = at
                    if sandbox.running:
                        logger.warning("Workspace %s could not be checkpointed: %s", self.id, error)
                if sandbox.running:  # or listing its files would pass for a job that keeps it awake
                    self._worked = (time.monotonic(), time_worked(sandbox.processes()))

    def unused_for(self, seconds: float) -> bool:
        unused = [time.monotonic() - self._used_at, *(each.idle_for for each in self.terminals)]
        return not self._users and min(unused) >= seconds

    async def stop(self, *, idle_for: float | None = None) -> None:
        """With `idle_for`, only if nobody has used it for that many seconds."""
        async with self._changing:
            if idle_for is None or self.unused_for(idle_for):
                await self._stop()

    async def delete(self) -> None:
        async with self._changing:
            self._deleted = True
            await self._stop()
            await backend().delete(self._storage)
            async with self._saving:
                await self.checkpoints.delete()

    async def _running(self) -> Sandbox:
        if self._deleted:
            raise NotFound("The workspace was deleted.")
        if self._sandbox and self._sandbox.running and await self._has_tree():
            return self._sandbox
        await self._stop()
        return await self._start()

    async def _has_tree(self) -> bool:
        return await backend().tree(self._storage) == "whole"

    async def _start(self) -> Sandbox:
        sandbox = None
        try:
            self._set_status("initializing")
            egress, view = await self.outfit() if self.outfit else (None, None)
            sandbox = Sandbox(self.limits, storage=self._storage, egress=egress, view=view)
            whole = await self._has_tree()
            if not whole:
                await backend().mark(self._storage, whole=False)
            await sandbox.start()
            if not (whole and await self._has_tree()):  # a volume may be found empty only once it is mounted
                target, passed_over = await self.checkpoints.latest_intact()
                if passed_over:
                    self.losses = (
                        "The workspace's latest checkpoint was lost, so its newest files are missing."
                    )
                if target is not None:
                    self._set_status("restoring")
                    found = recognise(await survey(sandbox), target)
                    if lost := await rewrite(sandbox, self.checkpoints.blobs, found, target):
                        self._note_loss(lost)
                await sandbox.files.make_folder(OUTPUTS)
                await backend().mark(self._storage, whole=True)
            if self.alias:
                await sandbox.run(["/bin/ln", "-sfnT", WORKSPACE, self.alias])
            self._sandbox = sandbox
            self._worked = (time.monotonic(), 0.0)
            self._awake.add(self)
            return sandbox
        except BaseException as error:
            if sandbox:
                await sandbox.stop()
            if isinstance(error, BlobError):
                raise StartError(f"The workspace could not be restored. {error}") from None
            if isinstance(error, OSError):
                raise StartError(f"The workspace could not be prepared: {error}. Check the disk.") from None
            raise
        finally:
            self._set_status(None)

    def _note_loss(self, paths: list[str]) -> str:
        names = ", ".join(map(ascii, paths[:10])) + (f" and {len(paths) - 10:,} more" if paths[10:] else "")
        self.losses = f"The files were put back, but for these, whose saved contents are lost: {names}."
        logger.warning("Workspace %s has lost the blobs of %d files.", self.id, len(paths))
        return self.losses

    async def _stop(self) -> None:
        if self._sandbox:
            await self._sandbox.stop()
            self._sandbox = None
            self._awake.discard(self)
            async with self.stocking:
                await asyncio.to_thread(shutil.rmtree, self.shelves, ignore_errors=True)
            self._set_status(None)

    def _set_status(self, status: SandboxStatus | None) -> None:
        self._starting = status
        for listener in self.on_status.values():
            listener()
