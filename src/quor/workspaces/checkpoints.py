"""Checkpoints: a workspace's tree as a manifest and blobs, read through its sandbox."""

import asyncio
import json
import logging
import time
import zlib
from collections.abc import AsyncIterator, Collection
from contextlib import aclosing
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Integer, String, Table, select

from quor.sandbox import FileError, LimitExceeded, Sandbox
from quor.store import Blobs, Database, Moment, metadata, new_id, now
from quor.tasks import for_each
from quor.workspaces.changes import Tree, changes_between
from quor.workspaces.survey import Item, survey

logger = logging.getLogger(__name__)

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", String, primary_key=True),
    Column("workspace_id", String, nullable=False, index=True),
    Column("session_id", String, nullable=False),
    Column("seq", Integer, nullable=False),  # the event of that session at which the tree was so
    Column("manifest", String, nullable=False),
    Column("created_at", Moment, nullable=False),
)

APPLIED = "applied"  # in place of a session's id, for a tree that was brought into the user's own folder
EXPIRED = ""  # in place of the manifest, once retention has deleted it

_CLOCK_TICK_NS = 20_000_000


class Checkpoint(NamedTuple):
    seq: int
    manifest: str


class Checkpoints:
    def __init__(self, database: Database, blobs: Blobs, workspace_id: str) -> None:
        self.blobs = blobs
        self._database = database
        self._workspace_id = workspace_id

    async def latest(self) -> Tree | None:
        return (await self.latest_intact())[0]

    async def latest_intact(self) -> tuple[Tree | None, set[str]]:
        """And the manifests of later ones that have been lost, as by a power cut."""
        lost = set[str]()
        while manifest := await self._of_latest(checkpoints.c.manifest, lost):
            try:
                return await self.tree(manifest), lost
            except (FileNotFoundError, zlib.error):
                await self.blobs.require_present()
                logger.warning("A checkpoint of workspace %s is lost or damaged.", self._workspace_id)
                lost.add(manifest)
        return None, lost

    async def latest_manifest(self) -> str | None:
        manifest: str | None = await self._of_latest(checkpoints.c.manifest)
        return manifest

    async def latest_time(self) -> datetime | None:
        taken: datetime | None = await self._of_latest(checkpoints.c.created_at)
        return taken

    async def _of_latest(self, column: Column[Any], lost: Collection[str] = ()) -> Any:
        query = select(column).where(checkpoints.c.workspace_id == self._workspace_id)
        if lost:
            query = query.where(checkpoints.c.manifest.not_in(lost))
        query = query.where(checkpoints.c.session_id != APPLIED, checkpoints.c.manifest != EXPIRED)
        return await self._database.value(query.order_by(checkpoints.c.created_at.desc()).limit(1))

    async def of(self, session_id: str, *, expired: bool = False) -> list[Checkpoint]:
        """In the order in which they were taken."""
        query = checkpoints.select().filter_by(workspace_id=self._workspace_id, session_id=session_id)
        rows = await self._database.rows(query.order_by(checkpoints.c.created_at))
        return [Checkpoint(row["seq"], row["manifest"]) for row in rows if expired or row["manifest"]]

    async def tree(self, manifest: str) -> Tree:
        packed = b"".join([chunk async for chunk in self.blobs.stream(manifest)])
        return await asyncio.to_thread(_unpack, packed)

    async def catch_up(self, sandbox: Sandbox) -> None:
        """Saves what has changed since the latest, as no session's, so that undo does not see it."""
        began = now()  # one that a turn or an undo records meanwhile is the later of the two
        tree = await self.read(sandbox)
        if changes_between(await self.latest() or {}, tree):
            row = {"workspace_id": self._workspace_id, "session_id": "", "seq": 0, "created_at": began}
            manifest = await self.keep(tree)
            await self._database.execute(checkpoints.insert().values(id=new_id(), manifest=manifest, **row))

    async def save(self, tree: Tree, session_id: str, seq: int) -> None:
        checkpoint = Checkpoint(seq, await self.keep(tree))
        await self._database.write(lambda connection: self.record(connection, session_id, checkpoint))

    async def read(self, sandbox: Sandbox) -> Tree:
        """The tree as it is now, with its contents stored. It is no checkpoint until it is saved."""
        settled = time.time_ns() - _CLOCK_TICK_NS  # a file changed since could change again within one tick
        surveying = asyncio.create_task(survey(sandbox))
        try:
            known = await self.latest() or {}
        finally:
            found = await surveying
        tree = recognise(found, known)
        allowance = sandbox.limits.disk

        async def counted(path: str) -> AsyncIterator[bytes]:
            nonlocal allowance
            async with aclosing(sandbox.files.stream(path)) as chunks:
                async for chunk in chunks:
                    allowance -= len(chunk)
                    if allowance < 0:
                        raise LimitExceeded(
                            "disk", f"Its files hold more than {sandbox.limits.describe('disk')}."
                        )
                    yield chunk

        async def store(entry: Item) -> None:
            try:
                digest = await self.blobs.put(counted(f"./{entry.path}"), held, flush=False)
            except FileError:
                del tree[entry.path]  # removed or locked since it was listed
                return
            held.add(digest)
            changed_ns = entry.changed_ns if entry.changed_ns < settled else 0
            tree[entry.path] = entry._replace(changed_ns=changed_ns, content=digest)

        unknown = [item for item in tree.values() if item.kind == "file" and not item.content]
        held = {item.content for item in known.values() if item.kind == "file"} if unknown else set()
        await for_each(unknown, store, self.blobs.store.at_once)
        return tree

    async def keep(self, tree: Tree) -> str:
        """Returns its manifest."""

        async def packed() -> AsyncIterator[bytes]:
            yield await asyncio.to_thread(_pack, tree)

        return await self.blobs.put(packed(), flush=False)

    def record(self, connection: Connection, session_id: str, checkpoint: Checkpoint) -> None:
        row = {"workspace_id": self._workspace_id, "session_id": session_id, **checkpoint._asdict()}
        connection.execute(checkpoints.insert().values(id=new_id(), created_at=now(), **row))

    async def copy_contents(self, source: "Checkpoints", manifests: set[str]) -> None:
        """So that those checkpoints can be recorded here too."""
        await self.blobs.adopt(source.blobs, await source._digests(manifests))

    async def collect(self, before: datetime) -> None:
        """Deletes the blobs from before then that no checkpoint holds."""
        rows = await self._database.rows(checkpoints.select().filter_by(workspace_id=self._workspace_id))
        await self.blobs.keep_only(await self._digests({row["manifest"] for row in rows}), before)

    async def _digests(self, manifests: set[str]) -> set[str]:
        digests = manifests - {EXPIRED}
        for manifest in list(digests):
            digests |= {item.content for item in (await self.tree(manifest)).values() if item.kind == "file"}
        return digests

    async def delete(self) -> None:
        await self._database.execute(
            checkpoints.delete().where(checkpoints.c.workspace_id == self._workspace_id)
        )
        await self.blobs.delete_all()


def _pack(tree: Tree) -> bytes:
    items = [tree[path] for path in sorted(tree)]
    return zlib.compress(json.dumps(items, check_circular=False, separators=(",", ":")).encode(), 1)


def _unpack(packed: bytes) -> Tree:
    return {item[0]: Item._make(item) for item in json.loads(zlib.decompress(packed))}


def recognise(found: list[Item], known: Tree) -> Tree:
    """A file that has not been touched since it was known gets its digest. The others have none."""
    tree = {}
    for entry in found:
        item = known.get(entry.path)
        untouched = (
            item and entry.kind == "file" and (item.size, item.changed_ns) == (entry.size, entry.changed_ns)
        )
        tree[entry.path] = item if item and untouched else entry
    return tree
