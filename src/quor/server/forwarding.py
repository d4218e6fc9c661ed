"""Passes a request on to the server that holds its workspace.

No route knows of this. Whatever needs a workspace that another server holds raises `Elsewhere`, by which
time the caller has been checked. The request is then sent there from its start, and the answer streamed back.
"""

import asyncio
from collections import deque

import h11
import wsproto.utilities
from starlette.datastructures import Headers as HeaderMap
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quor.cluster import Elsewhere, Member
from quor.errors import QuorError
from quor.gateway.streams import BROKEN
from quor.server.guard import MAX_BODY
from quor.server.peers import FROM_PEER, PROOF, Peers, Unanswered
from quor.server.problems import FORWARDS
from quor.server.relay import Headers, relay_request, relay_socket
from quor.tasks import until_first

_FAULTS = (QuorError, h11.ProtocolError, wsproto.utilities.ProtocolError, *BROKEN)
_OURS_TO_SET = (b"connection", b"date", b"transfer-encoding")
_MOVING = "This workspace is moving to another server. Try again in a moment."
_STRANGER = (
    "This request was passed on by a server that this one does not recognise. Try again. If it goes on, an "
    "admin should check that all servers have the same QUOR_SECRET_KEYS, and each its own QUOR_PEER_URL."
)


class _Recording:
    """What has been read of a request, so that it can be read again. An upload is not read before its
    workspace is asked for, so that is never much."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._messages: deque[Message] = deque()
        self._size = 0
        self.whole = True

    async def record(self) -> Message:
        message = await self._receive()
        self._size += len(message.get("body", b""))
        if self._size > MAX_BODY:
            self.drop()
        if self.whole:
            self._messages.append(message)
        return message

    async def replay(self) -> Message:
        return self._messages.popleft() if self._messages else await self._receive()

    def drop(self) -> None:
        self.whole = False
        self._messages.clear()


class Forwarding:
    def __init__(self, app: ASGIApp, peers: Peers) -> None:
        self._app = app
        self._peers = peers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if proof := HeaderMap(scope=scope).get(PROOF.decode()):
            scope["headers"] = [each for each in scope["headers"] if each[0] != PROOF]
            if not self._peers.believe(scope, proof.encode()):
                await _unavailable(_STRANGER)(scope, receive, send)
                return
        scope[FORWARDS], recording, answered = True, _Recording(receive), asyncio.Event()

        async def answer(message: Message) -> None:
            answered.set()
            recording.drop()
            await send(message)

        try:
            await self._app(scope, recording.record, answer)
            return
        except Elsewhere as error:
            holder, problem = error.holder, _MOVING if error.holder.url else str(error)
        if holder.url and recording.whole and not scope.get(FROM_PEER):
            try:
                await until_first(
                    self._forward(holder, scope, recording.replay, answer),
                    self._peers.while_heard(holder, patient=answered),
                )
                return
            except _FAULTS:
                problem = str(Unanswered())
        if not answered.is_set():  # otherwise the connection is cut, so that a part cannot pass for the whole
            await _unavailable(problem)(scope, receive, send)

    async def _forward(self, holder: Member, scope: Scope, receive: Receive, send: Send) -> None:
        headers = self._peers.headers_for(holder, scope)
        async with self._peers.connect(holder) as stream:
            if scope["type"] == "websocket":
                await relay_socket(scope, receive, send, stream, headers, refusals=_passed_back)
            else:
                await relay_request(scope, receive, send, stream, headers, _passed_back)


def _passed_back(headers: Headers) -> Headers:
    return [each for each in headers if each[0] not in _OURS_TO_SET]


def _unavailable(detail: str) -> JSONResponse:
    headers = {"Retry-After": "2", "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return JSONResponse({"detail": detail}, 503, headers)
