"""A request that a tool makes for the agent. It meets the same decision as one from inside the sandbox."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import dataclass, replace

import h11

from quor.gateway.access import Access, Contents, Permit
from quor.gateway.addresses import split_url
from quor.gateway.asking import Caller
from quor.gateway.cards import Headers
from quor.gateway.credentials import make_credential
from quor.gateway.errors import Unreachable
from quor.gateway.exchange import Answer, Exchanges
from quor.gateway.rules import Request, Rule
from quor.gateway.streams import BROKEN
from quor.sandbox import format_size

MOST_FETCHED = 20 << 20
_SECONDS = 60
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Quor Sandbox)",
    "Accept": "*/*",
    "Accept-Encoding": "identity",
}


@dataclass(frozen=True)
class Fetched:
    url: str
    status: int
    headers: Mapping[str, str]
    """With names in lower case."""
    body: bytes


@dataclass(frozen=True)
class Outgoing:
    """A request that has been allowed, and has yet to be sent."""

    permit: Permit
    headers: Headers
    body: bytes | None

    def send(self, exchanges: Exchanges) -> AbstractAsyncContextManager[Answer]:
        async def chunks() -> AsyncIterator[bytes]:
            if self.body:
                yield self.body

        return exchanges.send(self.permit, self.headers, chunks())


async def fetch(
    access: Access,
    url: str,
    call_id: str,
    agent_id: str | None,
    *,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    configured: bool = False,
    secret: tuple[str, str] | None = None,
) -> Fetched:
    """A GET, or with a body a POST. It follows no redirect: fetch the new address, which is judged afresh.

    `secret` is a header's name and value, added as a credential is. Raises `GatewayError`, or
    `AwaitingApproval`.
    """
    method, caller = "GET" if body is None else "POST", Caller(call_id, agent_id)
    outgoing = await prepare(access, method, url, headers or {}, body, caller=caller, configured=configured)
    if secret:
        permit = outgoing.permit
        key = make_credential(Rule(*permit.request.destination), secret[1], "header", secret[0])
        spellings = key.spellings | {secret[1].rpartition(" ")[2].encode()}
        permit.credentials = [replace(key, spellings=spellings), *permit.credentials]
    return await deliver(access, outgoing)


async def prepare(
    access: Access,
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None,
    *,
    caller: Caller | None = None,
    configured: bool = False,
    app_id: str = "",
    doubt: str = "",
) -> Outgoing:
    """Has it judged. `configured` is for an address that an admin gave, which may be private. `app_id` is
    as in `Request`. With `doubt`, the user is asked."""
    scheme, destination, target = split_url(url)
    request = Request(destination, method, scheme, target, body is not None, app_id=app_id)
    given = {name.lower() for name in headers}
    fields = {name: value for name, value in _HEADERS.items() if name.lower() not in given} | dict(headers)
    if body is not None or method in ("POST", "PUT", "PATCH"):
        fields["Content-Length"] = str(len(body or b""))
    sent = [(name.encode(), value.encode()) for name, value in fields.items()]

    async def contents() -> Contents:
        return Contents(sent, body or b"")

    waiter = caller or (lambda: False)
    return Outgoing(
        await access.admit(request, contents, waiter, configured=configured, doubt=doubt), sent, body
    )


async def deliver(access: Access, outgoing: Outgoing, most: int = MOST_FETCHED) -> Fetched:
    request, content = outgoing.permit.request, bytearray()
    try:
        async with (
            asyncio.timeout(_SECONDS),
            aclosing(Exchanges(access)) as exchanges,
            outgoing.send(exchanges) as answer,
        ):
            async for chunk in answer.body:
                content += chunk
                if len(content) > most:
                    raise Unreachable(f"It is larger than {format_size(most)}. Download it with curl.")
    except TimeoutError:
        raise Unreachable(f"{request.destination} did not finish its answer in {_SECONDS} s.") from None
    except (*BROKEN, h11.ProtocolError):
        raise Unreachable(
            f"{request.destination} broke the connection before its answer was whole."
        ) from None
    received = {name.decode().lower(): value.decode(errors="replace") for name, value in answer.headers}
    return Fetched(request.url, answer.status, received, bytes(content))
