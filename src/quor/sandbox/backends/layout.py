"""What a bubblewrap sandbox sees of the machine: its mounts, and a few made-up files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import quor
from quor.folders import cache_folder, data_folder
from quor.guest.places import HOME, LIBRARY, PROVIDED, SKILLS, TOOLKIT, WORKSPACE
from quor.sandbox.toolkit import GUEST, NODE_MODULES, PYTHON, Toolkit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quor.sandbox.backends.storage import Storage
    from quor.sandbox.outfit import View

_SYSTEM = ("/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = (
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/fonts",
    "/etc/libreoffice",
    "/etc/chromium.d",
    "/var/cache/fontconfig",
)
# Programs look here for what to trust. The files exist only in a sandbox that has a way out.
_PROVIDED_SETTINGS = {
    "/etc/ssl/certs/ca-certificates.crt": "certificates.pem",
    "/etc/chromium/policies/managed/quor.json": "chromium.json",
}
_SETTINGS_FOLDERS = sorted({str(up) for path in _PROVIDED_SETTINGS for up in Path(path).parents[:-2]})


def tmpfs_folders(storage: Storage | None) -> list[str]:
    return ["/tmp", "/dev/shm"] if storage else ["/tmp", "/dev/shm", WORKSPACE, HOME]


def made_up_files(user: int, group: int | None = None) -> dict[str, str]:
    group = user if group is None else group
    return {
        "/etc/passwd": f"quor:x:{user}:{group}::{HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
        "/etc/group": f"quor:x:{group}:\nnogroup:x:65534:\n",
        "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
        "/etc/gitconfig": "[user]\nname = Quor\nemail = quor@sandbox.invalid\n[init]\ndefaultBranch = main\n",
    }


def mounts(toolkit: Toolkit, storage: Storage | None, disk: int, view: View | None) -> list[str]:
    arguments = ["--proc", "/proc", "--dev", "/dev"]
    # Commands share the guest's user, and could otherwise rewrite it so that it outlives its parent.
    for path in ("/proc/1/mem", "/proc/1/task/1/mem"):
        arguments += ["--ro-bind", "/dev/null", path]
    for folder in ("/etc", "/opt", "/home", "/var", "/var/cache", "/run", "/mnt", *_SETTINGS_FOLDERS):
        arguments += ["--perms", "0755", "--dir", folder]
    shown = {"/usr": Path("/usr"), TOOLKIT: toolkit.folder, GUEST: toolkit.guest}
    if toolkit.python_prefix:
        shown[PYTHON] = toolkit.python_prefix
    if view:
        shown |= {inside: path for inside, path in ((SKILLS, view.skills), (LIBRARY, view.library)) if path}
    for folder in _SYSTEM:
        if os.path.islink(folder):
            arguments += ["--symlink", os.readlink(folder), folder]
        elif os.path.isdir(folder):
            shown[folder] = Path(folder)
    for inside, outside in shown.items():
        arguments += ["--ro-bind", str(outside), inside]
    for name, outside in view.folders if view else ():
        if outside.is_dir():  # one that has gone must not keep every sandbox from starting
            shown[f"/mnt/{name}"] = outside.resolve()
            arguments += ["--ro-bind", str(outside), f"/mnt/{name}"]
    for program in _programs(view.hidden_programs if view else (), toolkit):
        arguments += ["--ro-bind", "/dev/null", program]
    arguments += ["--size", str(4 << 20), "--perms", "1777", "--tmpfs", PROVIDED]
    for path, name in _PROVIDED_SETTINGS.items():
        arguments += ["--symlink", f"{PROVIDED}/{name}", path]
    for path in _SETTINGS:
        arguments += ["--ro-bind-try", path, path]
    for folder in to_hide(shown, storage):
        arguments += ["--tmpfs", folder, "--remount-ro", folder]
    for folder in tmpfs_folders(storage):
        arguments += ["--size", str(disk), "--perms", "1777", "--tmpfs", folder]
    if storage:
        arguments += ["--bind", str(storage.workspace), WORKSPACE, "--bind", str(storage.home), HOME]
    # Node and bundlers look for packages in every folder up to the root, so a project's own come first.
    arguments += ["--symlink", NODE_MODULES, "/node_modules"]
    return [*arguments, "--symlink", "/tmp", "/var/tmp"]


def _programs(names: Sequence[str], toolkit: Toolkit) -> set[str]:
    """Where they really are, so that their other names stop working too."""
    folders = ("/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/usr/sbin")
    system = {os.path.realpath(f"{folder}/{name}") for name in names for folder in folders}
    ours = [(toolkit.folder / "bin" / name).resolve() for name in names]
    root = toolkit.folder.resolve()
    return {path for path in system if path.startswith("/usr/") and os.path.isfile(path)} | {
        f"{TOOLKIT}/{path.relative_to(root)}" for path in ours if path.is_file() and path.is_relative_to(root)
    }


def to_hide(shown: dict[str, Path], storage: Storage | None) -> list[str]:
    """Our data and code, and the user's home, wherever they happen to lie beneath something shown."""
    private = [data_folder(), cache_folder(), Path.home(), Path(quor.__file__).parent]
    if storage:
        private.append(storage.folder)
    hidden = {
        str(inside / folder.relative_to(outside))
        for folder in (path.resolve() for path in private if path.is_dir())
        for inside, outside in shown.items()
        if folder != outside and folder.is_relative_to(outside)
    }
    return [folder for folder in hidden if not any(folder.startswith(other + "/") for other in hidden)]
