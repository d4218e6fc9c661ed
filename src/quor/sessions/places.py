"""Where work happens: a session's workspace or a working directory's, and what its sandbox is given."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager

from quor.accounts import Users
from quor.events import EventLog
from quor.gateway import Access, Gateway, Subject
from quor.gateway.proxy import serve_proxy
from quor.sandbox import Egress, View
from quor.sessions.records import Session, read_session
from quor.sessions.shelves import Shelves
from quor.store import Database
from quor.workspaces import Directories, Directory, Standings, Workspace, Workspaces


class Places:
    def __init__(
        self,
        database: Database,
        log: EventLog,
        workspaces: Workspaces,
        gateway: Gateway,
        shelves: Shelves,
        standings: Standings,
    ) -> None:
        self.directories = Directories(database)
        self._database = database
        self._log = log
        self._workspaces = workspaces
        self._gateway = gateway
        self._shelves = shelves
        self._standings = standings
        self._acting: dict[str, Access] = {}

    def workspace(self, session: Session) -> Workspace:
        if session.directory_id:
            workspace = self.directory(session.directory_id, session.owner_id)
        else:
            workspace = self._outfitted(session.workspace_id, session.sender_id, self.access(session))
        workspace.on_status[session.id] = functools.partial(self._log.touch, session.id)
        return workspace

    def directory(self, directory_id: str, owner_id: str | None) -> Workspace:
        workspace = self._outfitted(directory_id, owner_id, self.directory_access(directory_id), shared=True)
        workspace.comes_back = False  # somebody may have removed it on purpose
        return workspace

    def access(self, session: Session) -> Access:
        async def describe() -> Subject:
            current = await self._database.read(lambda connection: read_session(connection, session.id))
            user = await Users(self._database).behind(current.sender_id)
            directory = await self.directory_of(current)
            return Subject(
                session_id=current.id,
                workspace_id=current.workspace_id,
                user_id=current.sender_id,
                mode=current.network_mode,
                attended=current.permission_mode != "unattended",
                asks_for_tools=current.permission_mode == "ask",
                app_user_id=user.id if user else None,
                mcp_servers=directory.mcp_servers if directory else None,
            )

        return self._gateway.access(session.id, describe)

    def directory_access(self, directory_id: str) -> Access:
        """For its terminals between turns. With no conversation to ask in, what would ask is refused."""

        async def describe() -> Subject:
            directory = await self.directories.get(directory_id)
            owner, servers = directory.owner_id, directory.mcp_servers
            return Subject(workspace_id=directory_id, user_id=owner, app_user_id=owner, mcp_servers=servers)

        return self._gateway.access(directory_id, describe)

    async def directory_of(self, session: Session) -> Directory | None:
        return await self.directories.get(session.directory_id) if session.directory_id else None

    @contextmanager
    def acting(self, session: Session) -> Iterator[None]:
        """Connections belong to a sandbox, so while a session has the turn, all new ones count as its own."""
        self._acting[session.workspace_id] = self.access(session)
        try:
            yield
        finally:
            del self._acting[session.workspace_id]

    def _outfitted(
        self, workspace_id: str, owner_id: str | None, access: Access, *, shared: bool = False
    ) -> Workspace:
        async def outfit() -> tuple[Egress, View]:
            workspace = self._workspaces.get(workspace_id)
            if user := await Users(self._database).behind(owner_id):
                workspace.user_id = user.id
                await self._standings.admit(user.id)
            directory = await self.directories.get(workspace_id) if shared else None
            egress, view = await self._gateway.outfit(access)
            await self._shelves.stock(owner_id, workspace, access, directory.skills if directory else None)
            workspace.alias = directory.path if directory else None
            egress = egress._replace(
                serve=lambda *given: serve_proxy(self._acting.get(workspace_id, access), *given)
            )
            return egress, self._shelves.show(workspace, view)

        workspace = self._workspaces.get(workspace_id)
        workspace.outfit = outfit
        return workspace
