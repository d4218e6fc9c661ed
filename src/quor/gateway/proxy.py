"""The HTTP proxy that a sandbox's programs talk to. It tunnels where it may, and never follows a redirect."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, suppress

import anyio
import h11
from anyio.abc import ByteStream
from anyio.streams.tls import TLSStream

from quor.errors import QuorError
from quor.gateway.access import Access, Contents, Permit
from quor.gateway.addresses import Destination, destination_of, normal_target, split_url
from quor.gateway.cards import MOST_HELD
from quor.gateway.decision import decide
from quor.gateway.errors import GatewayError
from quor.gateway.exchange import Exchanges, dial, outgoing, until_revoked
from quor.gateway.rules import Request
from quor.gateway.streams import BROKEN, Decrypted, Peer, Rewound, SandboxStream
from quor.gateway.tunnel import TLS_RECORDS, splice
from quor.guest.places import PROXY_PORT
from quor.sandbox import Sandbox, SandboxError, Stream

LINGER_SECONDS = 60
_WEBSOCKET = [(b"Upgrade", b"websocket"), (b"Connection", b"Upgrade")]
_ESTABLISHED = h11.Response(status_code=200, reason=b"Connected", headers=[])


async def serve_proxy(access: Access, stream: Stream, sandbox: Sandbox) -> None:
    inside = SandboxStream(stream)

    # A program that has gone looks like one that has only finished sending, until a byte is sent to it.
    # Without this, each silent server would keep one of the sandbox's connections for ever.
    async def give_up(deadline: asyncio.Timeout) -> None:
        while True:
            ended, sent = stream.ended, inside.sent
            await asyncio.sleep(LINGER_SECONDS)
            if ended and inside.sent == sent:
                return deadline.reschedule(0)

    with suppress(*BROKEN, h11.ProtocolError):  # one side has gone, and there is nobody to tell
        async with asyncio.timeout(None) as deadline:
            watcher = asyncio.create_task(give_up(deadline))
            try:
                await _Client(access, stream, sandbox).serve(inside, None)
            finally:
                watcher.cancel()


class _Client:
    def __init__(self, access: Access, stream: Stream, sandbox: Sandbox) -> None:
        self._access = access
        self._stream = stream
        self._sandbox = sandbox

    async def serve(self, stream: ByteStream, origin: tuple[str, Destination] | None) -> None:
        """`origin` is where the requests go when they come through a tunnel that we have opened."""
        client = Peer(stream, h11.SERVER)
        async with aclosing(Exchanges(self._access)) as exchanges:
            try:
                while head := await self._next_request(client):
                    if head.method == b"CONNECT" and not origin:
                        return await self._connect(client, head)
                    await self._forward(client, head, origin, exchanges)
                    if not client.next_cycle():
                        return None
            except QuorError as error:
                if type(error) is GatewayError:  # too malformed for a decision
                    await self._access.refuse_malformed(str(error), origin and origin[1])
                await _tell(client, error)
        return None

    async def _next_request(self, client: Peer) -> h11.Request | None:
        try:
            event = await client.next()
        except h11.RemoteProtocolError:
            raise GatewayError("Quor's proxy takes HTTP/1.1 here, and this was not.") from None
        return event if isinstance(event, h11.Request) else None

    async def _connect(self, client: Peer, head: h11.Request) -> None:
        request = Request(destination_of(head.target.decode(), "https"))
        if not isinstance(await client.next(), h11.EndOfMessage):
            raise GatewayError("CONNECT takes no body.")
        if await self._is_inside(request.destination):
            async with AsyncExitStack() as stack:
                inside = await self._dial_inside(stack, request)
                await client.send(_ESTABLISHED)
                await splice(self._access, client.detach(), inside, None)
        elif decide(request, await self._access.situation()).action == "inspect":
            await client.send(_ESTABLISHED)
            await self._look_inside(client.detach(), request.destination)
        else:
            permit = await self._access.admit(request, _no_contents, self._hung_up)
            async with until_revoked(self._access, permit):
                line = await dial(self._access, permit)
                try:
                    await client.send(_ESTABLISHED)
                    await splice(self._access, client.detach(), line.stream, permit)
                finally:
                    await anyio.aclose_forcefully(line.stream)

    async def _look_inside(self, stream: ByteStream, destination: Destination) -> None:
        start = await stream.receive()
        stream = Rewound(start, stream)
        if start[0] not in TLS_RECORDS:
            await self.serve(stream, ("http", destination))
            return
        context = self._access.gateway.authority.context_for(destination.host)
        try:
            secured = await TLSStream.wrap(stream, server_side=True, ssl_context=context)
        except ssl.SSLError:
            await self._access.refuse_malformed("TLS for another name, or not trusting Quor", destination)
            return
        async with secured:
            await self.serve(Decrypted(secured), ("https", destination))

    async def _forward(
        self, client: Peer, head: h11.Request, origin: tuple[str, Destination] | None, exchanges: Exchanges
    ) -> None:
        request = _understand(head, origin)
        headers, body = outgoing(head.headers.raw_items()), client.body()
        upgrade = _WEBSOCKET * _wants_websocket(head)
        if await self._is_inside(request.destination):
            return await self._forward_inside(client, request, headers + upgrade, body)
        held = bytearray()

        async def contents() -> Contents:
            while len(held) <= MOST_HELD and (chunk := await anext(body, None)) is not None:
                held.extend(chunk)
            return Contents(headers + upgrade, bytes(held), len(held) <= MOST_HELD)

        async def whole_body() -> AsyncIterator[bytes]:
            if held:
                yield bytes(held)
            async for chunk in body:
                yield chunk

        permit = await self._access.admit(request, contents, self._hung_up)
        if not permit.once:  # a socket would carry more than the request that the user saw
            headers += upgrade
        async with exchanges.send(permit, headers, whole_body()) as answer:
            await self._pass_back(
                client, answer.status, answer.reason, list(answer.headers), answer.body, answer.peer, permit
            )
        return None

    async def _forward_inside(
        self, client: Peer, request: Request, headers: list[tuple[bytes, bytes]], body: AsyncIterator[bytes]
    ) -> None:
        """A server on the sandbox's own loopback. Nothing leaves, so there is nothing to decide."""
        async with AsyncExitStack() as stack:
            server = Peer(await self._dial_inside(stack, request), h11.CLIENT)
            host = (b"Host", request.destination.authority("http").encode())
            await server.send(
                h11.Request(method=request.method or "", target=request.target, headers=[host, *headers])
            )
            async for chunk in body:
                await server.send(h11.Data(chunk))
            await server.send(h11.EndOfMessage())
            response = await server.response()
            received = outgoing(response.headers.raw_items())
            await self._pass_back(
                client, response.status_code, response.reason, received, server.body(), server, None
            )

    async def _pass_back(
        self,
        client: Peer,
        status: int,
        reason: bytes,
        headers: list[tuple[bytes, bytes]],
        body: AsyncIterator[bytes],
        server: Peer,
        permit: Permit | None,
    ) -> None:
        if status == 101:
            await client.send(
                h11.InformationalResponse(status_code=101, reason=reason, headers=[*headers, *_WEBSOCKET])
            )
            await splice(self._access, client.detach(), server.detach(), permit)
            return
        await client.send(h11.Response(status_code=status, reason=reason, headers=headers))
        async for chunk in body:
            if chunk:
                await client.send(h11.Data(chunk))
        await client.send(h11.EndOfMessage())

    async def _is_inside(self, destination: Destination) -> bool:
        return destination.loopback and not (await self._access.situation()).names_privately(destination)

    async def _dial_inside(self, stack: AsyncExitStack, request: Request) -> ByteStream:
        with suppress(SandboxError):
            if request.destination.port != PROXY_PORT:
                return SandboxStream(
                    await stack.enter_async_context(self._sandbox.connect(request.destination.port))
                )
        remedy = (
            "Nothing listens there inside the sandbox. To reach the host's own port, an admin has to name it."
        )
        self._access.record("network", "blocked", "nothing listens inside", request)
        await self._access.pace()
        raise _NothingInside(f"{request.destination}: {remedy}{self._access.flag_for(request)}")

    def _hung_up(self) -> bool:
        return self._stream.ended


class _NothingInside(GatewayError):
    status = 502


async def _no_contents() -> Contents:
    return Contents([], whole=False)


def _understand(head: h11.Request, origin: tuple[str, Destination] | None) -> Request:
    fields = dict(head.headers)
    if origin:
        (scheme, destination), target = origin, normal_target(head.target.decode())
    else:
        scheme, destination, target = split_url(head.target.decode())
    if (
        origin
        and b"host" in fields
        and destination_of(fields[b"host"].decode("latin-1"), scheme) != destination
    ):
        raise GatewayError(f"The Host header does not agree with the connection to {destination}.")
    if b"content-length" in fields and b"transfer-encoding" in fields:
        raise GatewayError("A request may give its length or be chunked, not both.")
    if not head.method.isupper() or len(head.method) > 20 or head.method in (b"CONNECT", b"TRACE"):
        raise GatewayError("That method is not passed on.")
    has_body = b"transfer-encoding" in fields or int(fields.get(b"content-length", 0)) > 0
    return Request(destination, head.method.decode(), scheme, target, has_body or _wants_websocket(head))


def _wants_websocket(head: h11.Request) -> bool:
    """No other upgrade is passed on: HTTP/2 would carry requests that were never judged."""
    return any(name == b"upgrade" and value.lower() == b"websocket" for name, value in head.headers)


async def _tell(client: Peer, error: QuorError) -> None:
    """In the status line too, which is all that many programs show of a refused CONNECT."""
    if client.http.our_state in (h11.IDLE, h11.SEND_RESPONSE):
        text = f"{error}\n".encode()
        line = " ".join(str(error).split()).encode("ascii", "replace")[:500]
        headers = [
            ("Content-Type", "text/plain; charset=utf-8"),
            ("Content-Length", str(len(text))),
            ("Connection", "close"),
        ]
        status = error.status if isinstance(error, GatewayError) else 503
        await client.send(h11.Response(status_code=status, reason=line, headers=headers))
        await client.send(h11.Data(text), h11.EndOfMessage())
