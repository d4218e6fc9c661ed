"""Brings a Pod up in place of any other of its name, or says in a user's words why it does not come."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from quor.sandbox.backends.kubernetes.api import CLAIMS, PODS, Api, Object
from quor.sandbox.backends.kubernetes.manifests import BLANK
from quor.sandbox.errors import SandboxError, StartError

logger = logging.getLogger(__name__)

_PULLS = {"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}
_HOPELESS = {"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}


class BlankVolume(StartError):
    """The claim is there, and what was in it is not."""


class OutOfMemory(StartError):
    """The kernel has ended a whole container."""


async def polling(seconds: float) -> AsyncIterator[None]:
    """Often at first, and then once a second."""
    began = time.monotonic()
    yield
    while (spent := time.monotonic() - began) < seconds:
        await asyncio.sleep(min(max(spent / 10, 0.03), 1))
        yield


async def evict(api: Api, name: str) -> None:
    """Never by force: Kubernetes would then forget a Pod whose processes may still be writing."""
    old = None
    async for _ in polling(api.options.patience):
        if not (old := await api.get(PODS, name)):
            return
        if "deletionTimestamp" not in old["metadata"]:
            await api.delete(PODS, old)
    node = old and old["spec"].get("nodeName")
    raise StartError(
        f"This workspace's last sandbox has not stopped, and its node, {node}, may be down. Try again, or "
        f"ask an admin to remove that node from the cluster. The Pod is {name}."
    )


class Pod:
    def __init__(self, api: Api, manifest: Object) -> None:
        self._api = api
        self._manifest = manifest
        self._name: str = manifest["metadata"]["name"]
        self._creating: asyncio.Task[Object | None] | None = None

    async def start(self) -> str:
        """Its address, once its containers run. Call `delete` whatever comes of it."""
        created = await self._create()
        pod = created
        async for _ in polling(self._api.options.patience):
            pod = await self._current(created)
            _raise_if_failed(pod)
            running = [each for each in _states(pod).values() if "running" in each]
            if len(running) >= len(pod["spec"]["containers"]) and pod["status"].get("podIP"):
                return str(pod["status"]["podIP"])
        raise StartError(await self._explain_wait(pod))

    async def post_mortem(self, seconds: float = 5) -> StartError | None:
        """Why it ended, if Kubernetes says so within that time."""
        try:
            async for _ in polling(seconds):
                _raise_if_failed(await self._current(await self._created() or {}))
        except StartError as error:
            return error
        return None

    async def delete(self) -> None:
        try:
            if created := await self._created():
                await self._api.delete(PODS, created)
        except SandboxError as error:  # it ends with its connection all the same
            logger.warning("The Pod %s is left to be collected: %s", self._name, error)

    async def _create(self) -> Object:
        for _ in range(3):
            self._creating = asyncio.create_task(self._api.create(PODS, self._manifest))
            if created := await asyncio.shield(self._creating):  # or `delete` could come before it
                return created
            await evict(self._api, self._name)
        raise StartError("Another server keeps starting this workspace's sandbox. Try again.")

    async def _created(self) -> Object | None:
        with suppress(SandboxError):
            return await self._creating if self._creating else None
        return None

    async def _current(self, created: Object) -> Object:
        pod = await self._api.get(PODS, self._name)
        if (
            not pod
            or pod["metadata"]["uid"] != created["metadata"]["uid"]
            or "deletionTimestamp" in pod["metadata"]
        ):
            raise StartError("The sandbox's Pod was deleted, by another server or the cluster. Try again.")
        return pod

    async def _explain_wait(self, pod: Object) -> str:
        waited = f"after {self._api.options.patience:g} s"
        conditions = pod["status"].get("conditions", [])
        said = next(
            (each.get("message", "") for each in conditions if each.get("reason") == "Unschedulable"), ""
        )
        if "node affinity" in said and "volume" in said.lower():
            return (
                f"This workspace's volume is on a node that cannot take it, {waited}. If an admin deletes "
                f"the claim {self._name}, it comes back from its last checkpoint. Kubernetes said: {said}"
            )
        if said and "PersistentVolumeClaim" not in said:
            return (
                f"No node in the cluster has room for a sandbox, {waited}. Try again later, or ask an admin "
                f"for more nodes. Kubernetes said: {said}"
            )
        claim = await self._api.get(CLAIMS, self._name)
        if claim and claim["status"].get("phase") == "Pending":
            said = await self._latest_event(claim) or said
            await self._api.delete(CLAIMS, claim)  # it is empty, and its class could never be changed
            return (
                f"The cluster has not provided a volume for this workspace, {waited}. Ask an admin to check "
                f"the storage class. Kubernetes said: {said or 'nothing'}"
            )
        return (
            f"The sandbox has not started, {waited}. Its image may still be on its way; try again. "
            f"Kubernetes said: {await self._latest_event(pod) or said or 'nothing'}"
        )

    async def _latest_event(self, about: Object) -> str:
        events = await self._api.list(
            "events", fieldSelector=f"involvedObject.uid={about['metadata']['uid']}"
        )
        events.sort(key=lambda each: (each.get("type") == "Warning", each["metadata"]["creationTimestamp"]))
        return str(events[-1].get("message", "")) if events else ""


def _states(pod: Object) -> dict[str, Object]:
    statuses = [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]
    return {each["name"]: each.get("state", {}) for each in statuses}


def _raise_if_failed(pod: Object) -> None:
    for name, state in _states(pod).items():
        waiting, ended = state.get("waiting", {}), state.get("terminated")
        if waiting.get("reason") in _PULLS:
            image = pod["spec"]["containers"][0]["image"]
            raise StartError(
                f"The sandbox's image, {image}, could not be pulled. Ask an admin to check its name and the "
                f"registry's credentials. Kubernetes said: {waiting.get('message')}"
            )
        if ended and name == "prepare" and ended["exitCode"] in (0, BLANK):
            if ended["exitCode"]:
                raise BlankVolume("This workspace's volume has lost its files. Try again.")
        elif ended and ended.get("reason") == "OOMKilled":
            raise OutOfMemory("The sandbox ran out of memory as it started. Raise its limit.")
        elif (ended and ended["exitCode"]) or waiting.get("reason") in _HOPELESS:
            found = ended or waiting
            said = (found.get("message") or found.get("reason", "")).strip().rpartition("\n")[2]
            raise StartError(
                f"The sandbox's container `{name}` failed. Ask an admin to check the image. It said: {said}"
            )
    if pod["status"].get("phase") in ("Failed", "Succeeded"):
        said = pod["status"].get("message") or pod["status"].get("reason") or "nothing"
        raise StartError(f"The cluster ended the sandbox. Try again. Kubernetes said: {said}")
