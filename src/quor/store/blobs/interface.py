"""What a place for blobs has to do. A `name` is a set's: words with slashes between, or "" for the top."""

import re
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Container, Iterable
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from quor.store.database import StoreError

CHUNK = 256 * 1024
DIGEST = re.compile("[0-9a-f]{64}")
MARK = "store.id"


class BlobError(StoreError, OSError):
    """The bucket failed. It is an `OSError`, since whoever can live with a full disk can live with this."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.strerror = message.removesuffix(".")


class MissingBlob(BlobError, FileNotFoundError):
    pass


class Listed(NamedTuple):
    name: str
    digest: str
    size: int


class BlobStore(Protocol):
    place: str
    """Where it is, for people. It holds no secret."""
    remote: bool
    at_once: int
    """How many blobs are worth moving at a time."""

    async def put(
        self, name: str, chunks: AsyncIterable[bytes], held: Container[str], flush: bool
    ) -> str: ...

    def stream(self, name: str, digest: str) -> AsyncGenerator[bytes, None]: ...

    def path(self, name: str, digest: str) -> Path: ...

    def local(self, name: str, digest: str) -> AbstractAsyncContextManager[Path]: ...

    async def copy(self, source: str, name: str, digests: Iterable[str]) -> None: ...

    async def delete(self, name: str) -> None: ...

    def deleting(self, name: str) -> AbstractAsyncContextManager[bool]: ...

    async def keep_only(self, name: str, digests: Container[str], before: datetime) -> None: ...

    async def abandoned(self, name: str, owners: Container[str], before: datetime) -> list[str]:
        """The sets just beneath `name` that are not among `owners`, and have not been written to since."""

    def every_blob(self) -> AsyncIterator[Listed]: ...

    def keeping(self) -> AbstractAsyncContextManager[None]:
        """No blob that a row names is deleted, by any process on any server, until the block ends."""

    async def tidy(self) -> None:
        """Carries out the deletions that were put off, and drops local copies that are not wanted."""

    async def check(self) -> None:
        """Raises, with the cause, unless it can be written to, read, listed and deleted from."""

    async def mark(self) -> str | None:
        """What tells it from every other store. None until one has been set."""

    async def set_mark(self, mark: str) -> None: ...
