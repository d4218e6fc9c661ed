"""A session's or a working directory's terminals.

`…/terminals/{terminal_id}/socket` is a WebSocket. It takes the login cookie or `Authorization: Bearer`, and
is refused with an ordinary 401, 403 or 404. Closing it leaves the shell running.

Binary frames are the terminal's bytes: keys from the client; the scrollback and then live output from the
server. Text frames are JSON:

    client  {"type": "resize", "rows": 24, "columns": 80}
    client  {"type": "ack", "bytes": 4096}    so many more bytes have been drawn
    server  {"type": "exit", "status": 0, "reason": "The shell exited."}    then it closes

Acknowledge each binary frame: output pauses while 128 KB are unacknowledged. `status` is null if the shell
did not end by itself. The server closes with code 1008 and a reason when the login ends, a text frame is
none of these, or megabytes of input go unread for a minute.
"""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal

from fastapi import HTTPException, WebSocket, WebSocketDisconnect
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from quor.cluster import Elsewhere
from quor.errors import Conflict, Forbidden, NotFound
from quor.sandbox import SandboxError, Size
from quor.sandbox.terminal import MAX_SIDE
from quor.server.routing import Routes
from quor.server.state import COOKIE, OwnPlace, ShownPlace, require_login, shown_place
from quor.sessions import Place
from quor.store import StoreError
from quor.tasks import until_first
from quor.workspaces import Terminal

router = Routes(prefix="/terminals", tags=["terminals"])
socket_router = Routes(prefix="/terminals")
"""It checks the login itself, since FastAPI's security schemes do not work on a WebSocket."""

WINDOW = 128 * 1024  # all of it is drawn before a Ctrl-C shows
_RECHECK_SECONDS = 1
_INPUT_PATIENCE = 60
_POLICY_VIOLATION, _TRY_AGAIN = 1008, 1013


class TerminalSize(BaseModel):
    rows: int = Field(default=24, ge=1, le=MAX_SIDE)
    columns: int = Field(default=80, ge=1, le=MAX_SIDE)


class TerminalInfo(BaseModel):
    id: str
    created_at: datetime


class _Resize(TerminalSize):
    type: Literal["resize"]


class _Ack(BaseModel):
    type: Literal["ack"]
    bytes: int = Field(ge=0)


_CONTROL: TypeAdapter[_Resize | _Ack] = TypeAdapter(Annotated[_Resize | _Ack, Field(discriminator="type")])


@router.get("")
async def list_terminals(place: OwnPlace) -> list[TerminalInfo]:
    """Those whose shells are alive, oldest first. A directory's sessions share its terminals."""
    theirs = () if place.passed_on else place.workspace.terminals
    return [TerminalInfo(id=each.id, created_at=each.created_at) for each in theirs]


@router.post("")
async def create_terminal(size: TerminalSize, place: OwnPlace) -> TerminalInfo:
    """Starts a shell, which is reached through the WebSocket at `terminals/{terminal_id}/socket`."""
    terminal = await place.workspace.open_terminal(Size(size.rows, size.columns))
    if place.passed_on:
        await terminal.close()
        raise Conflict("Somebody else has just begun to work in this session. Try again.")
    return TerminalInfo(id=terminal.id, created_at=terminal.created_at)


@router.delete("/{terminal_id}", status_code=204)
async def close_terminal(terminal_id: str, place: ShownPlace) -> None:
    """Ends its shell, and the jobs that were not started with `nohup`."""
    await place.workspace.terminals.get(terminal_id).close()


@socket_router.websocket("/{terminal_id}/socket")
async def terminal_socket(socket: WebSocket, terminal_id: str) -> None:
    terminal = (await _admit(socket)).workspace.terminals.get(terminal_id)
    await socket.accept()
    with suppress(WebSocketDisconnect):
        relay = _Relay(socket, terminal)
        await until_first(relay.show(), relay.listen(), _while_allowed(socket))


async def _admit(socket: WebSocket) -> Place:
    quor = socket.app.state.quor.runtime
    scheme, token = get_authorization_scheme_param(socket.headers.get("authorization"))
    secret = token if scheme.lower() == "bearer" else socket.cookies.get(COOKIE, "")
    return await shown_place(socket, quor, await require_login(quor, secret))


async def _while_allowed(socket: WebSocket) -> None:
    try:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            await _admit(socket)
    except HTTPException:
        await socket.close(_POLICY_VIOLATION, "The login has ended. Log in again.")
    except NotFound:
        await socket.close(_POLICY_VIOLATION, "Its session or directory was deleted.")
    except Forbidden:
        await socket.close(_POLICY_VIOLATION, "You are now a viewer in this space.")
    except (StoreError, Elsewhere):
        await socket.close(_TRY_AGAIN, "The server cannot go on with this terminal for now.")


class _Relay:
    def __init__(self, socket: WebSocket, terminal: Terminal) -> None:
        self._socket = socket
        self._terminal = terminal
        self._unacknowledged = 0
        self._heard = asyncio.Event()
        self._writing = False

    async def show(self) -> None:
        with self._terminal.attach() as viewer:
            while data := await viewer.read():
                self._unacknowledged += len(data)
                await self._socket.send_bytes(data)
                # Acknowledgements wait behind a long paste, which may itself be waiting for its echo to go.
                while self._unacknowledged >= WINDOW and not self._writing:
                    self._heard.clear()
                    await self._heard.wait()
        assert self._terminal.ending
        await self._socket.send_json({"type": "exit", **self._terminal.ending._asdict()})
        await self._socket.close()

    async def listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            self._heard.set()
            if (keys := message.get("bytes")) is not None:
                if not await self._type(keys):
                    reason = "Nothing in the terminal is reading that much input. Upload it as a file."
                    await self._socket.close(_POLICY_VIOLATION, reason)
                    return
                continue
            try:
                control = _CONTROL.validate_json(message["text"])
            except ValidationError:
                reason = "A text frame must be a valid resize or ack. Send keys in binary frames."
                await self._socket.close(_POLICY_VIOLATION, reason)
                return
            if isinstance(control, _Ack):
                self._unacknowledged = max(0, self._unacknowledged - control.bytes)
            else:
                self._terminal.resize(Size(control.rows, control.columns))

    async def _type(self, keys: bytes) -> bool:
        """Gives up in the end, because meanwhile not even the client's leaving is heard."""
        self._writing = True
        try:
            with suppress(SandboxError):  # `show` says why
                async with asyncio.timeout(_INPUT_PATIENCE):
                    await self._terminal.write(keys)
        except TimeoutError:
            return False
        finally:
            self._writing = False
        return True
