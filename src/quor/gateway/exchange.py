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
from quor.gateway.decision import PRIVATE_REMEDY
from quor.gateway.errors import Revoked, Unreachable
from quor.gateway.masking import Mask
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
    b"upgrade",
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
    return _without(headers, _FOR_THIS_HOP | _REROUTING)


def _without(headers: Headers, names: set[bytes]) -> list[tuple[bytes, bytes]]:
    # Many servers take an underscore in a name for a hyphen.
    dropped = {name.lower().replace(b"_", b"-") for name in names}
    return [(name, value) for name, value in headers if name.lower().replace(b"_", b"-") not in dropped]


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
        raise Revoked(permit.request.destination) from None


@dataclass(frozen=True)
class _Kept:
    key: object
    line: Line
    peer: Peer
    since: float
    stirred: asyncio.Task[None]
    """Done if the server has closed the connection, or spoken out of turn."""


class Exchanges:
    """The requests of one client, over one kept connection to their server."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._kept: _Kept | None = None

    @asynccontextmanager
    async def send(
        self, permit: Permit, headers: Headers, body: AsyncIterable[bytes]
    ) -> AsyncIterator[Answer]:
        request = permit.request
        key = (request.scheme, request.destination, permit.verdict.may_be_private)
        async with until_revoked(self._access, permit):
            line, peer = await self._line_for(key, permit)
            try:
                await self._write(peer, line, permit, headers, body)
                yield await _read(peer, line, permit)
                if peer.next_cycle():
                    self._kept = _Kept(key, line, peer, time.monotonic(), asyncio.create_task(peer.stirs()))
            finally:
                if not self._kept:
                    await anyio.aclose_forcefully(line.stream)

    async def aclose(self) -> None:
        kept, self._kept = self._kept, None
        if kept:
            kept.stirred.cancel()
            await anyio.aclose_forcefully(kept.line.stream)

    async def _line_for(self, key: object, permit: Permit) -> tuple[Line, Peer]:
        kept = self._kept
        if (
            kept
            and kept.key == key
            and time.monotonic() - kept.since < _REUSE_SECONDS
            and kept.stirred.cancel()
        ):
            await asyncio.wait([kept.stirred])
            self._kept = None
            return kept.line, kept.peer
        await self.aclose()
        line = await dial(self._access, permit)
        return line, Peer(line.stream, h11.CLIENT)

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
        return _without(headers, {b"authorization", b"cookie"}) if permit.guarded_host else headers
    # The sandbox must not bring a credential of its own to this host, and the answer has to be readable
    # and whole: a secret could be fetched a few bytes at a time.
    dropped = {b"authorization", b"cookie", b"accept-encoding", b"range", b"upgrade", b"connection"}
    kept = _without(headers, dropped | {credential.header for credential in permit.credentials})
    kept.append((b"Accept-Encoding", b"identity"))
    for credential in permit.credentials:
        if permit.request.scheme == "https" and credential.rule.covers(permit.request):
            return [*kept, (credential.header, credential.value)]
    return kept


async def _read(peer: Peer, line: Line, permit: Permit) -> Answer:
    destination = permit.request.destination
    try:
        response = await peer.response()
    except (*BROKEN, h11.ProtocolError):  # its message could quote the response, secret and all
        permit.entry.outcome = "failed"
        raise Unreachable(f"{destination} broke the connection, or did not answer in HTTP.") from None
    if line.proxy_headers is not None and response.status_code == 407:
        permit.entry.outcome = "failed"
        raise Unreachable(f"The company's proxy answered 407 for {destination}. Tell an admin.")
    mask = Mask(line.secrets.union(*(credential.spellings for credential in permit.credentials)))
    encodings = {value.lower() for name, value in response.headers if name == b"content-encoding"}
    if permit.credentials and encodings - {b"identity"}:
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
    dropped = _FOR_THIS_HOP | ({b"set-cookie", b"accept-ranges"} if permit.credentials else set())
    headers = [
        (mask.whole(name), mask.whole(value))
        for name, value in response.headers.raw_items()
        if name.lower() not in dropped
    ]
    return Answer(response.status_code, mask.whole(response.reason), headers, body(), peer)
