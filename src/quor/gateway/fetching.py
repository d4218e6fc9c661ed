"""A request that a tool makes for the agent. It meets the same decision as one from inside the sandbox."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace

import h11

from quor.gateway.access import Access, Caller, Contents
from quor.gateway.addresses import split_url
from quor.gateway.credentials import make_credential
from quor.gateway.errors import Unreachable
from quor.gateway.exchange import Exchanges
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

    `configured` is for an address from Quor's own settings, which may be private. `secret` is a header's
    name and value, added as a credential is. Raises `GatewayError`, or `AwaitingApproval`.
    """
    scheme, destination, target = split_url(url)
    request = Request(destination, "GET" if body is None else "POST", scheme, target, body is not None)
    fields = {**_HEADERS, **(headers or {}), **({} if body is None else {"Content-Length": str(len(body))})}
    sent = [(name.encode(), value.encode()) for name, value in fields.items()]

    async def contents() -> Contents:
        return Contents(sent, body or b"")

    async def chunks() -> AsyncIterator[bytes]:
        if body:
            yield body

    permit = await access.admit(request, contents, Caller(call_id, agent_id), configured=configured)
    if secret:
        key = make_credential(Rule(*destination), secret[1], "header", secret[0])
        spellings = key.spellings | {secret[1].rpartition(" ")[2].encode()}
        permit.credentials = [replace(key, spellings=spellings), *permit.credentials]
    content = bytearray()
    try:
        async with (
            asyncio.timeout(_SECONDS),
            aclosing(Exchanges(access)) as exchanges,
            exchanges.send(permit, sent, chunks()) as answer,
        ):
            async for chunk in answer.body:
                content += chunk
                if len(content) > MOST_FETCHED:
                    raise Unreachable(
                        f"It is larger than {format_size(MOST_FETCHED)}. Download it with curl."
                    )
    except TimeoutError:
        raise Unreachable(f"{destination} did not finish its answer in {_SECONDS} s.") from None
    except (*BROKEN, h11.ProtocolError):
        raise Unreachable(f"{destination} broke the connection before its answer was whole.") from None
    received = {name.decode().lower(): value.decode(errors="replace") for name, value in answer.headers}
    return Fetched(request.url, answer.status, received, bytes(content))
