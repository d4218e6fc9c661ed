"""How one server passes a request to another, and proves that it is one.

The request keeps its caller's own credentials, and the other server checks those again. So all that a proof
buys is to be believed about the caller's address, and to be answered there and then, with no further hop.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TypeVar
from urllib.parse import urlsplit

import anyio
import h11
from anyio.abc import ByteStream
from pydantic import BaseModel
from starlette.types import Scope

from quor.cluster import Cluster, Member
from quor.errors import QuorError
from quor.gateway.streams import BROKEN, Peer
from quor.server.relay import Headers, target_of
from quor.store import StoreError, Vault
from quor.tasks import until_all, until_first

PROOF = b"quor-peer"
FROM_PEER = "quor.peer"  # in a request's scope
_PROOF_SECONDS = 300  # with room for clocks that differ
_CONNECT_SECONDS = 5
_LOOK_SECONDS = 0.5
_NOT_PASSED = (PROOF, b"connection", b"keep-alive", b"expect", b"upgrade", b"te")
_M = TypeVar("_M", bound=BaseModel)


class Unanswered(StoreError):
    def __init__(self) -> None:
        super().__init__(
            "The server that holds this workspace is not answering. If it stays silent, another will take "
            "over shortly. Try again then; if you were changing something, look first whether that was done."
        )


class Peers:
    def __init__(self, cluster: Cluster, vault: Vault) -> None:
        self._cluster = cluster
        self._vault = vault

    def headers_for(self, member: Member, scope: Scope) -> Headers:
        said = {"to": member.id, "at": time.time(), "request": _line(scope)}
        said |= {"client": scope.get("client"), "scheme": scope["scheme"]}
        kept = [
            (name, value)
            for name, value in scope["headers"]
            if name not in _NOT_PASSED and not name.startswith(b"sec-websocket-")
        ]
        return [*kept, (PROOF, self._vault.seal(json.dumps({"peer": said})).encode())]

    def believe(self, scope: Scope, proof: bytes) -> bool:
        """If it is a peer's, for this server and this request, the scope becomes what that peer saw."""
        try:
            said = json.loads(self._vault.open(proof.decode()))["peer"]
            fresh = abs(time.time() - said["at"]) < _PROOF_SECONDS
            if not (fresh and said["to"] == self._cluster.name and said["request"] == _line(scope)):
                return False
        except (StoreError, ValueError, LookupError, TypeError):
            return False
        scope.update({"client": said["client"] and tuple(said["client"]), "scheme": said["scheme"]})
        scope[FROM_PEER] = True
        return True

    @asynccontextmanager
    async def connect(self, member: Member) -> AsyncIterator[ByteStream]:
        url = urlsplit(member.url or "")
        if member.silent or not url.hostname:
            raise Unanswered
        stream: ByteStream
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                if url.scheme == "https":
                    stream = await anyio.connect_tcp(
                        url.hostname, url.port or 443, tls=True, tls_standard_compatible=False
                    )
                else:
                    stream = await anyio.connect_tcp(url.hostname, url.port or 80)
        except BROKEN:
            raise Unanswered from None
        try:
            yield stream
        finally:
            await anyio.aclose_forcefully(stream)

    async def while_heard(self, member: Member, *, patient: asyncio.Event | None = None) -> None:
        """Raises when it falls silent or, once `patient` is set, only when it has gone. A frozen server
        still accepts connections, so nothing else would end the wait."""
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            latest = await self._cluster.member(member.id)
            if not latest or (latest.silent and not (patient and patient.is_set())):
                raise Unanswered

    async def ask(self, members: Sequence[Member], scope: Scope, answer: type[_M]) -> list[_M]:
        """Puts the same GET to each. One that does not answer is left out."""
        answers: list[_M] = []

        async def exchange(member: Member) -> None:
            async with self.connect(member) as stream:
                peer, headers = Peer(stream, h11.CLIENT), self.headers_for(member, scope)
                headers = [
                    each for each in headers if each[0] not in (b"content-length", b"transfer-encoding")
                ]
                asked = h11.Request(method="GET", target=target_of(scope), headers=headers)
                await peer.send(asked, h11.EndOfMessage())
                if (await peer.response()).status_code == 200:
                    answers.append(answer.model_validate_json(b"".join([each async for each in peer.body()])))

        async def attempt(member: Member) -> None:
            with suppress(QuorError, h11.ProtocolError, *BROKEN):
                await until_first(exchange(member), self.while_heard(member))

        if not scope.get(FROM_PEER):
            await until_all(*map(attempt, members))
        return answers


def _line(scope: Scope) -> str:
    return f"{scope.get('method', 'GET')} {target_of(scope).decode('latin-1')}"
