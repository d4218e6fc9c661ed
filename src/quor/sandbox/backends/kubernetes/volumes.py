"""A storage as a PersistentVolumeClaim. What every server must know of it is in its annotations."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from quor.folders import data_folder
from quor.sandbox.backends.identity import new_user_id
from quor.sandbox.backends.kubernetes.api import CLAIMS, Api, Object
from quor.sandbox.backends.kubernetes.manifests import Volume
from quor.sandbox.backends.kubernetes.pods import polling
from quor.sandbox.errors import StartError
from quor.sandbox.limits import MB, Limits

STORAGE = "quor/storage"
TREE, HOME, USER, USED = "quor/tree", "quor/home", "quor/user", "quor/used"
OF_WORKSPACE = "workspace-"
_AT_ONCE = 100  # names in one request


def name_of(storage: Path) -> str:
    """Of its claim and its Pod. A workspace's is the same on every server."""
    if storage.parent == data_folder() / "workspaces" and re.fullmatch(r"[a-z0-9]{1,50}", storage.name):
        return OF_WORKSPACE + storage.name
    return "storage-" + hashlib.sha256(os.fsencode(storage.absolute())).hexdigest()[:32]


def is_passing(storage: Path) -> bool:
    """One that ends with its sandbox needs no claim."""
    return storage.is_relative_to(data_folder() / "scratch")


def is_lost(claim: Object) -> bool:
    return "deletionTimestamp" in claim["metadata"] or claim["status"].get("phase") == "Lost"


def notes_of(claim: Object) -> dict[str, str]:
    notes: dict[str, str] = claim["metadata"].get("annotations", {})
    return notes


async def claim_volume(api: Api, name: str, limits: Limits, tree: str) -> tuple[Volume, bool]:
    """Makes a claim, marked as `tree`, in place of one that is missing or lost. Also says if it is whole."""
    async for _ in polling(api.options.patience):
        if not (claim := await api.get(CLAIMS, name)):
            if claim := await api.create(CLAIMS, _manifest(api, name, limits, tree)):
                return _as_volume(claim, filled=False), tree == "whole"
        elif not is_lost(claim):
            whole = notes_of(claim).get(TREE) == "whole"
            return _as_volume(claim, filled=whole and name.startswith(OF_WORKSPACE)), whole
        elif "deletionTimestamp" not in claim["metadata"]:
            await api.delete(CLAIMS, claim)
    raise StartError(
        f"This workspace's old volume is still being deleted. Ask an admin to look at the claim {name}."
    )


async def find_claims(api: Api, names: Sequence[str]) -> list[Object]:
    found = []
    for start in range(0, len(names), _AT_ONCE):
        found += await api.list(
            CLAIMS, labelSelector=f"{STORAGE} in ({','.join(names[start : start + _AT_ONCE])})"
        )
    return [each for each in found if not is_lost(each)]


def _as_volume(claim: Object, *, filled: bool) -> Volume:
    source = {"persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}}
    return Volume(source, int(notes_of(claim)[USER]), filled, notes_of(claim)[HOME])


def _manifest(api: Api, name: str, limits: Limits, tree: str) -> Object:
    megabytes = limits.disk * 9 // 8 // MB + 64  # a file system keeps some for itself
    notes = {TREE: tree, HOME: "first", USER: str(new_user_id())}
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": api.options.storage_class,
        "resources": {"requests": {"storage": f"{megabytes}Mi"}},
    }
    metadata = {"name": name, "labels": {STORAGE: name}, "annotations": notes}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}
