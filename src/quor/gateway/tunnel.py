"""Bytes passed both ways unread: a tunnel, or a WebSocket."""

import ssl
from contextlib import suppress

import anyio
from anyio.abc import ByteStream

from quor.gateway.access import Access, Permit
from quor.gateway.server_names import on_server_name
from quor.gateway.streams import CHUNK, Rewound
from quor.tasks import until_all

TLS_RECORDS = range(0x14, 0x18)  # the first byte of one
_LONGEST_HELLO = 64 * 1024


async def splice(access: Access, inside: ByteStream, outside: ByteStream, permit: Permit | None) -> None:
    """With no permit, both ends are in the sandbox."""

    async def pump(source: ByteStream, sink: ByteStream, leaving: bool) -> None:
        with suppress(anyio.EndOfStream):
            if permit and leaving and permit.request.method is None:
                source = await _for_the_same_host(access, source, permit)
            while True:
                data = await source.receive(CHUNK)
                if permit and leaving:
                    await access.confirm(permit)
                    permit.entry.sent += len(data)
                elif permit:
                    permit.entry.received += len(data)
                await sink.send(data)
        await sink.send_eof()

    await until_all(pump(inside, outside, True), pump(outside, inside, False))


async def _for_the_same_host(access: Access, stream: ByteStream, permit: Permit) -> ByteStream:
    """Sites share addresses, so TLS for another name would reach a site that was never judged."""
    names: list[str | None] = []
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)  # with no certificate, it gets no further than the name
    on_server_name(context, names.append)
    incoming = ssl.MemoryBIO()
    reader = context.wrap_bio(incoming, ssl.MemoryBIO(), server_side=True)
    start = data = await stream.receive()
    if start[0] not in TLS_RECORDS:
        return Rewound(start, stream)
    while True:
        incoming.write(data)
        try:
            reader.do_handshake()
        except ssl.SSLWantReadError:
            if names or len(start) > _LONGEST_HELLO:
                break
            start += (data := await stream.receive())
        except ssl.SSLError:
            break
    if names and (names[0] is None or names[0].lower().removesuffix(".") == permit.request.destination.host):
        return Rewound(start, stream)
    permit.entry.outcome, permit.entry.rule = "blocked", "TLS for another name"
    raise await access.refusal(permit.request, "Its TLS named another host.", flag_helps=False)
