"""One request that has been allowed, sent on: the proxy and the web tools share this."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import anyio
import h11

from quor.gateway.access import Access, Permit
from quor.gateway.cards import Headers
from quor.gateway.credentials import Mask
from quor.gateway.decision import PRIVATE_REMEDY
from quor.gateway.errors import Refused, Unreachable
from quor.gateway.streams import BROKEN, Peer
from quor.gateway.upstream import Line, PrivateAddress

_REUSE_SECONDS = 1.5  # servers drop idle connections after as little as two
_FOR_THIS_HOP = {
    b"connection",
    b"proxy-connection",
    b"proxy-authorization",
    b"keep-alive",
    b"te",
    b"trailer",
    b"expect",
    b"host",
}
# Each could make a server act on another method, path or host than the one that was judged.
_REROUTING = {
    *(b"x-http-method-override", b"x-http-method", b"x-method-override", b"x-original-url", b"x-rewrite-url"),
    *(b"x-forwarded-host", b"x-host", b"forwarded"),
}


@dataclass(frozen=True)
class Answer:
    """With the host's secrets masked."""

    status: int
    reason: bytes
    headers: Headers
    body: AsyncIterator[bytes]
    peer: Peer


def outgoing(headers: Headers) -> list[tuple[bytes, bytes]]:
    """What is passed on of a program's headers, and therefore what a user is shown."""
    kept = [(name, value) for name, value in headers if name.lower() not in _FOR_THIS_HOP | _REROUTING]
    return kept + [(b"Connection", b"Upgrade")] * any(name.lower() == b"upgrade" for name, _ in kept)


async def dial(access: Access, permit: Permit) -> Line:
    request = permit.request
    try:
        scheme = request.scheme if request.method else None
        return await access.gateway.upstream.open(
            request.destination, scheme, may_be_private=permit.verdict.may_be_private
        )
    except PrivateAddress:
        permit.entry.outcome, permit.entry.rule = "blocked", "private address"
        raise await access.refusal(request, PRIVATE_REMEDY) from None
    except Unreachable:
        permit.entry.outcome = "failed"
        raise


@asynccontextmanager
async def until_revoked(access: Access, permit: Permit) -> AsyncIterator[None]:
    """Raises `Refused` in the block, wherever it is waiting, if the permit is revoked."""
    try:
        async with asyncio.timeout(None) as scope:
            with access.holding(permit, lambda: scope.reschedule(0)):
                yield
    except TimeoutError:
        if not scope.expired():
            raise
        raise Refused(
            f"The connection to {permit.request.destination} is no longer allowed. Connect again."
        ) from None


class Exchanges:
    """The requests of one client, over one kept connection to their server."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._kept: tuple[object, Line, Peer, float] | None = None

    @asynccontextmanager
    async def send(
        self, permit: Permit, headers: Headers, body: AsyncIterable[bytes]
    ) -> AsyncIterator[Answer]:
        request = permit.request
        key = (request.scheme, request.destination, permit.verdict.may_be_private)
        async with until_revoked(self._access, permit):
            if self._kept and self._kept[0] == key and time.monotonic() - self._kept[3] < _REUSE_SECONDS:
                (_, line, peer, _), self._kept = self._kept, None
            else:
                await self.aclose()
                line = await dial(self._access, permit)
                peer = Peer(line.stream, h11.CLIENT)
            try:
                await self._write(peer, line, permit, headers, body)
                yield await _read(peer, permit)
                if peer.next_cycle():
                    self._kept = (key, line, peer, time.monotonic())
            finally:
                if not self._kept:
                    await anyio.aclose_forcefully(line.stream)

    async def aclose(self) -> None:
        kept, self._kept = self._kept, None
        if kept:
            await anyio.aclose_forcefully(kept[1].stream)

    async def _write(
        self, peer: Peer, line: Line, permit: Permit, headers: Headers, body: AsyncIterable[bytes]
    ) -> None:
        request = permit.request
        assert request.method
        host = request.destination.authority(request.scheme).encode()
        head = h11.Request(
            method=request.method,
            target=request.target if line.proxy_headers is None else request.url,
            headers=[(b"Host", host), *_with_credential(permit, headers), *(line.proxy_headers or [])],
        )
        permit.entry.sent += len(request.target) + sum(len(name) + len(value) for name, value in headers)

        async def put(event: h11.Event) -> bool:
            await self._access.confirm(permit)
            with suppress(*BROKEN):  # a server that stops reading has usually said why
                await peer.send(event)
                return True
            return False

        if await put(head):
            async for chunk in body:
                permit.entry.sent += len(chunk)
                if not await put(h11.Data(chunk)):
                    return
            await put(h11.EndOfMessage())


def _with_credential(permit: Permit, headers: Headers) -> Headers:
    if not permit.credentials:
        return headers
    # The sandbox must not bring a credential of its own to this host, and the answer has to be readable.
    dropped = {b"authorization", b"cookie", b"accept-encoding", b"upgrade", b"connection"}
    dropped |= {credential.header.lower() for credential in permit.credentials}
    kept = [(name, value) for name, value in headers if name.lower() not in dropped]
    kept.append((b"Accept-Encoding", b"identity"))
    for credential in permit.credentials:
        if permit.request.scheme == "https" and credential.rule.covers(permit.request):
            return [*kept, (credential.header, credential.value)]
    return kept


async def _read(peer: Peer, permit: Permit) -> Answer:
    destination = permit.request.destination
    try:
        response = await peer.response()
    except (*BROKEN, h11.ProtocolError):  # its message could quote the response, secret and all
        permit.entry.outcome = "failed"
        raise Unreachable(f"{destination} broke the connection, or did not answer in HTTP.") from None
    mask = Mask(frozenset().union(*(credential.spellings for credential in permit.credentials)))
    if permit.credentials and dict(response.headers).get(b"content-encoding", b"identity") != b"identity":
        permit.entry.outcome = "failed"
        raise Unreachable(
            f"{destination} compressed its answer though asked not to, so secrets cannot be masked."
        )

    async def body() -> AsyncIterator[bytes]:
        async for chunk in peer.body():
            permit.entry.received += len(chunk)
            yield mask.feed(chunk)
        yield mask.finish()

    # A cookie from such a host would be as good as the credential.
    dropped = _FOR_THIS_HOP | ({b"set-cookie"} if permit.credentials else set())
    headers = [
        (mask.whole(name), mask.whole(value))
        for name, value in response.headers.raw_items()
        if name.lower() not in dropped
    ]
    return Answer(response.status_code, mask.whole(response.reason), headers, body(), peer)
