"""The command line of podman or docker, which differ in little."""

import asyncio
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from quor.sandbox.backends.choice import find_engine, why_not_bubblewrap
from quor.sandbox.errors import StartError

_PATIENCE = 120
_PLAIN_RUNTIMES = ("", "crun", "runc", "youki")
_ASLEEP = ("Cannot connect", "failed to connect", "unable to connect", "error during connect")


class Engine(NamedTuple):
    program: str
    runtime: str
    """Empty for the engine's own choice."""

    @classmethod
    def find(cls) -> "Engine":
        if program := find_engine():
            return cls(program, os.environ.get("QUOR_CONTAINER_RUNTIME", ""))
        if named := os.environ.get("QUOR_CONTAINER_ENGINE"):
            raise StartError(
                f"QUOR_CONTAINER_ENGINE is {named!r}, which is not installed. Name podman or docker."
            )
        raise StartError(
            "Sandboxes run in containers here, and neither podman nor docker is installed. On macOS: "
            "`brew install podman && podman machine init --now --memory 6144`."
        )

    @property
    def name(self) -> str:
        return Path(self.program).name

    @property
    def is_podman(self) -> bool:
        return "podman" in self.name

    @property
    def has_own_kernel(self) -> bool:
        return Path(self.runtime).name not in _PLAIN_RUNTIMES

    def command(self, verb: str, *arguments: str | Path) -> list[str]:
        before, after = [], []
        if self.runtime and self.is_podman and verb != "build":
            before = [f"--runtime={self.runtime}"]
            if "runsc" in Path(self.runtime).name:
                before.append("--runtime-flag=network=none")  # it then looks for no interface to take over
        elif self.runtime and verb == "run":
            after = [f"--runtime={self.runtime}"]
        return [self.program, *before, verb, *after, *map(str, arguments)]

    async def ask(self, verb: str, *arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
        command = self.command(verb, *arguments)
        try:
            return await asyncio.to_thread(
                subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE
            )
        except subprocess.TimeoutExpired:
            raise self.failure(f"`{self.name} {verb}` did not end in {_PATIENCE} s") from None

    def failure(self, complaint: str | bytes) -> StartError:
        text = " ".join(os.fsdecode(complaint).split())[-600:]
        if "permission denied" in text and "docker.sock" in text:
            fix = "Join the `docker` group, or install podman, which needs no rights."
        elif any(words in text for words in _ASLEEP):
            fix = "Run `podman machine start`." if self.is_podman else "Start Docker."
        elif self.runtime and re.search("not found: invalid argument|(unknown|invalid) runtime", text, re.I):
            fix = f"Install {self.runtime} for {self.name}, or unset QUOR_CONTAINER_RUNTIME."
        elif any(words in text for words in ("subuid", "newuidmap", "insufficient UIDs")):
            fix = "Install the uidmap package, and give this user a range in /etc/subuid and /etc/subgid."
        else:
            fix = f"`{self.name} info` shows whether it works here."
        if reason := why_not_bubblewrap():
            fix += f" It was chosen because bubblewrap cannot run: {reason}"
        return StartError(f"{self.name} could not start a sandbox ({text}). {fix}")
