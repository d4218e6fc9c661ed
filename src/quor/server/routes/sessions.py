"""Sessions: making, finding, renaming, interrupting and deleting them."""

from contextlib import suppress
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from quor.accounts import User
from quor.accounts.spaces import PERSONAL, Space, viewers_cannot
from quor.errors import Forbidden, QuorError
from quor.gateway import Approval, NetworkMode
from quor.gateway.policy import narrower
from quor.runtime import Runtime
from quor.server.paging import Offset
from quor.server.routing import Routes
from quor.server.state import Caller, OwnSession, Quor, role_for
from quor.sessions import PermissionMode, QueuedMessage, Session, Upload
from quor.sessions.repositories import Remote
from quor.workspaces import SandboxStatus

router = Routes(prefix="/sessions", tags=["sessions"])


class FromRepository(BaseModel):
    name: str = Field(max_length=200, description="OWNER/NAME on GitHub, or its address.")
    base: str = Field(default="", max_length=250, description="A branch; otherwise the default one.")
    topic: str = Field(default="", description="Words to name the new branch after.")
    grant: bool = Field(default=False, description="Allow pushes to it, and a draft pull request from it.")


class NewSession(BaseModel):
    space_id: str | None = Field(default=None, description="Otherwise the caller's personal space.")
    model: str | None = Field(default=None, description="An id from /api/models; otherwise the space's.")
    permission_mode: PermissionMode = "auto"
    network_mode: NetworkMode | None = Field(default=None, description="Narrower than the organization's.")
    directory_id: str | None = Field(default=None, description="Share its files, and take its settings.")
    repository: FromRepository | None = Field(default=None, description="Cloned before the first turn.")


class SessionChange(BaseModel):
    title: str | None = Field(default=None, max_length=200, pattern=r"\S")
    model: str | None = Field(default=None, description="Only before the first message.")
    permission_mode: PermissionMode | None = None
    network_mode: NetworkMode | None = None


class SessionDetail(Session):
    sandbox: SandboxStatus
    place_in_line: int | None = Field(description="From 1, while it waits for the machine to have room.")
    waits_for: str | None = Field(description="The session whose turn has its working directory now.")
    queue: list[QueuedMessage]
    attachments: list[Upload]
    approvals: list[Approval] = Field(description="Those that wait for an answer.")
    network: NetworkMode = Field(description="The mode in force.")
    private: bool = Field(description="It has read private data, so in `guarded` mode each new host asks.")


@router.get("")
async def list_sessions(
    quor: Quor,
    caller: Caller,
    search: Annotated[str, Query(max_length=200, description="Words in a title or a message.")] = "",
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    directory_id: str | None = None,
    space_id: Annotated[str | None, Query(description="An id, or `personal`; otherwise all spaces.")] = None,
) -> list[Session]:
    """The most recently active first."""
    if directory_id:
        directory = await quor.places.directories.get(directory_id, caller.id)
        return (await quor.sessions.in_directory(directory.id))[offset : offset + limit]
    if space_id:
        await quor.spaces.get(caller, space_id)
    return await quor.sessions.recent(limit, caller, search=search, offset=offset, space_id=space_id)


@router.post("")
async def create_session(quor: Quor, caller: Caller, new: NewSession | None = None) -> Session:
    new = new or NewSession()
    space = await quor.spaces.get(caller, new.space_id or PERSONAL)
    new.space_id = None if space.id == PERSONAL else space.id
    if space.role == "viewer":
        raise viewers_cannot()
    if new.space_id and new.directory_id:
        raise QuorError("A working directory is yours alone. Use it in your personal space.")
    directory = await quor.places.directories.get(new.directory_id, caller.id) if new.directory_id else None
    if model := new.model or (directory.model if directory else None):
        await quor.catalogue.require_offered(model)
    new.model = model or await _model_of(quor, space)
    if new.repository:
        return await _from_repository(quor, caller, new, new.repository)
    modes = new.permission_mode, new.network_mode
    return await quor.sessions.create(
        new.model, caller, *modes, directory_id=new.directory_id or None, space_id=new.space_id
    )


@router.get("/{session_id}")
async def get_session(session: OwnSession, quor: Quor, caller: Caller) -> SessionDetail:
    uploads = await quor.attachments.of(session.id)
    return SessionDetail(
        **session.as_seen_by(caller).model_dump(),
        sandbox=await quor.places.workspace(session).status_anywhere(),
        place_in_line=await quor.sessions.place_in_line(session),
        waits_for=await quor.sessions.waits_for(session),
        queue=await quor.queue.waiting(session.id),
        attachments=[
            each for each in uploads if each.message_id or not session.space_id or each.sender_id == caller.id
        ],
        approvals=await quor.gateway.approvals.pending(session.id),
        network=narrower((await quor.gateway.policy()).mode, session.network_mode),
        private=await quor.gateway.is_private(session.workspace_id),
    )


@router.patch("/{session_id}", status_code=204)
async def change_session(change: SessionChange, session: OwnSession, quor: Quor, caller: Caller) -> None:
    if change.model and change.model != session.model:
        await quor.catalogue.require_offered(change.model)
        await quor.sessions.set_model(session.id, change.model)
    if change.permission_mode or change.network_mode:
        await quor.handovers.take(session, caller)  # or they would answer for another's turn
        session = await quor.sessions.set_modes(
            session.id, change.permission_mode, change.network_mode, caller
        )
        access = quor.places.access(session)
        await access.situation(reload=True)
        said = f"permissions: {session.permission_mode}; network: {session.network_mode or 'the default'}"
        access.record("privacy", "noted", said)
    if change.title:
        await quor.sessions.rename(session.id, " ".join(change.title.split()))
    quor.worker.notice(session.id)


@router.delete("/{session_id}", status_code=204)
async def delete_session(session: OwnSession, quor: Quor, caller: Caller) -> None:
    """Stops its turn, and removes its conversation and, outside a working directory, its files."""
    if session.owner_id != caller.id and await role_for(quor, session, caller) != "owner":
        raise Forbidden("Only whoever started this session, or an owner of its space, can delete it.")
    await quor.worker.delete(session.id)


@router.post("/{session_id}/interrupt")
async def interrupt(session: OwnSession, quor: Quor) -> Session:
    """Stops the turn, if there is one, and keeps its messages and files. A queued message starts next."""
    await quor.worker.interrupt(session.id)
    return await quor.sessions.get(session.id)


@router.post("/{session_id}/seen", status_code=204)
async def mark_seen(session: OwnSession, quor: Quor, caller: Caller) -> None:
    """Clears `attention`, which is its sender's."""
    if session.acts_for(caller):
        await quor.sessions.mark_seen(session.id)


async def _from_repository(quor: Runtime, caller: User, new: NewSession, source: FromRepository) -> Session:
    remote = Remote.new(source.name, source.base.strip(), source.topic)
    if new.directory_id:
        raise QuorError("A repository needs a workspace of its own. Leave out the working directory.")
    if narrower((await quor.gateway.policy()).mode, new.network_mode) in ("off", "packages"):
        raise QuorError("A repository cannot be cloned in this network mode. Choose a wider one.")
    if source.grant:
        await quor.apps.connections.require(caller.id, await quor.apps.registry.get("github"))
    modes = new.permission_mode, new.network_mode
    session = await quor.sessions.create(
        new.model or None,
        caller,
        *modes,
        repository=remote.address,
        branch=remote.branch,
        space_id=new.space_id,
    )
    if source.grant:
        await quor.gateway.grant_branch(session.id, caller.id, remote.name, remote.branch)
    return session


async def _model_of(quor: Runtime, space: Space) -> str | None:
    """One that an admin has since withdrawn gives way to the default."""
    if space.model:
        with suppress(QuorError):
            await quor.catalogue.require_offered(space.model)
            return space.model
    return None
