"""A real podman that keeps to itself, and a small image for it, made from this machine's own programs."""

import getpass
import os
import re
import shutil
import subprocess
import tarfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

import quor
from tests.programs import require
from tests.sandbox.probing import until

IMAGE = "localhost/quor-test"
_PROGRAMS = """bash sh cat chmod cp du env grep head id ln mkdir realpath rm seq setsid sha1sum sleep stat
stty tail tee timeout touch true yes"""
_CGROUPS = Path("/sys/fs/cgroup")
_SETTINGS = """
[containers]
default_ulimits = []
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
"""
# Its state goes beneath /run, /var/lib and /dev/shm, and its control groups at what it takes for the top.
_APART = """
set -e
while [ $# -gt 1 ]; do mount --bind "$1" "$2"; shift 2; done
mount --bind "$1" /var/lib
for folder in /run /dev/shm /etc/cni; do [ ! -d $folder ] || mount -t tmpfs tmpfs $folder; done
echo; exec cat
"""


@contextmanager
def private_podman(folder):
    """Yields a script that stands for the command. Nothing of it is left afterwards."""
    podman, script = require("podman"), folder / "bin/podman"
    script.parent.mkdir()
    (folder / "state").mkdir()
    (folder / "containers.conf").write_text(_SETTINGS)
    with ExitStack() as stack:
        if os.geteuid():
            ranges = Path("/etc/subuid").read_text() if Path("/etc/subuid").exists() else ""
            if not re.search(rf"^({re.escape(getpass.getuser())}|{os.geteuid()}):", ranges, re.MULTILINE):
                pytest.skip("podman needs a range of ids for this user in /etc/subuid")
            command = f"exec {podman} --root {folder}/state/root --runroot {folder}/state/run"
            stack.callback(subprocess.run, [script, "unshare", "rm", "-rf", folder / "state/root"])
        else:
            enter = stack.enter_context(_namespaces(folder / "state"))
            command = f"{enter} env CONTAINERS_CONF={folder}/containers.conf {podman}"
        script.write_text(f'#!/bin/sh\n{command} "$@"\n')
        script.chmod(0o755)
        if (tried := subprocess.run([script, "info"], capture_output=True, text=True)).returncode:
            pytest.skip(f"podman does not run for this user: {tried.stderr.strip()[-200:]}")
        stack.callback(subprocess.run, [script, "rm", "--all", "--force", "--time=0"], capture_output=True)
        yield script


@contextmanager
def _namespaces(state):
    """Yields the start of a command that enters them."""
    groups = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if (top := _CGROUPS / (controllers.removeprefix("name=") or "unified")).exists():
            groups[top] = top / path.lstrip("/") / f"quortest-{os.getpid()}"
    if _CGROUPS / "memory" not in groups:
        pytest.skip("as root, podman is kept apart only under cgroup v1; run the tests as an ordinary user")
    try:
        for group in groups.values():
            group.mkdir()
            for setting in filter(Path.exists, (group / "cpuset.cpus", group / "cpuset.mems")):
                setting.write_text((group.parent / setting.name).read_text())
        entrances = (next(filter(Path.exists, (at / "tasks", at / "cgroup.procs"))) for at in groups.values())
        join = "".join(f"echo 0 > {each}; " for each in entrances)
        mounts = [each for top, group in groups.items() for each in (group, top)]
        command = ["sh", "-c", f'{join} exec unshare --mount --cgroup sh -c "$@"', "sh", _APART, "sh"]
        with subprocess.Popen(
            [*command, *mounts, state], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as held:
            assert held.stdout.readline()
            yield f'{join} exec nsenter --target {held.pid} --mount --cgroup --wdns="$PWD"'
    finally:
        until(lambda: _removed(groups.values()))
        shutil.rmtree(state)


def _removed(groups):
    for group in groups:
        for folder, _, _ in os.walk(group, topdown=False):
            with suppress(OSError):  # podman clears up after a container in the background
                os.rmdir(folder)
    return not any(group.exists() for group in groups)


def make_image(podman, folder):
    """The last part of the real Containerfile, on a base that takes seconds to make."""
    _write_base(folder / "base.tar")
    subprocess.run(
        [podman, "import", "--quiet", folder / "base.tar", f"{IMAGE}-base"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    (folder / "base.tar").unlink()
    package = Path(quor.__file__).parent
    guest = (package / "sandbox/Containerfile").read_text().partition("# The guest.")
    (folder / "Containerfile").write_text(f"FROM {IMAGE}-base\n{guest[1]}{guest[2]}")
    build = ["build", "--quiet", "--network=none", "--layers=false", "--file", folder / "Containerfile"]
    subprocess.run([podman, *build, "--tag", IMAGE, package], check=True, stdout=subprocess.DEVNULL)


def _write_base(target):
    python = Path("/usr/bin/python3").resolve()
    library = Path("/usr/lib", python.name)
    if not library.exists():
        pytest.skip(f"the test image is made from the system's Python, and {library} is missing")
    programs = [Path(shutil.which(name, path="/usr/bin:/bin")) for name in _PROGRAMS.split()]
    modules = list(library.glob("lib-dynload/_[cm][tu]*.so"))  # ctypes and multiprocessing
    needs = subprocess.run(["ldd", python, *programs, *modules], capture_output=True, text=True).stdout
    files = {f"usr/bin/{each.name}": each for each in (*programs, python)}
    files |= {f"usr/{path.removeprefix('/usr')[1:]}": path for path in re.findall(r"(/\S+) \(0x", needs)}
    links = {name: f"usr/{name}" for name in ("bin", "lib", "lib64")}
    links |= {"usr/bin/python3": python.name, "opt/toolkit/bin/python": str(python)}

    def lean(member):
        return (
            None
            if re.search(r"/(test|config-.*|ensurepip|idlelib|lib2to3|site[a-z]+\.py)$", member.name)
            else member
        )

    with tarfile.open(target, "w", dereference=True) as archive:
        for name in ("tmp", "var", "etc"):
            archive.add("/usr", name, recursive=False)
        for name, source in files.items():
            archive.add(source, name)
        archive.add(library, filter=lean)
        for name, destination in links.items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, destination
            archive.addfile(member)
