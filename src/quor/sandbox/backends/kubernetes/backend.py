"""A Pod for each sandbox and a volume for each workspace, both under the workspace's name."""

import asyncio
import itertools
import logging
import os
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

from quor.errors import QuorError
from quor.sandbox.backends.backend import TreeState
from quor.sandbox.backends.instance import Instance
from quor.sandbox.backends.kubernetes import isolation, orphans, volumes
from quor.sandbox.backends.kubernetes.api import CLAIMS, PODS, Api
from quor.sandbox.backends.kubernetes.instance import PodInstance
from quor.sandbox.backends.kubernetes.line import connect
from quor.sandbox.backends.kubernetes.manifests import Ticket, Volume, sandbox_pod
from quor.sandbox.backends.kubernetes.options import read_options
from quor.sandbox.backends.kubernetes.pods import BlankVolume, Pod, evict
from quor.sandbox.backends.kubernetes.shelves import Shelves
from quor.sandbox.errors import SandboxError, SandboxStopped, StartError
from quor.sandbox.limits import Limits
from quor.sandbox.outfit import View
from quor.tasks import until_all

logger = logging.getLogger(__name__)

_COLLECT_SECONDS = 60


class Kubernetes:
    local = False

    def __init__(self) -> None:
        self._records: orphans.Records | None = None
        self._control: asyncio.Task[None] | None = None
        self._running: dict[str, PodInstance] = {}
        self._trees: dict[str, TreeState] = {}
        """Of storages that have no claim, or that run here and so need not wait for the API server."""

    async def launch(self, limits: Limits, storage: Path | None, view: View | None) -> Instance:
        api = _api()
        name = volumes.name_of(storage) if storage else f"sandbox-{os.urandom(8).hex()}"
        try:
            await self._require_control(api)
            if not storage or volumes.is_passing(storage):
                volume = Volume.passing(limits, in_memory=not storage)
                return await self._start(api, name, limits, volume, view, self._trees.get(name, "whole"))
            try:
                return await self._start_stored(api, name, limits, view)
            except BlankVolume:
                await self.mark(storage, whole=False)
                return await self._start_stored(api, name, limits, view)
        except StartError:
            raise
        except (SandboxError, OSError) as error:
            raise StartError(f"The sandbox's Pod could not be made ready: {error}") from None

    async def tree(self, storage: Path) -> TreeState:
        name = volumes.name_of(storage)
        if name in self._running or volumes.is_passing(storage):
            return self._trees.get(name, "missing")
        if (claim := await _api().get(CLAIMS, name)) and not volumes.is_lost(claim):
            return "whole" if volumes.notes_of(claim).get(volumes.TREE) == "whole" else "unfinished"
        return self._without_claim(name) or "missing"

    async def mark(self, storage: Path, *, whole: bool) -> None:
        name = volumes.name_of(storage)
        tree: TreeState = "whole" if whole else "unfinished"
        claim = (
            None if volumes.is_passing(storage) else await _api().annotate(CLAIMS, name, {volumes.TREE: tree})
        )
        if name in self._running or not (claim or whole):
            self._trees[name] = tree
        else:
            self._trees.pop(name, None)

    async def measure(self, storages: Sequence[Path]) -> tuple[int, int]:
        """A volume that is not in use here counts as it was when its last sandbox stopped."""
        claims = await volumes.find_claims(_api(), [volumes.name_of(each) for each in storages])
        sizes = [
            running.stored
            if (running := self._running.get(each["metadata"]["name"]))
            else int(volumes.notes_of(each).get(volumes.USED, 0))
            for each in claims
        ]
        return sum(sizes), len(sizes)

    async def forget_home(self, storage: Path) -> None:
        await _api().annotate(CLAIMS, volumes.name_of(storage), {volumes.HOME: os.urandom(8).hex()})

    async def delete(self, storage: Path) -> None:
        api, name = _api(), volumes.name_of(storage)
        self._trees.pop(name, None)
        for kind in () if volumes.is_passing(storage) else (PODS, CLAIMS):
            if found := await api.get(kind, name):
                await api.delete(kind, found)

    async def tend(self, records: orphans.Records) -> None:
        """Checks the network ahead of the first user, and collects orphans. Runs until it is cancelled."""
        self._records = records
        for minute in itertools.count():
            try:
                await orphans.collect_pods(_api(), records, datetime.now(UTC))
                if minute % 60 == 0:
                    await orphans.collect_claims(_api(), records, datetime.now(UTC))
                await self._require_control(_api())
            except Exception as error:  # or nothing would be collected until a restart
                logger.error("Kubernetes: %s", error, exc_info=not isinstance(error, QuorError))
            await asyncio.sleep(_COLLECT_SECONDS)

    @property
    def _holder(self) -> str:
        return self._records.own_name if self._records else ""

    def _without_claim(self, name: str) -> TreeState | None:
        """Volumes are lost by accident, so a working directory's too comes back without an admin's word."""
        return "unfinished" if name.startswith(volumes.OF_WORKSPACE) else self._trees.get(name)

    async def _require_control(self, api: Api) -> None:
        """Once, however many wait for it; again only if it failed."""
        control = self._control
        if not control or (control.done() and (control.cancelled() or control.exception())):
            control = self._control = asyncio.create_task(isolation.require_control(api, self._holder))
        if not control.done():
            await asyncio.shield(control)

    async def _start_stored(self, api: Api, name: str, limits: Limits, view: View | None) -> Instance:
        await evict(api, name)  # first, since a lost claim cannot go while a Pod names it
        volume, whole = await volumes.claim_volume(api, name, limits, self._without_claim(name) or "whole")
        return await self._start(api, name, limits, volume, view, "whole" if whole else "unfinished")

    async def _start(
        self, api: Api, name: str, limits: Limits, volume: Volume, view: View | None, tree: TreeState
    ) -> Instance:
        async def on_stop() -> None:
            if self._running.get(name) is instance:
                del self._running[name]
                self._trees.pop(name, None)
                if "persistentVolumeClaim" in volume.source and instance.stored:
                    with suppress(SandboxError):
                        await api.annotate(CLAIMS, name, {volumes.USED: str(instance.stored)})

        ticket, view = Ticket.new(), view or View()
        pod = Pod(api, sandbox_pod(api.options, name, self._holder, ticket, limits, volume, view))
        async with AsyncExitStack() as on_failure:
            on_failure.push_async_callback(pod.delete)
            line = await connect(pod, ticket)
            on_failure.callback(line.close)
            shelves = Shelves(line, view)
            instance = PodInstance(pod, line, shelves, limits, on_stop)
            try:
                await until_all(isolation.require_cut_off(api, line), shelves.fill())
                await instance.open(in_memory=volume.in_memory)
            except SandboxStopped as error:
                raise await pod.post_mortem() or error from None
            on_failure.pop_all()
        self._running[name], self._trees[name] = instance, tree
        return instance


def _api() -> Api:
    return Api(read_options())
