"""Where work happens: a session's workspace or a working directory's, and what its sandbox is given."""

import functools
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection

from quor.accounts import User, Users
from quor.errors import Conflict
from quor.events import EventLog
from quor.gateway import Access, Gateway, Subject
from quor.gateway.approvals import expire_all
from quor.gateway.proxy import serve_proxy
from quor.sandbox import Egress, Sandbox, View
from quor.sessions.records import Session, read_session
from quor.sessions.shelves import Shelves
from quor.sessions.tables import sessions
from quor.sessions.terms import Terms, terms_of
from quor.store import Database
from quor.workspaces import Directories, Directory, Standings, Workspace, Workspaces


class _Tenancy(NamedTuple):
    user_id: str | None
    access: Access
    skills: Sequence[str] | None
    directory: Directory | None = None


class Place(NamedTuple):
    """A workspace as one user may reach it."""

    workspace: Workspace
    access: Access
    user_id: str | None = None
    """Given where its sandbox could pass to somebody else at any moment."""

    @property
    def passed_on(self) -> bool:
        return self.user_id is not None and self.workspace.user_id != self.user_id

    async def sandbox(self) -> Sandbox:
        sandbox = await self.workspace.sandbox()
        if self.passed_on:
            raise Conflict("Somebody else has just begun to work in this session. Try again.")
        return sandbox


class Scene(NamedTuple):
    """Where a session's turn happens, and on what terms."""

    session: Session
    terms: Terms
    directory: Directory | None
    workspace: Workspace
    access: Access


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
        async def tenancy() -> _Tenancy:
            current, terms = await self._current(session)
            return _Tenancy(current.sender_id, self.access(current), terms.skills(None))

        if session.directory_id:
            workspace = self.directory(session.directory_id, session.owner_id)
        else:
            workspace = self._outfitted(session.workspace_id, tenancy)
        workspace.on_status[session.id] = functools.partial(self._log.touch, session.id)
        return workspace

    async def scene(self, session: Session) -> Scene:
        terms, directory = await self.terms(session), await self.directory_of(session)
        return Scene(session, terms, directory, self.workspace(session), self.access(session))

    async def require(self, workspace_id: str) -> None:
        """Raises `Elsewhere` if another server holds it. Starting its sandbox does that too, so this is for
        what needs only its terminals or its replica, or should not begin in vain."""
        await self._workspaces.require(workspace_id)

    def shown_to(self, session: Session, user: User) -> Place:
        """Its own workspace for the person whom it acts for. For the other members of its space, a replica
        with no Library, Skills or Apps, which can download packages and reach nothing else. It counts
        towards the budget of whoever wakes it."""
        if session.acts_for(user):
            return Place(self.workspace(session), self.access(session), session.space_id and user.id)

        async def describe() -> Subject:
            return Subject(mode="off" if session.network_mode == "off" else "packages")

        async def outfit() -> tuple[Egress, View]:
            await self._standings.admit(user.id)
            self._workspaces.replica(session.workspace_id).user_id = user.id
            hidden = tuple((await self._gateway.policy()).hidden_programs)
            return await self._gateway.egress(access), View(hidden_programs=hidden)

        replica = self._workspaces.replica(session.workspace_id)
        replica.outfit, access = outfit, self._gateway.access(replica.id, describe)
        return Place(replica, access)

    async def hand_over(self, session: Session, sender_id: str | None) -> Session:
        """The caller holds its lease, and no turn is open."""

        def record(connection: Connection) -> Session:
            connection.execute(
                sessions.update().filter_by(id=session.id).values(sender_id=sender_id, attention=None)
            )
            expire_all(connection, session.id)
            return read_session(connection, session.id)

        async with self._workspaces.get(session.workspace_id).changing_hands():
            return await self._database.write(record)

    async def terms(self, session: Session) -> Terms:
        return await self._database.read(lambda connection: terms_of(connection, session))

    def directory(self, directory_id: str, owner_id: str | None) -> Workspace:
        async def tenancy() -> _Tenancy:
            directory = await self.directories.get(directory_id)
            return _Tenancy(owner_id, self.directory_access(directory_id), directory.skills, directory)

        workspace = self._outfitted(directory_id, tenancy)
        workspace.comes_back = False  # somebody may have removed it on purpose
        return workspace

    def access(self, session: Session) -> Access:
        """That of its present sender. It never becomes another's: when the session does, it closes."""

        async def describe() -> Subject:
            current, terms = await self._current(session)
            if current.sender_id != session.sender_id or not terms.allowed:
                return Subject(session.id, session.workspace_id, session.sender_id, mode="off")
            user = await Users(self._database).behind(current.sender_id)
            directory = await self.directory_of(current)
            return Subject(
                session_id=current.id,
                workspace_id=current.workspace_id,
                user_id=current.sender_id,
                mode=current.network_mode,
                attended=current.permission_mode != "unattended",
                leaves_asks=current.schedule_id is not None,
                asks_for_tools=current.permission_mode == "ask",
                app_user_id=user.id if user else None,
                mcp_servers=directory.mcp_servers if directory else None,
                apps=terms.space.apps,
            )

        own = session.sender_id == session.owner_id
        return self._gateway.access(session.id if own else f"{session.id} {session.sender_id}", describe)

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

    def _outfitted(self, workspace_id: str, tenancy: Callable[[], Awaitable[_Tenancy]]) -> Workspace:
        """`tenancy` is asked as each sandbox starts, and that sandbox acts for no other user afterwards."""

        async def outfit() -> tuple[Egress, View]:
            workspace = self._workspaces.get(workspace_id)
            user_id, access, skills, directory = await tenancy()
            if user := await Users(self._database).behind(user_id):
                workspace.user_id = user.id
                await self._standings.admit(user.id)
            egress, view = await self._gateway.outfit(access)
            await self._shelves.stock(user_id, workspace, access, skills)
            workspace.alias = directory.path if directory else None
            if directory:
                egress = egress._replace(
                    serve=lambda *given: serve_proxy(self._acting.get(workspace_id, access), *given)
                )
            return egress, self._shelves.show(workspace, view)

        workspace = self._workspaces.get(workspace_id)
        workspace.outfit = outfit
        return workspace

    async def _current(self, session: Session) -> tuple[Session, Terms]:
        def read(connection: Connection) -> tuple[Session, Terms]:
            current = read_session(connection, session.id)
            return current, terms_of(connection, current)

        return await self._database.read(read)
