"""Byte streams as the proxy handles them: a sandbox's, one with bytes put back, TLS, and HTTP over any."""

import ssl
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio
import h11
from anyio.abc import ByteStream
from anyio.streams.tls import TLSAttribute, TLSStream

from quor.gateway.errors import Unreachable
from quor.sandbox import Stream

CHUNK = 256 * 1024
_RECORD = 16 * 1024
BROKEN = (OSError, ssl.SSLError, anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.EndOfStream)


class SandboxStream(ByteStream):
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._rest = b""
        self.sent = 0

    async def receive(self, max_bytes: int = CHUNK) -> bytes:
        while not self._rest:
            received = await self._stream.receive()
            if received is None:
                raise anyio.EndOfStream
            self._rest = received[1]
        data, self._rest = self._rest[:max_bytes], self._rest[max_bytes:]
        return data

    async def send(self, item: bytes) -> None:
        if self._stream.outcome is not None:
            raise anyio.BrokenResourceError
        await self._stream.send(item)
        self.sent += len(item)

    async def send_eof(self) -> None:
        self._stream.end()

    async def aclose(self) -> None:
        self._stream.end()


class Rewound(ByteStream):
    """A stream with what had already been read from it put back in front."""

    def __init__(self, start: bytes, stream: ByteStream) -> None:
        self._start = start
        self._stream = stream

    async def receive(self, max_bytes: int = CHUNK) -> bytes:
        data, self._start = self._start[:max_bytes], self._start[max_bytes:]
        return data or await self._stream.receive(max_bytes)

    async def send(self, item: bytes) -> None:
        await self._stream.send(item)

    async def send_eof(self) -> None:
        await self._stream.send_eof()

    async def aclose(self) -> None:
        await self._stream.aclose()


class Decrypted(ByteStream):
    """A TLS stream that gives all the records that have arrived, not 16 KB at a time."""

    def __init__(self, stream: TLSStream) -> None:
        self._stream = stream
        self._session = stream.extra(TLSAttribute.ssl_object)

    async def receive(self, max_bytes: int = CHUNK) -> bytes:
        parts = [await self._stream.receive(min(max_bytes, _RECORD))]
        with suppress(ssl.SSLWantReadError):
            while parts[-1] and (len(parts) + 1) * _RECORD <= max_bytes:
                parts.append(self._session.read(_RECORD))
        return b"".join(parts)

    async def send(self, item: bytes) -> None:
        await self._stream.send(item)

    async def send_eof(self) -> None:
        raise anyio.BrokenResourceError  # TLS has no half-close

    async def aclose(self) -> None:
        await self._stream.aclose()


class Peer:
    """One end of an HTTP/1.1 connection."""

    def __init__(self, stream: ByteStream, role: type[h11.CLIENT] | type[h11.SERVER]) -> None:
        self.stream = stream
        self.http = h11.Connection(role, max_incomplete_event_size=64 * 1024)

    async def next(self) -> h11.Event | type[h11.PAUSED]:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            try:
                self.http.receive_data(await self.stream.receive(CHUNK))
            except anyio.EndOfStream:
                self.http.receive_data(b"")
        return event  # type: ignore[return-value]

    async def send(self, *events: h11.Event) -> None:
        parts = (part for event in events for part in self.http.send_with_data_passthrough(event) or ())
        if data := b"".join(parts):
            await self.stream.send(data)

    async def body(self) -> AsyncIterator[bytes]:
        """Trailers are dropped."""
        if self.http.they_are_waiting_for_100_continue:
            await self.send(h11.InformationalResponse(status_code=100, headers=[]))
        while isinstance(event := await self.next(), h11.Data):
            yield bytes(event.data)

    async def response(self) -> h11.Response | h11.InformationalResponse:
        """The final one, or a switch of protocols."""
        while isinstance(event := await self.next(), h11.InformationalResponse) and event.status_code != 101:
            pass
        if not isinstance(event, h11.Response | h11.InformationalResponse):
            raise Unreachable("The server closed the connection without an answer.")
        return event

    def next_cycle(self) -> bool:
        """Readies it for another request, if both sides can go on."""
        if ready := self.http.our_state is self.http.their_state is h11.DONE:
            self.http.start_next_cycle()
        return ready

    async def stirs(self) -> None:
        """Returns when an idle connection has closed, or has bytes that nobody asked for."""
        if not self.http.trailing_data[0]:
            with suppress(*BROKEN):
                await self.stream.receive()

    def detach(self) -> ByteStream:
        """After CONNECT or an upgrade: the bytes that follow."""
        return Rewound(self.http.trailing_data[0], self.stream)
