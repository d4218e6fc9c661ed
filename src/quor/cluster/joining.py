"""Makes this process one of a deployment's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from quor.cluster.lock_files import LockFiles
from quor.cluster.servers import Servers
from quor.store import Database, new_id


@asynccontextmanager
async def join(database: Database, home: Path) -> AsyncIterator[Servers]:
    with closing(LockFiles(home / "workers", name := new_id())) as files:
        yield Servers(database, name, files)
