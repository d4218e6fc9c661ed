"""What can be done to a sandbox's storage from outside, wherever the backend keeps it."""

from collections.abc import Sequence
from pathlib import Path

from quor.sandbox.backends.choice import backend


async def measure_storage(folders: Sequence[Path]) -> int:
    """The bytes in these storages together, whether or not sandboxes are using them."""
    return (await backend().measure(folders))[0]


async def delete_storage(folder: Path) -> None:
    """Removes a storage that no sandbox is using, whatever its contents' permissions and depth."""
    await backend().delete(folder)
