"""What a workspace is given before the model starts: its set-up, and its own instructions."""

import hashlib
from contextlib import aclosing, suppress
from typing import NamedTuple

from quor.errors import QuorError
from quor.events import Journal, WorkspacePrepared
from quor.guest.places import HOME
from quor.sandbox import FileError, Sandbox
from quor.workspaces import Directory

_DONE = f"{HOME}/.quor/set-up"
_SECONDS, _OUTPUT_KEPT, _MOST_INSTRUCTIONS = 1800, 4000, 32 * 1024


class Step(NamedTuple):
    title: str
    script: str
    way_out: str = ""
    """For a step that the turn cannot do without: what to tell the user if it fails."""


def steps_for(directory: Directory | None) -> list[Step]:
    script = directory.setup_script if directory else ""
    return [Step("The set-up script", script.replace("\r\n", "\n"))] if script.strip() else []


async def prepare(sandbox: Sandbox, journal: Journal, step: Step) -> bool:
    """Once for each script; one that fails is tried again before the next turn."""
    marker = f"{_DONE}/{hashlib.sha256(step.script.encode(errors='replace')).hexdigest()[:16]}"
    with suppress(FileError):
        await sandbox.files.read(marker)
        return True
    journal.stream("status", f"{step.title} is running")
    tail = bytearray()

    async def keep(channel: str, data: bytes) -> None:
        tail[:] = (tail + data)[-_OUTPUT_KEPT:]

    result = await sandbox.run(f"set -e\n{step.script}", timeout=_SECONDS, on_output=keep, merge_stderr=True)
    if not result.status:
        await sandbox.files.write(marker, b"")
    output = f"{tail.decode(errors='replace')}\n{result.problem or ''}".strip()
    await journal.append(WorkspacePrepared(title=step.title, status=result.status, output=output))
    if result.status and step.way_out:
        cause = output.rpartition("\n")[2].removeprefix("fatal: ").rstrip(".")[:300]
        raise QuorError(f"{step.title} failed: {cause or f'status {result.status}'}. {step.way_out}")
    return not result.status


async def instructions_in(sandbox: Sandbox) -> str:
    text = b""
    with suppress(FileError):
        async with aclosing(sandbox.files.stream("AGENTS.md")) as chunks:
            while len(text) <= _MOST_INSTRUCTIONS and (chunk := await anext(chunks, b"")):
                text += chunk
    if not text.strip():
        return ""
    cut = "\n[Read the rest in AGENTS.md.]" * (len(text) > _MOST_INSTRUCTIONS)
    return (
        "# AGENTS.md\nThe workspace's own guide to working in it. Follow it where the user has not said "
        "otherwise, and any AGENTS.md in a folder that you change.\n\n"
        f"{text[:_MOST_INSTRUCTIONS].decode('utf-8-sig', 'replace').strip()}{cut}"
    )
