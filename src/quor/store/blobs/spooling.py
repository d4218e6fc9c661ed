"""A blob's key is known only at its end, so it waits on this machine before it is sent."""

import hashlib
import tempfile
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO

_IN_MEMORY = 1 << 20


@asynccontextmanager
async def spooled(chunks: AsyncIterable[bytes], folder: Path) -> AsyncIterator[tuple[str, IO[bytes]]]:
    """Its digest, and a file with no name that stands at its end."""
    digest = hashlib.sha256()
    with tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=str(folder)) as file:
        async for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
        yield digest.hexdigest(), file
