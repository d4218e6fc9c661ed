"""Markdown as a Word document, by the converter of the built-in documents Skill."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal

from quor.guest.places import TOOLKIT
from quor.sandbox import Sandbox, SandboxError

_SKILLS = Path(__file__).parents[1] / "skills/built_in"
_CONVERTER = "documents/scripts/make_docx.py"
# Sent along, because /skills may be absent or hold a user's own Skills under these names.
_SCRIPTS = (
    _CONVERTER,
    "documents/scripts/docx_contents.py",
    "documents/scripts/docx_layout.py",
    "documents/scripts/docx_markdown.py",
    "documents/scripts/docx_styles.py",
    "images/scripts/svg_to_png.py",
)


class ExportError(SandboxError):
    pass


async def export_docx(sandbox: Sandbox, path: str, paper: Literal["letter", "a4"] = "letter") -> bytes:
    """An image that is remote or unreadable is named in the text, in its place."""
    folder = f"/tmp/quor-export-{secrets.token_hex(8)}"
    try:
        for name in _SCRIPTS:
            await sandbox.files.write(f"{folder}/{name}", (_SKILLS / name).read_bytes())
        command = [f"{TOOLKIT}/bin/python", "-EsB", f"{folder}/{_CONVERTER}", "--lenient", "--paper", paper]
        result = await sandbox.run(
            [*command, "--", path, f"{folder}/export.docx"], env={"TMPDIR": folder}, timeout=120
        )
        if result.status:
            reason = (
                result.problem or result.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
            )
            raise ExportError(f"{path} could not be exported: {reason}")
        return await sandbox.files.read(f"{folder}/export.docx")
    finally:
        with suppress(SandboxError):
            await sandbox.run(["rm", "-rf", folder], timeout=30)
