"""What the model is told about a message's files. It saves the step of looking, and guessing at columns."""

from collections.abc import Sequence
from contextlib import aclosing

from quor.events import Attachment
from quor.sandbox import ATTACHMENTS, OUTPUTS, FileError, Sandbox, format_size

_LINES, _LINE_LENGTH, _PREVIEWS, _NAMES = 4, 600, 20, 30


async def brief(sandbox: Sandbox, paths: Sequence[str], *, first: bool) -> tuple[list[Attachment], str]:
    attachments, parts = [], []
    if first:
        entries = [each for each in await sandbox.files.list() if each.path not in (ATTACHMENTS, OUTPUTS)]
        if entries:
            parts.append(f"The workspace holds: {_names([entry.path for entry in entries])}")
    for index, path in enumerate(paths):
        try:
            size, description = await _describe(sandbox, path, preview=index < _PREVIEWS)
        except FileError:
            continue  # an earlier turn has removed it
        attachments.append(Attachment(path=path, size=size))
        parts.append(f"Attached: {path} {description}")
    return attachments, "\n\n".join(parts)


async def _describe(sandbox: Sandbox, path: str, *, preview: bool) -> tuple[int, str]:
    folder, _, name = path.rpartition("/")
    entry = next((entry for entry in await sandbox.files.list(folder) if entry.path == name), None)
    if entry is None or entry.kind != "file":
        files = [each for each in await sandbox.files.list(path, recursive=True) if each.kind == "file"]
        return sum(file.size for file in files), f"(a folder) holds: {_names([file.path for file in files])}"
    description = f"({format_size(entry.size)})"
    async with aclosing(sandbox.files.stream(path)) as chunks:
        start = await anext(chunks, b"")
    if preview and start and b"\0" not in start and not start.startswith(b"%PDF"):
        lines = [line for line in start.decode("utf-8-sig", "replace").splitlines() if line.strip()]
        description += ", which begins:\n" + "\n".join(line[:_LINE_LENGTH] for line in lines[:_LINES])
    return entry.size, description


def _names(names: list[str]) -> str:
    return ", ".join(names[:_NAMES]) + (f" and {len(names) - _NAMES:,} more" if len(names) > _NAMES else "")
