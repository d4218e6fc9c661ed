"""A copy of a workspace as its latest checkpoint has it, for those whom its own sandbox does not act for.

That sandbox holds one person's Library and credentials, which a link or a program among the files would
reach. This one holds nobody's. Nothing that happens in it is kept.
"""

from contextlib import suppress

from quor.sandbox import Sandbox, SandboxError, delete_storage
from quor.workspaces.rewriting import rewrite
from quor.workspaces.workspace import Workspace

REPLICA = "replica-"  # its id is the original's, after this


class Replica(Workspace):
    _shown: str | None = None
    """The manifest that its tree was last made to match."""

    async def save_edits(self, *, quiet_for: float = 0) -> None:
        """Its checkpoints are the original's, which may be ahead of it."""

    async def _running(self) -> Sandbox:
        latest = await self.checkpoints.latest_manifest()
        if latest and latest != self._shown and (sandbox := self.awake):
            shown, self._shown = self._shown, None
            with suppress(SandboxError):  # then it starts afresh
                if shown:
                    trees = [await self.checkpoints.tree(each) for each in (shown, latest)]
                    await rewrite(sandbox, self.checkpoints.blobs, *trees)
                    self._shown = latest
            if not self._shown:
                await self._stop()
        sandbox = await super()._running()
        self._shown = latest
        return sandbox

    async def _stop(self) -> None:
        await super()._stop()
        await delete_storage(self._storage)
