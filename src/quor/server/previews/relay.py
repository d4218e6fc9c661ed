"""Carries one request, or one WebSocket, between a browser and an app. What the app sends is untrusted."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import suppress

import anyio
import h11
import wsproto
from starlette.types import Receive, Scope, Send
from wsproto import events

from quor.gateway.streams import BROKEN, Peer, SandboxStream
from quor.sandbox import SandboxError
from quor.server.previews.headers import Headers, inward, outward
from quor.tasks import until_first

_LONGEST_MESSAGE = 16 << 20
_UNSENDABLE_CODES = (1005, 1006, 1015)


def target_of(scope: Scope) -> bytes:
    """As the browser sent it, so that `%2F` stays `%2F`."""
    path: bytes = scope["raw_path"]
    return path + b"?" + bytes(scope["query_string"]) if scope["query_string"] else path


async def relay_request(
    scope: Scope, receive: Receive, send: Send, stream: SandboxStream, port: int, added: Headers
) -> None:
    app = Peer(stream, h11.CLIENT)
    headers = [(b"host", b"localhost:%d" % port), (b"connection", b"close"), *inward(scope["headers"], port)]

    async def upload() -> None:
        """Ends only when the browser hangs up."""
        while (message := await receive())["type"] == "http.request":
            with suppress(*BROKEN):  # an app may answer without reading it all
                ending = [] if message.get("more_body") else [h11.EndOfMessage()]
                await app.send(h11.Data(message["body"]), *ending)

    async def download() -> None:
        answer = await app.response()
        passed = [*outward(answer.headers, port), *added]
        if any(name == b"transfer-encoding" for name, _ in answer.headers):
            passed = [(name, value) for name, value in passed if name != b"content-length"]
        await send({"type": "http.response.start", "status": answer.status_code, "headers": passed})
        async for chunk in app.body():
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})

    await app.send(h11.Request(method=scope["method"], target=target_of(scope), headers=headers))
    await until_first(upload(), download())


async def relay_socket(scope: Scope, receive: Receive, send: Send, stream: SandboxStream, port: int) -> None:
    app = wsproto.WSConnection(wsproto.ConnectionType.CLIENT)

    def tell(event: events.Event) -> Awaitable[None]:
        return stream.send(app.send(event))

    async def arrivals() -> AsyncIterator[events.Event]:
        with suppress(anyio.EndOfStream):
            while True:
                app.receive_data(await stream.receive())
                for event in app.events():
                    yield event

    async def inbound() -> None:
        while (message := await receive())["type"] == "websocket.receive":
            text = message.get("text")
            await tell(events.BytesMessage(message["bytes"]) if text is None else events.TextMessage(text))
        code = message.get("code", 1000)
        await tell(events.CloseConnection(1000 if code in _UNSENDABLE_CODES else code))

    async def outbound() -> None:
        whole, code, reason = bytearray(), 1011, ""
        async for event in from_app:
            if isinstance(event, events.Message):
                text = isinstance(event.data, str)
                whole += event.data.encode() if text else event.data
                if len(whole) > _LONGEST_MESSAGE:
                    code = 1009
                    break
                if event.message_finished:
                    content = {"text": whole.decode()} if text else {"bytes": bytes(whole)}
                    await send({"type": "websocket.send", **content})
                    whole.clear()
            elif isinstance(event, events.Ping):
                await tell(event.response())
            elif isinstance(event, events.CloseConnection):
                code, reason = 1000 if event.code in _UNSENDABLE_CODES else event.code, event.reason or ""
                break
        await send({"type": "websocket.close", "code": code, "reason": reason})

    await receive()
    extra, protocols = inward(scope["headers"], port), scope["subprotocols"]
    await tell(events.Request(f"localhost:{port}", target_of(scope).decode(), [], extra, protocols))
    from_app = arrivals()
    if not isinstance(accepted := await anext(from_app, None), events.AcceptConnection):
        raise SandboxError("The app did not accept the WebSocket.")
    await send({"type": "websocket.accept", "subprotocol": accepted.subprotocol})
    await until_first(inbound(), outbound())
