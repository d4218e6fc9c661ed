"""The sandbox's image: the one that was named, or our own, which is built on first use."""

import asyncio
import fcntl
import functools
import os
import subprocess
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

import quor
from quor.folders import cache_folder
from quor.guest.places import TOOLKIT
from quor.sandbox.backends.engine import Engine
from quor.sandbox.errors import StartError

_PACKAGE = Path(quor.__file__).parent
_RECIPE = _PACKAGE / "sandbox/Containerfile"
_SOURCES = ("sandbox/Containerfile", "sandbox/toolkit*.*", "sandbox/npm/*.json", "guest/*.py")
_FOLDERS = f"/usr/local/bin /usr/local/sbin /usr/bin /usr/sbin {TOOLKIT}/bin"
_FIND = f'for n; do for at in {_FOLDERS}; do [ ! -f "$at/$n" ] || realpath -- "$at/$n"; done; done'

_present: set[tuple[Engine, str]] = set()
_programs: dict[tuple[Engine, str, tuple[str, ...]], set[str]] = {}


def image_name() -> str:
    return os.environ.get("QUOR_SANDBOX_IMAGE") or _own_name(os.environ.get("QUOR_SANDBOX_BASE", ""))


async def ensure_image(engine: Engine) -> str:
    image = image_name()
    if (engine, image) not in _present:
        if (await engine.ask("image", "inspect", image)).returncode:
            if (asked := await engine.ask("info")).returncode:
                raise engine.failure(asked.stderr)
            await asyncio.to_thread(_get, engine, image, await _take_turn())
        _present.add((engine, image))
    return image


def main() -> None:
    """For scripts/setup, so that the first session does not wait for it."""
    try:
        asyncio.run(ensure_image(Engine.find()))
    except (StartError, OSError) as error:
        sys.exit(f"quor: {error}")


def doubt_image(engine: Engine, image: str) -> None:
    """After a start that failed: somebody may have pruned it."""
    _present.discard((engine, image))


async def find_programs(engine: Engine, image: str, names: Sequence[str]) -> set[str]:
    """Where they really are in it, so that their other names stop working too."""
    key = (engine, image, tuple(names))
    if names and key not in _programs:
        options = ("--rm", "--network=none", "--cap-drop=all", "--pull=never", "--entrypoint=sh")
        done = await engine.ask("run", *options, image, "-c", _FIND, "sh", *names)
        if done.returncode:
            raise engine.failure(done.stderr)
        _programs[key] = set(os.fsdecode(done.stdout).splitlines())
    return _programs.get(key, set())


@functools.cache
def _own_name(base: str) -> str:
    content = b"".join(path.read_bytes() for each in _SOURCES for path in sorted(_PACKAGE.glob(each)))
    return f"localhost/quor-sandbox:{zlib.crc32(base.encode() + content):08x}"


async def _take_turn() -> int:
    """Other sandboxes, of any process, wait for the first. Not in threads: a server has only a few."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    while True:
        lock = os.open(cache_folder() / "image.lock", os.O_CREAT | os.O_RDONLY, 0o644)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        except BlockingIOError:
            os.close(lock)
        await asyncio.sleep(1)


def _get(engine: Engine, image: str, lock: int) -> None:
    with open(lock):
        if not subprocess.run(engine.command("image", "inspect", image), capture_output=True).returncode:
            return
        if os.environ.get("QUOR_SANDBOX_IMAGE"):
            command, fix = engine.command("pull", image), "Check QUOR_SANDBOX_IMAGE."
        else:
            print("Building the sandbox's image (once; some minutes, and 4 GB)…", file=sys.stderr)
            base = [f"--build-arg=BASE={named}"] if (named := os.environ.get("QUOR_SANDBOX_BASE")) else []
            command = engine.command("build", *base, "--tag", image, "--file", _RECIPE, _PACKAGE)
            fix = "Mend that and try again, or build it elsewhere and name it in QUOR_SANDBOX_IMAGE."
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2).returncode:
            raise StartError(f"{engine.name} could not get the image {image}, and has printed why. {fix}")
