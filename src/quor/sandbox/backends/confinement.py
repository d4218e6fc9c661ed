"""What a container is given and denied, as options of `run`."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path

from quor.guest.places import HOME, LIBRARY, PROVIDED, SKILLS, WORKSPACE
from quor.sandbox.backends import layout, seccomp
from quor.sandbox.backends.engine import Engine
from quor.sandbox.backends.identity import is_host_root, new_user_id
from quor.sandbox.backends.storage import Storage
from quor.sandbox.limits import MB, Limits
from quor.sandbox.outfit import View

OURS = 2  # processes that are not the user's: the guest and the meter
WALLS = (
    "--network=none",
    "--cap-drop=all",
    "--security-opt=no-new-privileges",
    "--security-opt=label=disable",  # SELinux would have us relabel every folder that is shown
    "--read-only",
    "--pull=never",
    "--log-driver=none",  # or the whole stream would be written to disk
)
_PERIOD, _LEAST_QUOTA = 100_000, 1000  # microseconds
# A runtime's own kernel is charged to the container too, and dies whole at the engine's limit. So that
# limit lies higher, and the watchdog kills the one greedy process first.
_KERNEL_MEMORY, _KERNEL_THREADS = 256 * MB, 256


def options(
    engine: Engine, folder: Path, limits: Limits, storage: Storage | None, view: View, hidden: Iterable[str]
) -> list[str]:
    """Writes a few files to `folder`."""
    user, group = _identity(storage)
    given = [*WALLS, f"--user={user}:{group}", "--hostname=sandbox", "--workdir=/", "--cgroupns=private"]
    given += ["--ipc=private", "--init=false", "--no-healthcheck", "--stop-signal=KILL"]
    memory = limits.memory + (limits.memory // 4 + _KERNEL_MEMORY if engine.has_own_kernel else 0)
    given += [f"--memory={memory}", f"--memory-swap={memory}", process_option(engine, limits)]
    given += core_options(limits.cores) if limits.cores else []
    (profile := folder / "seccomp.json").write_text(seccomp.profile())
    given.append(f"--security-opt=seccomp={profile}")
    if engine.is_podman:
        given += ["--read-only-tmpfs=false", "--http-proxy=false", "--detach-keys=", "--image-volume=ignore"]
        given += ["--userns=keep-id"] if os.geteuid() else []

    for path, content in layout.made_up_files(user, group).items():
        if path in ("/etc/passwd", "/etc/group", "/etc/hosts"):
            (file := folder / Path(path).name).write_text(content)
            file.chmod(0o644)
            given.append(bind(file, path))
    shown = {SKILLS: view.skills, LIBRARY: view.library} | {f"/mnt/{name}": at for name, at in view.folders}
    given += [bind(at.resolve(), inside) for inside, at in shown.items() if at and at.is_dir()]
    shown_folders = {inside: at.resolve() for inside, at in shown.items() if at}
    given += [_tmpfs(path, 4096, "ro") for path in layout.to_hide(shown_folders, storage)]
    given += [bind(Path(os.devnull), program) for program in hidden]

    given += [f"--shm-size={limits.disk}", _tmpfs("/tmp", limits.disk), _tmpfs(PROVIDED, 4 * MB)]
    if storage:
        return [*given, bind(storage.workspace, WORKSPACE, "rw"), bind(storage.home, HOME, "rw")]
    if engine.is_podman:
        own = f"--mount=type=tmpfs,tmpfs-size={limits.disk},tmpfs-mode=755,U=true,dst="
        return [*given, own + WORKSPACE, own + HOME]
    return [
        *given,
        *(_tmpfs(at, limits.disk, f"mode=755,uid={user},gid={group}") for at in (WORKSPACE, HOME)),
    ]


def process_option(engine: Engine, limits: Limits) -> str:
    most = limits.processes + OURS
    return f"--pids-limit={4 * most + _KERNEL_THREADS if engine.has_own_kernel else most}"


def core_options(cores: float) -> list[str]:
    return [f"--cpu-period={_PERIOD}", f"--cpu-quota={int(max(cores * _PERIOD, _LEAST_QUOTA))}"]


def bind(source: Path, target: str, access: str = "ro") -> str:
    """As CSV, in which a comma in a path stays part of it."""
    line = io.StringIO()
    fields = ["type=bind", f"source={source}", f"target={target}", *(["readonly"] if access == "ro" else [])]
    csv.writer(line).writerow(fields)
    return f"--mount={line.getvalue().removesuffix(csv.excel.lineterminator)}"


def _tmpfs(path: str, size: int, more: str = "mode=1777") -> str:
    return f"--tmpfs={path}:exec,nosuid,nodev,size={size},{more}"


def _identity(storage: Storage | None) -> tuple[int, int]:
    if os.geteuid():
        return os.geteuid(), os.getegid()
    user = storage.user if storage and is_host_root() else new_user_id()
    return user, user
