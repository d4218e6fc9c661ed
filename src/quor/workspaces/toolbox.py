"""The programs and libraries that a sandbox has, as a real one reports them."""

import asyncio
from importlib.resources import files

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from quor.guest.places import TOOLKIT
from quor.sandbox import SandboxError, View
from quor.workspaces.scratch import Scratch

_SECONDS = 120
_DISK = 64 << 20


class InstalledTool(BaseModel):
    name: str = Field(max_length=100)
    description: str = Field(max_length=300)
    version: str = Field(max_length=100, description="Empty if it would not say.")
    commands: list[str] = Field(max_length=50, description="For a library, how Python imports it.")


class Toolbox:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._reading = asyncio.Lock()
        self._known: dict[tuple[str, ...], list[InstalledTool]] = {}

    async def tools(self, hidden: tuple[str, ...], *, reload: bool = False) -> list[InstalledTool]:
        async with self._reading:
            if reload or hidden not in self._known:
                self._known = {hidden: await self._read(hidden)}
            return self._known[hidden]

    async def _read(self, hidden: tuple[str, ...]) -> list[InstalledTool]:
        script = files("quor.workspaces").joinpath("inside/list_tools.py").read_bytes()
        lines = files("quor.sandbox").joinpath("toolkit.in").read_text().splitlines()
        libraries = [line.partition("[")[0] for line in lines if line and not line.startswith("#")]
        async with self._scratch.sandbox(_DISK, view=View(hidden_programs=hidden)) as sandbox:
            command = [f"{TOOLKIT}/bin/python", "-I", "-", *libraries]
            result = await sandbox.run(command, stdin=script, timeout=_SECONDS)
        try:
            return TypeAdapter(list[InstalledTool]).validate_json(result.stdout)
        except ValidationError:
            cause = result.problem or "Ask an admin to run `quor doctor`."
            raise SandboxError(f"The sandbox did not list its tools. {cause}") from None
