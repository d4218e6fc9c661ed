"""Shared apps. Each is a copy of an app's files in a workspace of its own, which wakes on a request."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from datetime import datetime
from typing import Any, Literal
from weakref import WeakValueDictionary

from pydantic import BaseModel, ConfigDict
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    ForeignKey,
    String,
    Table,
    UniqueConstraint,
    func,
    select,
)

from quor.accounts import User, may_use
from quor.accounts.tables import users
from quor.cluster import Servers
from quor.deliverables import App
from quor.errors import Conflict, Forbidden, NotFound, QuorError
from quor.gateway import Gateway, Subject
from quor.previews.servers import AppServer, AppServers
from quor.sandbox import Egress, Sandbox, View
from quor.store import Database, Moment, metadata, new_id, now
from quor.workspaces import Workspace, Workspaces

ShareScope = Literal["private", "organization"]
PUBLISH_SECONDS = 900
PAUSED = "This app is paused, since its author no longer uses Sandbox. Ask an admin to hand it to somebody."

shares = Table(
    "shares",
    metadata,
    Column("id", String, primary_key=True),
    Column("owner_id", String, ForeignKey("users.id"), nullable=False, index=True),
    Column("session_id", String, nullable=False),  # no foreign key: it outlasts the session
    Column("path", String, nullable=False),
    Column("title", String, nullable=False),
    Column("scope", String, nullable=False),
    Column("digest", String, nullable=False),
    Column("installs", Boolean, nullable=False),
    Column("workspace_id", String),  # null until it has first been published
    Column("spare_id", String),  # one that is being built or removed, so that a crash leaves no orphan
    Column("published_at", Moment, nullable=False),
    UniqueConstraint("session_id", "path"),
)


class Share(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    id: str
    """Its link is /shared/ID on this server."""
    title: str
    scope: ShareScope
    owner_id: str
    author: str
    published_at: datetime
    paused: bool
    """Its owner has been deactivated, or Sandbox is off for them."""
    session_id: str | None
    """This, the path and the digest are for its author alone."""
    path: str | None
    digest: str | None
    """The artifact's, as it was published."""


class Shares:
    noun = "shared app"

    def __init__(
        self,
        database: Database,
        workspaces: Workspaces,
        gateway: Gateway,
        servers: AppServers,
        processes: Servers,
    ) -> None:
        self._database = database
        self._workspaces = workspaces
        self._gateway = gateway
        self._servers = servers
        self._processes = processes
        self._opened: WeakValueDictionary[str, Workspace] = WeakValueDictionary()

    async def visible_to(self, user: User, session_id: str | None = None) -> list[Share]:
        """The latest first."""
        of_session = [shares.c.session_id == session_id] if session_id else []
        return [_describe(row, user) for row in await self._rows(user, *of_session)]

    async def get(self, user: User, share_id: str) -> Share:
        return _describe(await self._row(user, share_id), user)

    async def open(self, user: User, share_id: str) -> tuple[Workspace, AppServer]:
        row = await self._row(user, share_id)
        if row["paused"]:
            raise Conflict(PAUSED)
        workspace = self._workspace(row["workspace_id"], row["owner_id"], installs=row["installs"])
        return workspace, self._servers.get(await workspace.sandbox(), row["path"], "shared")

    async def publish(
        self, owner: User, session_id: str, source: Sandbox, app: App, scope: ShareScope | None
    ) -> Share:
        """Again, it keeps its link. The old version serves until the new one has been seen to start.
        With no `scope` it keeps that too, even if it is changed meanwhile."""
        title = app.title or app.path.rpartition("/")[2]
        facts = {"title": title, "digest": app.digest, "installs": bool(app.install)}
        async with self._processes.claim(f"shares of {session_id}"):
            known = await self._database.rows(shares.select().filter_by(session_id=session_id, path=app.path))
            if known and known[0]["workspace_id"] and known[0]["owner_id"] != owner.id:
                raise Forbidden(
                    "Somebody else has shared this app. Ask them to update it, or fork the session."
                )
            share_id, old = (known[0]["id"], known[0]["workspace_id"]) if known else (new_id(), None)
            if not known:
                place = {"id": share_id, "owner_id": owner.id, "session_id": session_id, "path": app.path}
                first = shares.insert().values(**place, **facts, scope="private", published_at=now())
                await self._database.execute(first)
            elif not old:  # an earlier try failed, perhaps somebody else's
                await self._database.execute(shares.update().filter_by(id=share_id).values(owner_id=owner.id))
            await self._replace_spare(share_id, new := new_id())
            try:
                await self._build(self._workspace(new, owner.id, installs=bool(app.install)), source, app)
                change = {**facts, "workspace_id": new, "spare_id": old, "published_at": now()}
                row = shares.update().filter_by(id=share_id)
                await self._database.execute(row.values(**change, scope=scope or shares.c.scope))
            finally:
                await asyncio.shield(self._replace_spare(share_id, None))
        return await self.get(owner, share_id)

    async def republish(self, owner: User, share_id: str, session_id: str, source: Sandbox, app: App) -> None:
        """At the same link, from another session of its owner's, which it is then said to come from."""
        await self._row(owner, share_id)
        twin = select(shares.c.id).filter_by(session_id=session_id, path=app.path)
        if await self._database.value(twin) not in (None, share_id):
            raise Conflict("This session's app has been shared under a link of its own.")
        await self._database.execute(shares.update().filter_by(id=share_id).values(session_id=session_id))
        await self.publish(owner, session_id, source, app, None)

    async def set_scope(self, user: User, share_id: str, scope: ShareScope) -> None:
        await self._own(user, share_id)
        await self._database.execute(shares.update().filter_by(id=share_id).values(scope=scope))

    async def delete(self, user: User, share_id: str) -> None:
        row = await self._own(user, share_id)
        async with self._processes.claim(f"shares of {row['session_id']}"):
            await self._replace_spare(share_id, None)
            retire = shares.update().values(spare_id=shares.c.workspace_id, workspace_id=None)
            await self._database.execute(retire.filter_by(id=share_id))
            await self._replace_spare(share_id, None)
            await self._database.execute(shares.delete().filter_by(id=share_id))

    async def count_held(self, user_id: str) -> int:
        published = shares.c.owner_id == user_id, shares.c.workspace_id.is_not(None)
        return int(await self._database.value(select(func.count()).where(*published)))

    async def pause_held(self, user_id: str) -> None:
        await self.stop_paused()

    async def stop_paused(self) -> None:
        """Those that this process has woken. They do not wake again, since `open` looks at their owner."""
        awake = {key: each for key, each in self._opened.items() if each.awake}
        query = select(shares.c.workspace_id).where(shares.c.workspace_id.in_(list(awake)))
        for row in await self._database.rows(query.where(~may_use(shares.c.owner_id))) if awake else ():
            await awake[row["workspace_id"]].stop()

    async def hand_over(self, user_id: str, heir: User) -> int:
        """Each keeps its link. It is cut from its session, from which its author could publish over it."""
        theirs = shares.update().where(shares.c.owner_id == user_id, shares.c.workspace_id.is_not(None))
        return await self._database.execute(theirs.values(owner_id=heir.id, session_id=shares.c.id))

    async def _build(self, workspace: Workspace, source: Sandbox, app: App) -> None:
        with workspace.in_use():
            sandbox = await workspace.sandbox()
            for member in app.members(source):
                assert member.content
                async with aclosing(member.content()) as chunks:
                    mode = 0o755 if member.executable else 0o644
                    await sandbox.files.write(f"./{app.root}/{member.path}", chunks, mode=mode)
            await workspace.checkpoint("", 0)
            state = await self._servers.get(sandbox, app.path, "shared").settled(PUBLISH_SECONDS)
            if state.status != "ready":
                raise QuorError(f"The app was not shared, since it does not run by itself. {state.problem}")

    def _workspace(self, workspace_id: str, owner_id: str, *, installs: bool) -> Workspace:
        """It has no network, except that one with packages to install can download those."""

        async def outfit() -> tuple[Egress | None, View]:
            access = self._gateway.access_as(Subject(user_id=owner_id, mode="packages"))
            egress = await self._gateway.egress(access) if installs else None
            return egress, View(hidden_programs=tuple((await self._gateway.policy()).hidden_programs))

        workspace = self._opened[workspace_id] = self._workspaces.get(workspace_id)
        workspace.outfit = outfit
        return workspace

    async def _replace_spare(self, share_id: str, spare_id: str | None) -> None:
        if old := await self._database.value(select(shares.c.spare_id).filter_by(id=share_id)):
            await self._workspaces.get(old).delete()
        await self._database.execute(shares.update().filter_by(id=share_id).values(spare_id=spare_id))

    async def _rows(self, user: User, *conditions: ColumnElement[bool]) -> Sequence[Any]:
        open_to = (shares.c.owner_id == user.id) | (shares.c.scope == "organization")
        paused = (~may_use(shares.c.owner_id)).label("paused")
        query = select(shares, users.c.name.label("author"), paused).join(users)
        query = query.where(open_to, shares.c.workspace_id.is_not(None), *conditions)
        return await self._database.rows(query.order_by(shares.c.published_at.desc()).limit(500))

    async def _row(self, user: User, share_id: str) -> Any:
        for row in await self._rows(user, shares.c.id == share_id):
            return row
        raise NotFound("There is no such app. It may be private, or no longer shared: ask its author.")

    async def _own(self, user: User, share_id: str) -> Any:
        row = await self._row(user, share_id)
        if row["owner_id"] != user.id and user.role != "admin":
            raise Forbidden("Only its author or an admin can change how an app is shared.")
        return row


def _describe(row: Any, user: User) -> Share:
    has_source = row["owner_id"] == user.id and row["session_id"] != row["id"]
    withheld = {} if has_source else dict.fromkeys(("session_id", "path", "digest"))
    return Share.model_validate({**row, **withheld})
