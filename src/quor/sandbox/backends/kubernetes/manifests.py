"""The Pods that we ask for. They meet the restricted Pod Security level."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from quor.guest.places import HOME, LIBRARY, PROVIDED, SKILLS, TOOLKIT, WORKSPACE
from quor.sandbox.backends import layout
from quor.sandbox.backends.identity import new_user_id
from quor.sandbox.backends.kubernetes.api import Object
from quor.sandbox.backends.kubernetes.options import Options
from quor.sandbox.limits import MB, Limits
from quor.sandbox.outfit import View
from quor.sandbox.toolkit import GUEST

PORT = 7070
BLANK = 86  # the first container's status on finding nothing in a volume that should hold a tree
ROLE, HOLDER = "quor/role", "quor/holder"
SHELVES = (SKILLS, LIBRARY, "/mnt")
_PROGRAMS = (f"{TOOLKIT}/bin", "/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/usr/sbin")
_SMALL = {"requests": {"cpu": "25m", "memory": "32Mi"}, "limits": {"cpu": "1", "memory": "256Mi"}}


class Ticket(NamedTuple):
    """How a server and one Pod know each other. An address alone could have passed to another Pod."""

    secret: bytes
    answer: str

    @classmethod
    def new(cls) -> "Ticket":
        return cls(os.urandom(32), os.urandom(16).hex())


class Volume(NamedTuple):
    """Where a sandbox's workspace and home are."""

    source: Object
    user: int
    whole: bool = False
    home: str = "first"
    """A new name gives an empty home."""

    @classmethod
    def passing(cls, limits: Limits, *, in_memory: bool) -> "Volume":
        # The kubelet evicts a Pod that passes a size on disk, so the keeper's own limit must come first.
        source = (
            _in_memory(limits.disk)
            if in_memory
            else {"emptyDir": {"sizeLimit": str(2 * limits.disk + 1024 * MB)}}
        )
        return cls(source, new_user_id())

    @property
    def in_memory(self) -> bool:
        return "medium" in self.source.get("emptyDir", {})


def control_pod(options: Options, holder: str, ticket: Ticket) -> Object:
    """A keeper alone, whose label lets it make the connection that sandboxes may not."""
    spec = {"containers": [_keeper(options, ticket, [])], "volumes": [{"name": "guest", "emptyDir": {}}]}
    return _pod(options, f"control-{os.urandom(8).hex()}", "control", holder, new_user_id(), spec)


def sandbox_pod(
    options: Options, name: str, holder: str, ticket: Ticket, limits: Limits, volume: Volume, view: View
) -> Object:
    made = layout.made_up_files(volume.user)
    files = {"passwd": made["/etc/passwd"], "group": made["/etc/group"], "nothing": ""}
    order = {"blank_status": BLANK, "whole": volume.whole, "home": volume.home, "files": files}
    first_mounts = [_mount("volume", "/volume"), _mount("made", "/made")]
    prepare = _container(options, "prepare", "prepare", [json.dumps(order)], first_mounts, _SMALL)

    shelves = [path for path, shown in zip(SHELVES, (view.skills, view.library, True), strict=True) if shown]
    kept = [_mount("volume", "/volume"), *(_mount(path[1:], path) for path in shelves)]

    scratch = {"tmp": ("/tmp", limits.disk), "shm": ("/dev/shm", limits.disk), "run": (PROVIDED, 4 * MB)}
    # A mount follows links, so a hidden program's other names stop working too.
    hidden = [f"{folder}/{program}" for program in sorted(set(view.hidden_programs)) for folder in _PROGRAMS]
    mounts = [
        _mount("volume", WORKSPACE, subPath="workspace"),
        _mount("volume", HOME, subPath="home"),
        *(_mount(each, path) for each, (path, _) in scratch.items()),
        _mount("guest", GUEST, readOnly=True),
        *(_mount(path[1:], path, readOnly=True) for path in shelves),
        *(_mount("made", f"/etc/{each}", subPath=each, readOnly=True) for each in ("passwd", "group")),
        *(_mount("made", path, subPath="nothing", readOnly=True) for path in hidden),
    ]
    # With cgroup v2 the kernel ends the whole container. The margin lets the keeper end one process first.
    most = {"memory": str(limits.memory + max(limits.memory // 4, 64 * MB))}
    most |= {"cpu": f"{round(limits.cores * 1000)}m"} if limits.cores else {}
    least = {"memory": str(min(options.memory_request, limits.memory))}
    least["cpu"] = f"{round(min(limits.cores or 1, 0.1) * 1000)}m"
    arguments = [GUEST, str(2 * options.patience + 60)]
    sandbox = _container(options, "sandbox", "door", arguments, mounts, {"requests": least, "limits": most})

    volumes = [{"name": "volume", **volume.source}]
    volumes += [{"name": each, **_in_memory(size)} for each, (_, size) in scratch.items()]
    volumes += [{"name": each, "emptyDir": {}} for each in ("guest", "made", *(path[1:] for path in shelves))]
    spec = {
        "initContainers": [prepare],
        "containers": [sandbox, _keeper(options, ticket, kept)],
        "volumes": volumes,
    }
    return _pod(options, name, "sandbox", holder, volume.user, spec)


def _pod(options: Options, name: str, role: str, holder: str, user: int, spec: Object) -> Object:
    spec |= {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "hostname": "sandbox",
        "dnsPolicy": "None",
        "dnsConfig": {
            "nameservers": ["127.0.0.1"]
        },  # so a look-up fails at once, and is not left to time out
        "runtimeClassName": options.runtime_class,
        "securityContext": {
            "runAsNonRoot": True,
            # The kernel counts a user's processes over the whole node, so each sandbox has its own.
            **dict.fromkeys(("runAsUser", "runAsGroup", "fsGroup"), user),
            "fsGroupChangePolicy": "OnRootMismatch",  # or every file's mode would change at each start
            "seccompProfile": {"type": "RuntimeDefault"},
        },
    }
    metadata = {"name": name, "labels": {ROLE: role, HOLDER: holder}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {**options.placement, **spec}}


def _keeper(options: Options, ticket: Ticket, mounts: list[Object]) -> Object:
    order = {"port": PORT, "digest": hashlib.sha256(ticket.secret).hexdigest(), "answer": ticket.answer}
    order |= {"patience": options.patience + 60, "folder": GUEST}
    return _container(
        options, "keeper", "porch", [json.dumps(order)], [_mount("guest", GUEST), *mounts], _SMALL
    )


def _container(
    options: Options, name: str, script: str, arguments: list[str], mounts: list[Object], resources: Object
) -> Object:
    source = (Path(__file__).with_name("inside") / f"{script}.py").read_text(encoding="utf-8")
    return {
        "name": name,
        "image": options.image,
        "command": [f"{TOOLKIT}/bin/python", "-I", "-S", "-c", source, *arguments],
        "workingDir": "/",
        "volumeMounts": mounts,
        "resources": resources,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }


def _mount(name: str, path: str, **more: object) -> Object:
    return {"name": name, "mountPath": path, **more}


def _in_memory(size: int) -> Object:
    return {"emptyDir": {"medium": "Memory", "sizeLimit": str(size)}}
