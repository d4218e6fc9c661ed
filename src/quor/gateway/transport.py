"""Lets a library that speaks HTTP through httpx, such as the MCP SDK, do so through the gateway."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing

import h11
import httpx2

from quor.gateway.access import Access
from quor.gateway.errors import Unreachable
from quor.gateway.exchange import Answer, Exchanges
from quor.gateway.fetching import MOST_FETCHED, prepare
from quor.gateway.streams import BROKEN
from quor.sandbox import format_size

_SET_BY_US = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")


def http_client(
    access: Access, *, configured: bool = False, app_id: str = "", most: int = MOST_FETCHED
) -> httpx2.AsyncClient:
    """It raises `GatewayError`, has no time-out of its own, and follows no redirect unless asked to.

    `configured` and `app_id` are as for `prepare`, and `most` bounds each answer.
    """
    return httpx2.AsyncClient(transport=_Transport(access, configured, app_id, most), trust_env=False)


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, access: Access, configured: bool, app_id: str, most: int) -> None:
        self._most = most
        self._access = access
        self._configured, self._app_id = configured, app_id

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {name: value for name, value in request.headers.items() if name not in _SET_BY_US}
        body = await request.aread() or None
        outgoing = await prepare(
            self._access,
            request.method,
            str(request.url),
            headers,
            body,
            configured=self._configured,
            app_id=self._app_id,
        )
        async with AsyncExitStack() as stack:
            exchanges = await stack.enter_async_context(aclosing(Exchanges(self._access)))
            answer = await stack.enter_async_context(outgoing.send(exchanges))
            stream = _Body(answer, stack.pop_all(), str(outgoing.permit.request.destination), self._most)
            return httpx2.Response(answer.status, headers=list(answer.headers), stream=stream)


class _Body(httpx2.AsyncByteStream):
    def __init__(self, answer: Answer, stack: AsyncExitStack, destination: str, most: int) -> None:
        self._most = most
        self._answer = answer
        self._stack = stack
        self._destination = destination

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async with self._stack:
                size = 0
                async for chunk in self._answer.body:
                    if (size := size + len(chunk)) > self._most:
                        raise Unreachable(f"{self._destination} sent more than {format_size(self._most)}.")
                    yield chunk
        except (*BROKEN, h11.ProtocolError):
            raise Unreachable(
                f"{self._destination} broke the connection before its answer was whole."
            ) from None

    async def aclose(self) -> None:
        await self._stack.aclose()
