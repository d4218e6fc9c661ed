"""A session's own row. What happened in it is in its log."""

from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator
from sqlalchemy import ColumnElement, Connection, func, or_, select

from quor.accounts import MachineUser, User
from quor.accounts.space_tables import space_members
from quor.accounts.spaces import PERSONAL
from quor.errors import Conflict, NotFound
from quor.events import mentions
from quor.gateway import Approval, NetworkMode
from quor.gateway.policy import narrower
from quor.gateway.tables import approvals
from quor.sessions.states import DELETED, Attention, Status, unblock
from quor.sessions.tables import queued_messages, sessions
from quor.store import Database, new_id, now

PermissionMode = Literal["ask", "auto", "unattended"]


class Session(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)

    id: str
    owner_id: str | None
    """Who made it. Null for one that was started from the server's own terminal."""
    sender_id: str | None = None
    """Who sent its latest turn, or else made it. Its sandbox acts for them, and for nobody else."""
    space_id: str | None = None
    """The shared space that it is in. Null in its owner's personal space."""
    workspace_id: str
    directory_id: str | None = None
    """The working directory whose files and settings it has."""
    forked_from: str | None = None
    schedule_id: str | None = None
    """The schedule that it is a run of. Those are listed there, and here only by a search."""
    repository: str | None = None
    """Where its files came from: a git address with any `#BASE`, or a folder on the server's machine."""
    branch: str | None = None
    """The new branch that it works on."""
    title: str
    """Empty until the first message."""
    model: str | None
    permission_mode: PermissionMode
    network_mode: NetworkMode | None
    """Its own choice, which holds where it is narrower than the organization's."""
    status: Status
    """`queued` waits for a worker, `waiting` for the user's answer, and `blocked` for their approval."""
    attention: Attention | None
    """What has happened since the user last looked."""
    stopping: bool
    """An interruption has been asked for, and the turn has yet to end."""
    created_at: datetime
    updated_at: datetime
    """When a message or a turn last changed its status; the same as `created_at` before the first."""

    @model_validator(mode="after")
    def _has_a_sender(self) -> Self:
        self.sender_id = self.sender_id or self.owner_id  # null would stand for the operator
        return self

    def loosened_by(self, permission: PermissionMode | None, network: NetworkMode | None) -> bool:
        asks_less = self.permission_mode == "ask" and permission not in (None, "ask")
        return asks_less or (network is not None and narrower(network, self.network_mode) != network)

    def acts_for(self, user: User) -> bool:
        """Of somebody who can see it."""
        return self.space_id is None or self.sender_id == user.id

    def as_seen_by(self, user: User | None) -> "Session":
        """It calls for the attention of its sender alone."""
        return self if not user or self.acts_for(user) else self.model_copy(update={"attention": None})


def read_session(connection: Connection, session_id: str, user: User | None = None) -> Session:
    row = connection.execute(sessions.select().where(sessions.c.id == session_id, _seen_by(user))).first()
    if row is None:
        raise NotFound(f"There is no session {session_id}. Pick one from the list of sessions.")
    return Session(**row._mapping)


def _seen_by(user: User | None, space_id: str | None = None) -> ColumnElement[bool]:
    """None stands for whoever runs commands on the server's machine, who can read the database anyway."""
    personal: ColumnElement[bool] = sessions.c.space_id.is_(None)
    shared: ColumnElement[bool] = sessions.c.space_id.is_not(None)
    if user and not isinstance(user, MachineUser):
        owner = sessions.c.owner_id == user.id
        if user.operator:
            owner |= sessions.c.owner_id.is_(None)
        joined = select(space_members.c.space_id).filter_by(user_id=user.id)
        personal, shared = personal & owner, sessions.c.space_id.in_(joined)
    seen: ColumnElement[bool] = personal | shared
    if space_id:
        seen = personal if space_id == PERSONAL else shared & (sessions.c.space_id == space_id)
    return seen & (sessions.c.status != DELETED)


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(
        self,
        model: str | None,
        owner: User | None = None,
        permission_mode: PermissionMode = "auto",
        network_mode: NetworkMode | None = None,
        *,
        directory_id: str | None = None,
        repository: str | None = None,
        branch: str | None = None,
        space_id: str | None = None,
    ) -> Session:
        created, owner_id = now(), (owner.id or None) if owner else None
        session = Session(
            id=new_id(),
            owner_id=owner_id,
            space_id=space_id,
            workspace_id=directory_id or new_id(),
            directory_id=directory_id,
            repository=repository,
            branch=branch,
            title="",
            model=model,
            permission_mode=permission_mode,
            network_mode=network_mode,
            status="idle",
            attention=None,
            stopping=False,
            created_at=created,
            updated_at=created,
        )
        await self._database.execute(sessions.insert().values(session.model_dump()))
        return session

    async def get(self, session_id: str, user: User | None = None) -> Session:
        """Somebody else's session is not found, exactly as if it did not exist."""
        return await self._database.read(lambda connection: read_session(connection, session_id, user))

    async def recent(
        self,
        limit: int,
        user: User | None = None,
        *,
        search: str = "",
        offset: int = 0,
        space_id: str | None = None,
    ) -> list[Session]:
        """Each word of `search` must be in the title or in some message."""
        query = sessions.select().where(_seen_by(user, space_id))
        if not search.strip():
            query = query.where(sessions.c.schedule_id.is_(None))
        for word in search.split()[:10]:
            query = query.where(
                or_(sessions.c.title.icontains(word, autoescape=True), mentions(sessions.c.id, word))
            )
        query = query.order_by(sessions.c.updated_at.desc()).limit(limit).offset(offset)
        return [Session(**row).as_seen_by(user) for row in await self._database.rows(query)]

    async def in_directory(self, directory_id: str) -> list[Session]:
        """The most recently active first."""
        query = sessions.select().where(sessions.c.workspace_id == directory_id, _seen_by(None))
        return [
            Session(**row) for row in await self._database.rows(query.order_by(sessions.c.updated_at.desc()))
        ]

    async def latest_from(self, folder: Path) -> Session:
        """The last to work on a copy of that folder, or of the nearest one above it."""
        places = [str(each) for each in (folder, *folder.parents)]
        query = sessions.select().where(sessions.c.repository.in_(places), _seen_by(None))
        query = query.order_by(func.length(sessions.c.repository).desc(), sessions.c.updated_at.desc())
        for row in await self._database.rows(query.limit(1)):
            return Session(**row)
        raise NotFound(f'No session started from {folder}. Name one, or start one: quor run "…" --repo .')

    async def approvals_for(self, user: User) -> list[Approval]:
        """Those that wait for this user's answer, in any session."""
        query = approvals.select().join(sessions, sessions.c.id == approvals.c.session_id)
        query = query.where(sessions.c.space_id.is_(None) | (sessions.c.sender_id == user.id))
        query = query.where(_seen_by(user), approvals.c.decision.is_(None)).order_by(approvals.c.created_at)
        return [Approval(**row) for row in await self._database.rows(query)]

    async def waits_for(self, session: Session) -> str | None:
        """The session whose turn has this one's working directory."""
        busy = select(sessions.c.id).where(
            sessions.c.workspace_id == session.workspace_id, sessions.c.turn_open
        )
        other: str | None = await self._database.value(
            busy.where(sessions.c.id != session.id, _seen_by(None))
        )
        return other

    async def place_in_line(self, session: Session) -> int | None:
        """From 1, among the sessions that wait for a worker. One that has a worker is still `queued` while
        its sandbox starts or is restored."""
        if session.status != "queued":
            return None
        waiting = (
            select(sessions.c.id).filter_by(status="queued", holder=None).order_by(sessions.c.updated_at)
        )
        line = [row["id"] for row in await self._database.rows(waiting)]
        return line.index(session.id) + 1 if session.id in line else None

    async def rename(self, session_id: str, title: str) -> None:
        await self._database.execute(sessions.update().where(sessions.c.id == session_id).values(title=title))

    async def set_modes(
        self,
        session_id: str,
        permission: PermissionMode | None,
        network: NetworkMode | None,
        user: User | None = None,
    ) -> Session:
        """None leaves one as it is. A call that waits for approval is looked at again."""

        def change(connection: Connection) -> Session:
            session = read_session(connection, session_id)
            if user and session.space_id and session.loosened_by(permission, network):
                _require_alone(connection, session, user)
            modes = {
                "permission_mode": permission or session.permission_mode,
                "network_mode": network or session.network_mode,
            }
            connection.execute(sessions.update().filter_by(id=session_id).values(modes))
            unblock(connection, session_id)
            return read_session(connection, session_id)

        return await self._database.write(change)

    async def mark_seen(self, session_id: str) -> None:
        await self._database.execute(
            sessions.update().where(sessions.c.id == session_id).values(attention=None)
        )

    async def set_model(self, session_id: str, model: str) -> None:
        unused = (sessions.c.id == session_id) & (sessions.c.updated_at == sessions.c.created_at)
        if not await self._database.execute(sessions.update().where(unused).values(model=model)):
            raise Conflict("A session keeps its model after the first message. Start a new session.")


def _require_alone(connection: Connection, session: Session, user: User) -> None:
    """Whoever else has sent a message did so under the modes that the session had then."""
    others = select(queued_messages.c.id).filter_by(session_id=session.id)
    if not session.acts_for(user) or connection.scalar(others.where(queued_messages.c.sender_id != user.id)):
        raise Conflict(
            "Somebody else has sent a message in this session, which would run with the looser setting. "
            "Change it after their turn."
        )
