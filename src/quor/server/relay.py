"""Carries one request, or one WebSocket, to whoever is at the end of a stream: an app, or another server.

What comes back is untrusted.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import anyio
import h11
import wsproto
from anyio.abc import ByteStream
from starlette.types import Receive, Scope, Send
from wsproto import events

from quor.errors import QuorError
from quor.gateway.streams import BROKEN, CHUNK, Peer
from quor.tasks import until_first

Headers = list[tuple[bytes, bytes]]

_LONGEST_MESSAGE = 16 << 20
_UNSENDABLE_CODES = (1005, 1006, 1015)


def target_of(scope: Scope) -> bytes:
    """As the browser sent it, so that `%2F` stays `%2F`."""
    path: bytes = scope["raw_path"]
    return path + b"?" + bytes(scope["query_string"]) if scope["query_string"] else path


async def relay_request(
    scope: Scope,
    receive: Receive,
    send: Send,
    stream: ByteStream,
    headers: Headers,
    back: Callable[[Headers], Headers],
) -> None:
    """`headers` are the request's, and `back` is given the answer's."""
    far = Peer(stream, h11.CLIENT)

    async def upload() -> None:
        """Ends only when the browser hangs up."""
        while (message := await receive())["type"] == "http.request":
            with suppress(*BROKEN):  # it may answer without reading it all
                ending = [] if message.get("more_body") else [h11.EndOfMessage()]
                await far.send(h11.Data(message["body"]), *ending)

    async def download() -> None:
        answer = await far.response()
        passed = back(list(answer.headers))
        if any(name == b"transfer-encoding" for name, _ in answer.headers):
            passed = [(name, value) for name, value in passed if name != b"content-length"]
        await send({"type": "http.response.start", "status": answer.status_code, "headers": passed})
        async for chunk in far.body():
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})

    headers = [*headers, (b"connection", b"close")]
    await far.send(h11.Request(method=scope["method"], target=target_of(scope), headers=headers))
    await until_first(upload(), download())


async def relay_socket(
    scope: Scope,
    receive: Receive,
    send: Send,
    stream: ByteStream,
    headers: Headers,
    refusals: Callable[[Headers], Headers] | None = None,
) -> None:
    """With `refusals`, which is given its headers, a refusal is passed on. Otherwise it raises."""
    far = wsproto.WSConnection(wsproto.ConnectionType.CLIENT)
    sending = anyio.Lock()

    async def tell(event: events.Event) -> None:
        async with sending:
            await stream.send(far.send(event))

    async def arrivals() -> AsyncIterator[events.Event]:
        with suppress(anyio.EndOfStream):
            while True:
                far.receive_data(await stream.receive(CHUNK))
                for event in far.events():
                    yield event

    async def inbound() -> None:
        while (message := await receive())["type"] == "websocket.receive":
            text = message.get("text")
            await tell(events.BytesMessage(message["bytes"]) if text is None else events.TextMessage(text))
        code = message.get("code", 1000)
        await tell(events.CloseConnection(1000 if code in _UNSENDABLE_CODES else code))

    async def outbound() -> None:
        whole, code, reason = bytearray(), 1011, ""
        async for event in from_far:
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
    host, extra = dict(headers)[b"host"].decode(), [each for each in headers if each[0] != b"host"]
    await tell(events.Request(host, target_of(scope).decode(), [], extra, scope["subprotocols"]))
    from_far = arrivals()
    answer = await anext(from_far, None)
    if isinstance(answer, events.RejectConnection) and refusals:
        start = {"status": answer.status_code, "headers": refusals(list(answer.headers))}
        body = b""
        while answer.has_body and isinstance(part := await anext(from_far, None), events.RejectData):
            body += part.data
            if part.body_finished:
                break
        await send({"type": "websocket.http.response.start", **start})
        await send({"type": "websocket.http.response.body", "body": body})
        return
    if not isinstance(answer, events.AcceptConnection):
        raise QuorError("It did not accept the WebSocket.")
    await send({"type": "websocket.accept", "subprotocol": answer.subprotocol})
    await until_first(inbound(), outbound())
