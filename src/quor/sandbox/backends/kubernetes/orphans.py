"""Deletes the Pods and volumes that nobody will use again."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Protocol

from quor.sandbox.backends.kubernetes.api import CLAIMS, PODS, Api, Object
from quor.sandbox.backends.kubernetes.manifests import HOLDER, ROLE
from quor.sandbox.backends.kubernetes.volumes import OF_WORKSPACE, STORAGE

_YOUNG_POD, _YOUNG_CLAIM = timedelta(minutes=1), timedelta(hours=1)


class Records(Protocol):
    @property
    def own_name(self) -> str:
        """This server's. Its Pods bear it."""

    async def living_servers(self) -> Collection[str]: ...

    async def known_workspaces(self, ids: Collection[str]) -> Collection[str]:
        """Those among them that still exist."""


async def collect_pods(api: Api, records: Records, now: datetime) -> int:
    # In this order: a server that joined between the two would otherwise pass for dead.
    pods = await api.list(PODS, labelSelector=ROLE)
    living = await records.living_servers()
    given_up = timedelta(seconds=api.options.patience) + _YOUNG_POD

    def is_orphan(pod: Object) -> bool:
        holder, phase, age = pod["metadata"]["labels"].get(HOLDER), pod["status"].get("phase"), _age(pod, now)
        if phase == "Running":  # one with no holder is a command's, such as `quor doctor`, and ends with it
            return bool(holder) and holder not in living and age > _YOUNG_POD
        return age > (given_up if phase == "Pending" else _YOUNG_POD)

    orphans = [each for each in pods if "deletionTimestamp" not in each["metadata"] and is_orphan(each)]
    for pod in orphans:
        await api.delete(PODS, pod)
    return len(orphans)


async def collect_claims(api: Api, records: Records, now: datetime) -> int:
    claims = {
        name.removeprefix(OF_WORKSPACE): each
        for each in await api.list(CLAIMS, labelSelector=STORAGE)
        if (name := each["metadata"]["name"]).startswith(OF_WORKSPACE) and _age(each, now) > _YOUNG_CLAIM
    }
    orphans = claims.keys() - set(await records.known_workspaces(claims.keys()))
    for workspace_id in orphans:
        await api.delete(CLAIMS, claims[workspace_id])
    return len(orphans)


def _age(found: Object, now: datetime) -> timedelta:
    return now - datetime.fromisoformat(found["metadata"]["creationTimestamp"])
