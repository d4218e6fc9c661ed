"""The files that `quor exec` copies in before its command, and out after it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from quor.cli import complain, report_skipped
from quor.sandbox import OUTPUTS, Inputs, Sandbox, copy_out, prepare_destination


class Handover:
    """Checked when it is made, so that a mistyped path is reported before anything starts."""

    def __init__(self, attach: tuple[Path, ...], repo: Path | None, out: Path | None) -> None:
        self.inputs = Inputs(attach, repo)
        self._out = out
        if out:
            prepare_destination(out)

    @asynccontextmanager
    async def around_command(self, sandbox: Sandbox) -> AsyncIterator[None]:
        await self.inputs.copy_to(sandbox)
        if self._out:
            await sandbox.files.make_folder(OUTPUTS)
        try:
            yield
        finally:
            if self._out and sandbox.running:
                report_skipped((await copy_out(sandbox, OUTPUTS, self._out)).skipped)
            elif self._out:
                complain(f"Nothing was copied to {self._out}, because the files ended with the sandbox.")
