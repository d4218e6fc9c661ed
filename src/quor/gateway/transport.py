"""Lets a library that speaks HTTP through httpx, such as the MCP SDK, do so through the gateway."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing

import h11
import httpx2

from quor.gateway.access import Access
from quor.gateway.errors import Unreachable
from quor.gateway.exchange import Answer, Exchanges
from quor.gateway.fetching import prepare
from quor.gateway.streams import BROKEN

_SET_BY_US = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")


def http_client(access: Access, *, configured: bool = False, vetted: bool = False) -> httpx2.AsyncClient:
    """It raises `GatewayError`, has no time-out of its own, and follows no redirect unless asked to.

    `configured` and `vetted` are as for `prepare`.
    """
    return httpx2.AsyncClient(transport=_Transport(access, configured, vetted), trust_env=False)


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, access: Access, configured: bool, vetted: bool) -> None:
        self._access = access
        self._options = {"configured": configured, "vetted": vetted}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {name: value for name, value in request.headers.items() if name not in _SET_BY_US}
        body = await request.aread() or None
        outgoing = await prepare(
            self._access, request.method, str(request.url), headers, body, **self._options
        )
        async with AsyncExitStack() as stack:
            exchanges = await stack.enter_async_context(aclosing(Exchanges(self._access)))
            answer = await stack.enter_async_context(outgoing.send(exchanges))
            stream = _Body(answer, stack.pop_all(), str(outgoing.permit.request.destination))
            return httpx2.Response(answer.status, headers=list(answer.headers), stream=stream)


class _Body(httpx2.AsyncByteStream):
    def __init__(self, answer: Answer, stack: AsyncExitStack, destination: str) -> None:
        self._answer = answer
        self._stack = stack
        self._destination = destination

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async with self._stack:
                async for chunk in self._answer.body:
                    yield chunk
        except (*BROKEN, h11.ProtocolError):
            raise Unreachable(
                f"{self._destination} broke the connection before its answer was whole."
            ) from None

    async def aclose(self) -> None:
        await self._stack.aclose()
