"""Makes this process one of a deployment's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from quor.cluster.bus import CHANNEL
from quor.cluster.cluster import Cluster
from quor.cluster.lock_files import LockFiles
from quor.cluster.servers import Servers
from quor.store import Database, new_id
from quor.tasks import running


@asynccontextmanager
async def join(database: Database, home: Path, url: str | None, lease: float) -> AsyncIterator[Servers]:
    """`url` is where other servers reach it. A command has none."""
    with closing(LockFiles(home / "workers", name := new_id())) as files:
        if not database.shared:
            try:
                yield Servers(database, name, files)
            finally:
                files.remove(name)
            return
        cluster = Cluster(database, name, files, _name_of(home), url, lease)
        async with database.listening(CHANNEL, cluster.bus.hear):
            await cluster.enter()
            try:
                async with running(cluster.keep_alive()):
                    yield cluster
            finally:
                await cluster.leave()


def _name_of(home: Path) -> str:
    if not (path := home / "home-id").exists():
        (draft := home / f".{new_id()}").write_text(new_id())
        with suppress(FileExistsError):  # another process was first
            path.hardlink_to(draft)
        draft.unlink()
    return path.read_text()
