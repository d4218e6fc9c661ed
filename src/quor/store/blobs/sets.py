"""A set of blobs, as the rest of Quor sees it, wherever it is kept."""

from collections.abc import AsyncGenerator, AsyncIterable, Container, Iterable
from contextlib import AbstractAsyncContextManager
from datetime import datetime, timedelta
from pathlib import Path

from quor.folders import data_folder
from quor.store.blobs.folder import FolderStore
from quor.store.blobs.interface import BlobError, BlobStore
from quor.store.schema import now

_ABANDONED = timedelta(days=1)


class Blobs:
    """Sets nest as folders do: `blobs / "library" / owner_id`. A path stands for the set in that folder."""

    store: BlobStore
    _name: str

    def __init__(self, place: "Blobs | BlobStore | Path", name: str = "") -> None:
        if isinstance(place, Path):
            self.store, above = FolderStore(data_folder() / "blobs"), str(place.absolute())
        elif isinstance(place, Blobs):
            self.store, above = place.store, place._name
        else:
            self.store, above = place, ""
        self._name = "/".join(filter(None, (above, name)))

    def __truediv__(self, name: str) -> "Blobs":
        assert name, "it would stand for all the sets around it"
        return Blobs(self, name)

    async def put(
        self, chunks: AsyncIterable[bytes], held: Container[str] = (), *, flush: bool = True
    ) -> str:
        """Returns the digest. A blob is whole or absent, never partly there. `held` are digests that the
        caller knows to be here and safe from collection, so they need not be sent. Without `flush`, which is
        slow for many small files, a power cut may empty it."""
        return await self.store.put(self._name, chunks, held, flush)

    def stream(self, digest: str) -> AsyncGenerator[bytes, None]:
        """Raises `FileNotFoundError` if there is no such blob."""
        return self.store.stream(self._name, digest)

    def local(self, digest: str) -> AbstractAsyncContextManager[Path]:
        """It is on this machine's disk, to read or to link to, until the block ends or it is deleted."""
        return self.store.local(self._name, digest)

    def path(self, digest: str) -> Path:
        """Where `local` has it."""
        return self.store.path(self._name, digest)

    def size(self, digest: str) -> int:
        """Inside `local`."""
        return self.path(digest).stat().st_size

    async def adopt(self, other: "Blobs", digests: Iterable[str]) -> None:
        """From a set in the same store, without reading them. They outlast the other's deletion."""
        await self.store.copy(other._name, self._name, digests)

    async def delete_all(self) -> None:
        """With the sets beneath it. The rows that name them must be gone first."""
        await self.store.delete(self._name)

    def deleting(self) -> AbstractAsyncContextManager[bool]:
        """False during a backup. Otherwise none begins until the block ends."""
        return self.store.deleting(self._name)

    async def require_present(self) -> None:
        """Before a blob is given up for lost: its whole disk may only be unmounted."""
        if not await self.store.mark():
            raise BlobError(f"The blobs in {self.store.place} are not there. Check that disk or bucket.")

    async def keep_only(self, digests: Container[str], before: datetime) -> None:
        """Inside `deleting`. What has been put since `before` stays too."""
        await self.store.keep_only(self._name, digests, before)


async def sweep_blobs(parent: Blobs, owners: Container[str]) -> None:
    """Removes the sets beneath `parent` whose owner was never recorded, because a crash came first."""
    for name in await parent.store.abandoned(parent._name, owners, now() - _ABANDONED):
        await (parent / name).delete_all()
