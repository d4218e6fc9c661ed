"""What a backend does. Each has a module here, which shows one as `BACKEND`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

from quor.sandbox.backends.instance import Instance
from quor.sandbox.limits import Limits
from quor.sandbox.outfit import View

TreeState = Literal["missing", "unfinished", "whole"]


class Backend(Protocol):
    """A storage is named by a path. The backend may keep it there, or anywhere else under that name."""

    @property
    def local(self) -> bool:
        """Its storages are on this machine's disk. Otherwise every server reaches the same ones."""

    async def launch(self, limits: Limits, storage: Path | None, view: View | None) -> Instance:
        """Makes the storage if there is none. Raises `StartError` rather than give less isolation."""

    async def tree(self, storage: Path) -> TreeState:
        """Asked at each use of a workspace. Raises `OSError` or `SandboxError` if it cannot tell."""

    async def mark(self, storage: Path, *, whole: bool) -> None:
        """Unless `whole`, the tree is unfinished, through any crash, even if it is yet to be made."""

    async def measure(self, storages: Sequence[Path]) -> tuple[int, int]:
        """Their bytes together, and how many of them exist, whether or not sandboxes are using them."""

    async def forget_home(self, storage: Path) -> None:
        """The next sandbox gets an empty home. None is using the storage, which need not exist."""

    async def delete(self, storage: Path) -> None:
        """With its mark. No sandbox is using the storage, which need not exist."""
