"""What a user hands over at the start: attachments, and a folder to work in."""

import errno
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from quor.errors import QuorError
from quor.sandbox.errors import FileError
from quor.sandbox.sandbox import Sandbox
from quor.sandbox.transfer import check_source, copy_in

ATTACHMENTS = "attachments"
OUTPUTS = "outputs"


@dataclass(frozen=True)
class Inputs:
    """Checked when it is made, so that a mistyped path is reported before anything starts."""

    attachments: Sequence[Path] = ()
    repository: Path | None = None

    def __post_init__(self) -> None:
        for path in filter(None, (*self.attachments, self.repository)):
            check_source(path)
        if self.repository and not self.repository.is_dir():
            raise QuorError(f"{self.repository} is not a folder. Attach it instead.")

    @property
    def any(self) -> bool:
        return bool(self.attachments or self.repository)

    async def copy_to(self, sandbox: Sandbox) -> list[str]:
        """Returns the attachments' paths in the workspace."""
        if self.repository:
            await copy_in(sandbox, self.repository, ".", skip_ignored=True)
        paths = []
        for source in self.attachments:
            name = source.resolve().name if source.name in ("", "..") else source.name
            paths.append(await free_attachment_path(sandbox, name))
            await copy_in(sandbox, source, paths[-1])
        return paths


async def free_attachment_path(sandbox: Sandbox, name: str) -> str:
    """Where an attachment can go without replacing another: `a.csv`, then `a (2).csv`."""
    try:
        taken = {entry.path for entry in await sandbox.files.list(ATTACHMENTS)}
    except FileError as error:
        if error.errno != errno.ENOENT:
            raise
        taken = set()
    parts = PurePosixPath(name)
    names = itertools.chain([name], (f"{parts.stem} ({n}){parts.suffix}" for n in itertools.count(2)))
    return f"{ATTACHMENTS}/{next(each for each in names if each not in taken)}"
