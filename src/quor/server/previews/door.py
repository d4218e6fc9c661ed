"""Takes every request for a preview's origin, so that none of those reaches our own routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import parse_qs, urlsplit

import h11
import wsproto.utilities
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quor.accounts import User
from quor.cluster import Elsewhere
from quor.errors import Forbidden, NotFound, QuorError
from quor.gateway.streams import BROKEN, SandboxStream
from quor.previews import AppServer, Pass
from quor.previews.origins import PROBE, PROBE_ANSWER, Origins
from quor.previews.passes import PASS_LIFE
from quor.previews.shares import PAUSED
from quor.server.previews.headers import FRAMED, PASS_COOKIE, inward, outward, protections
from quor.server.relay import relay_request, relay_socket, target_of
from quor.server.state import State, require_editor
from quor.tasks import until_first

ENTRANCE = "/.quor/enter"
_START_SECONDS = 90
_RECHECK_SECONDS = 1  # how soon a connection that stays open ends after unsharing
_APP_FAULTS = (QuorError, h11.ProtocolError, wsproto.utilities.ProtocolError, *BROKEN)
_NO_PASS = (
    "Open this app from Quor, or reload that page. If you did, this browser refuses the app's cookie: "
    "allow third-party cookies for Quor, or use Chrome, Edge or Firefox."
)


class _Refusal(Exception):
    def __init__(self, status: int, text: str) -> None:
        self.status, self.text = status, text


class Door:
    def __init__(self, app: ASGIApp, state: State, origins: Origins) -> None:
        self._app = app
        self._state = state
        self._quor = state.runtime
        self._origins = origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        label = self._origins.label_in(request.headers.get("host", ""))
        if label is None:
            return await self._app(scope, receive, send)
        answered = False

        async def answer(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        try:
            if scope["path"] == PROBE:
                await _plain(200, PROBE_ANSWER)(scope, receive, answer)
            elif scope["path"] == ENTRANCE:
                await (await self._enter(request, label))(scope, receive, answer)
            else:
                await self._serve(await self._admit(request, label), request, receive, answer)
        except _Refusal as refusal:
            if not answered:
                await _plain(refusal.status, refusal.text)(scope, receive, send)
        except Elsewhere:
            raise
        except _APP_FAULTS as error:
            if not answered:
                said = error if isinstance(error, QuorError) else "It broke the connection."
                await _plain(502, f"The app did not answer. {said}")(scope, receive, send)

    async def _enter(self, request: HTTPConnection, label: str) -> Response:
        query = parse_qs(request.scope["query_string"].decode("latin-1"))
        secret = await self._quor.passes.redeem(label, query.get("ticket", [""])[0])
        if secret is None:
            raise _Refusal(403, "This link has been used, or is too old. Reload Quor's page.")
        response = RedirectResponse("/" + query.get("to", [""])[0].lstrip("/\\"), 303)
        life = int(PASS_LIFE.total_seconds())
        response.headers["set-cookie"] = f"{PASS_COOKIE}={secret}; Path=/; Max-Age={life}; HttpOnly; {FRAMED}"
        response.headers["cache-control"] = "no-store"
        return response

    async def _admit(self, request: HTTPConnection, label: str) -> Pass:
        headers = request.headers
        held = await self._quor.passes.find(label, request.cookies.get(PASS_COOKIE, ""))
        if held is None:
            raise _Refusal(401, _NO_PASS)
        origin = headers.get("origin")
        if origin and urlsplit(origin).netloc.lower() != headers["host"].lower():
            raise _Refusal(403, "Another site may not call this app.")
        if headers.get("sec-fetch-site") == "same-site":  # under a preview domain, that is another app
            raise _Refusal(403, "Another app may not call this one.")
        if "service-worker" in headers:  # it could answer with pages that lack our policy
            raise _Refusal(403, "Service workers do not run in previews.")
        return held

    async def _viewer(self, held: Pass) -> User:
        """Raises unless they may see the app at this moment."""
        user = await self._quor.tokens.holder_of(held.token_id)
        if user is None:
            raise _Refusal(401, _NO_PASS)
        try:
            if held.site.session_id:
                session = await self._quor.sessions.get(held.site.session_id, user)
                await require_editor(self._quor, session, user)
            elif (await self._quor.shares.get(user, held.site.name)).paused:
                raise _Refusal(409, PAUSED)
        except Forbidden as error:
            raise _Refusal(403, str(error)) from None
        except NotFound:
            raise _Refusal(404, "There is no such app. It may be private, or no longer shared.") from None
        return user

    @asynccontextmanager
    async def _running(self, held: Pass) -> AsyncIterator[AppServer]:
        user, (session_id, name) = await self._viewer(held), held.site
        if session_id:
            session = await self._quor.sessions.get(session_id, user)
            await self._quor.places.require(session.workspace_id)
            place = self._quor.places.shown_to(session, user)
            workspace, server = place.workspace, self._quor.app_servers.get(await place.sandbox(), name)
        else:
            workspace, server = await self._quor.shares.open(user, name)
        with workspace.in_use():
            state = await server.settled(_START_SECONDS)
            if state.status != "ready":  # a shared app's output is not for its viewers
                raise _Refusal(
                    502, f"The app did not start. {state.problem if session_id else 'Tell its author.'}"
                )
            yield server

    async def _serve(self, held: Pass, request: HTTPConnection, receive: Receive, send: Send) -> None:
        scope = request.scope

        async def relay() -> None:
            added = protections(held.embedder, (await self._quor.gateway.policy()).preview_hosts)
            async with self._running(held) as server, server.connect() as stream:
                app, port = SandboxStream(stream), server.state.port
                headers = [(b"host", b"localhost:%d" % port), *inward(scope["headers"], port)]
                if scope["type"] == "websocket":
                    await relay_socket(scope, receive, send, app, headers)
                    return
                if scope["method"] == "GET" and request.headers.get("sec-fetch-dest") == "iframe":
                    server.last_page = target_of(scope).decode("latin-1")[:2000]
                await relay_request(
                    scope, receive, send, app, headers, lambda back: [*outward(back, port), *added]
                )

        async def still_allowed() -> None:
            while not self._state.closing:
                await asyncio.sleep(_RECHECK_SECONDS)
                await self._viewer(held)

        await until_first(relay(), still_allowed())


def _plain(status: int, text: str) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return PlainTextResponse(text.encode(errors="replace"), status, headers)
