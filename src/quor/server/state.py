"""What routes depend on: the server's state, the caller, and the session in the path."""

import hashlib
import re
import secrets
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Request
from fastapi.security import APIKeyCookie, HTTPBearer
from pydantic import BaseModel
from starlette.requests import HTTPConnection

from quor.accounts import SANDBOX_OFF, Throttle, User
from quor.accounts.spaces import Space, SpaceRole, viewers_cannot
from quor.cluster import Member
from quor.runtime import Runtime
from quor.sandbox import Sandbox
from quor.server.auditing import auditing
from quor.server.peers import Peers
from quor.sessions import Place, Session
from quor.telemetry.logs import add_context
from quor.workspaces import Directory

COOKIE = "quor_login"
_BEARER, _COOKIE = HTTPBearer(auto_error=False), APIKeyCookie(name=COOKIE, auto_error=False)
_M = TypeVar("_M", bound=BaseModel)

# All that answers where Sandbox is off for the caller: their own account, and what an admin's pages need.
_OWN_ACCOUNT = re.compile(r"\w+ /api/(me|me/password|logout|tokens(/\w+)?)")
_ADMINISTRATION = re.compile(r"\w+ /api/admin/.*|GET /api/(apps|groups|skill-policy)")


@dataclass
class State:
    runtime: Runtime
    peers: Peers | None = None
    """Where there can be other servers."""
    setup_code: str = field(default_factory=lambda: "-".join(secrets.token_hex(2) for _ in range(4)))
    throttle: Throttle = field(default_factory=Throttle)
    stopping: bool = False
    """It has been told to stop, and is no longer ready."""
    closing: bool = False
    """Event streams end when it is set, or the server would wait for them for ever."""


def setup_claim(code: str) -> str:
    """A server holds this while its set-up code is good, so that the others accept it too."""
    return f"set-up {hashlib.sha256(code.encode(errors='replace')).hexdigest()}"


async def _state(request: Request) -> State:
    state: State = request.app.state.quor
    return state


ServerState = Annotated[State, Depends(_state)]


class _Asking:
    def __init__(self, request: Request, state: ServerState) -> None:
        self._request, self._peers = request, state.peers

    async def ask(self, members: Sequence[Member], answer: type[_M]) -> list[_M]:
        return await self._peers.ask(members, self._request.scope, answer) if self._peers else []


AskPeers = Annotated[_Asking, Depends()]
"""For a route whose answer is made of a part from each server."""


def page_origin(request: Request) -> str:
    """Where the caller has our page. The guard has checked both headers."""
    return request.headers.get("origin") or f"{request.url.scheme}://{request.headers['host']}"


def site_address(quor: Runtime, request: Request) -> str:
    """For links that leave the page. It has no slash at the end."""
    return str(quor.settings.public_url or page_origin(request)).rstrip("/")


# These call each other, since FastAPI would walk their dependencies anew at each mention, in every request.
async def _runtime(request: Request) -> Runtime:
    return (await _state(request)).runtime


async def _secret(request: Request) -> str:
    bearer = await _BEARER(request)
    return bearer.credentials if bearer else await _COOKIE(request) or ""


Quor = Annotated[Runtime, Depends(_runtime)]
Secret = Annotated[str, Depends(_secret)]


async def require_login(quor: Runtime, secret: str, call: str = "") -> User:
    if user := await quor.tokens.account(secret):
        add_context(user=user.id)
        administering = user.role == "admin" and _ADMINISTRATION.fullmatch(call)
        if not (user.sandbox_on or administering or _OWN_ACCOUNT.fullmatch(call)):
            raise HTTPException(403, SANDBOX_OFF)
        return user
    message = "Log in, or send an API token as `Authorization: Bearer TOKEN`."
    raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def caller_of(request: Request) -> User:
    call = f"{request.method} {request.scope['path']}"
    return await require_login(await _runtime(request), await _secret(request), call)


Caller = Annotated[User, Depends(caller_of)]
WAYS_IN = (Depends(_BEARER), Depends(_COOKIE))
"""Only for the API's description."""
LOGGED_IN = (*WAYS_IN, Depends(caller_of))


async def _audited(request: Request, quor: Quor, caller: Caller) -> AsyncIterator[None]:
    async with auditing(request, quor.gateway, caller):
        yield


AUDITED = Depends(_audited, scope="function")  # so the entry is stored before the caller is answered


async def require_admin(caller: Caller, _: Annotated[None, AUDITED]) -> None:
    if caller.role != "admin":
        raise HTTPException(403, "Only an admin can do that.")


async def _space(space_id: str, quor: Quor, caller: Caller) -> Space:
    return await quor.spaces.get(caller, space_id)


OwnSpace = Annotated[Space, Depends(_space)]


async def role_for(quor: Runtime, session: Session, user: User) -> SpaceRole:
    return (await quor.spaces.get(user, session.space_id)).role if session.space_id else "owner"


async def require_editor(quor: Runtime, session: Session, user: User) -> None:
    if await role_for(quor, session, user) == "viewer":
        raise viewers_cannot()


def _only_looks(request: HTTPConnection) -> bool:
    return request.scope.get("method") in ("GET", "HEAD")  # a WebSocket has none


async def _session(request: HTTPConnection, session_id: str, quor: Quor, caller: Caller) -> Session:
    """Every route beneath a session comes through here, so a new one is closed to viewers unless it reads."""
    session = await quor.sessions.get(session_id, caller)
    if not _only_looks(request):
        await require_editor(quor, session, caller)
    return session


IN_SESSION = Depends(_session)
OwnSession = Annotated[Session, IN_SESSION]


async def _taken(session: OwnSession, quor: Quor, caller: Caller) -> Session:
    await quor.places.require(session.workspace_id)
    return await quor.handovers.take(session, caller)


TakenSession = Annotated[Session, Depends(_taken)]
"""For a route that changes its files or how it runs. 409 during somebody else's turn."""


async def _directory(directory_id: str, quor: Quor, caller: Caller) -> Directory:
    return await quor.places.directories.get(directory_id, caller.id)


IN_DIRECTORY = Depends(_directory)
OwnDirectory = Annotated[Directory, IN_DIRECTORY]


async def shown_place(request: HTTPConnection, quor: Quor, caller: Caller) -> Place:
    if session_id := request.path_params.get("session_id"):
        session = await _session(request, session_id, quor, caller)
        await quor.places.require(session.workspace_id)
        return quor.places.shown_to(session, caller)
    directory = await _directory(request.path_params["directory_id"], quor, caller)
    await quor.places.require(directory.id)
    return Place(quor.places.directory(directory.id, caller.id), quor.places.directory_access(directory.id))


async def _own_place(request: Request, quor: Quor, caller: Caller) -> Place:
    if (session_id := request.path_params.get("session_id")) and not _only_looks(request):
        await _taken(await _session(request, session_id, quor, caller), quor, caller)
    return await shown_place(request, quor, caller)


OwnPlace = Annotated[Place, Depends(_own_place)]
"""For routes that are included both beneath a session and beneath a working directory. In a shared space,
a request that could change something first makes the session's sandbox the caller's."""

ShownPlace = Annotated[Place, Depends(shown_place)]
"""For one that changes no file, whatever its method. It takes the sandbox from nobody."""


async def _sandbox(place: OwnPlace) -> AsyncIterator[Sandbox]:
    with place.workspace.in_use():
        yield await place.sandbox()


async def _saved_sandbox(
    request: Request, place: OwnPlace, sandbox: Annotated[Sandbox, Depends(_sandbox)]
) -> AsyncIterator[Sandbox]:
    try:
        yield sandbox
    finally:  # an upload that fails at its second file keeps its first
        if not _only_looks(request):
            await place.workspace.save_step()


async def _shown_sandbox(place: ShownPlace) -> AsyncIterator[Sandbox]:
    with place.workspace.in_use():
        yield await place.sandbox()


OwnSandbox = Annotated[Sandbox, Depends(_saved_sandbox, scope="function")]  # saved before the answer
ShownSandbox = Annotated[Sandbox, Depends(_shown_sandbox)]
