"""Makes the connections that were allowed: resolves once, judges every address, and dials that address."""

import asyncio
import base64
import functools
import ipaddress
import socket
import ssl
from dataclasses import dataclass
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import anyio
import h11
from anyio.abc import ByteStream
from anyio.streams.tls import TLSStream

from quor.gateway.addresses import DEFAULT_PORTS, Address, Destination, is_public
from quor.gateway.errors import Unreachable
from quor.gateway.masking import spellings_of
from quor.gateway.streams import BROKEN, Decrypted, Peer, Rewound
from quor.trust import host_bundle as host_bundle

_CONNECT_SECONDS = 20
_ONE_ADDRESS_SECONDS = 5  # when there is another to try


class PrivateAddress(Exception):
    pass


@dataclass(frozen=True)
class Line:
    stream: ByteStream
    proxy_headers: list[tuple[bytes, bytes]] | None = None
    """Not None when this is plain HTTP to a company proxy, which wants whole addresses in requests."""
    secrets: frozenset[bytes] = frozenset()
    """That proxy's password, which its error pages may quote."""


async def resolve(destination: Destination) -> list[Address]:
    if address := destination.address:
        return [address]
    found = await asyncio.get_running_loop().getaddrinfo(destination.host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ipaddress.ip_address(entry[4][0]) for entry in found))


class Upstream:
    def __init__(self, proxy_resolves: bool) -> None:
        self._proxy_resolves = proxy_resolves
        self._proxies = getproxies_environment()

    @functools.cached_property
    def _trust(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=host_bundle())
        context.set_alpn_protocols(["http/1.1"])
        return context

    async def open(self, destination: Destination, scheme: str | None, *, may_be_private: bool) -> Line:
        """With no scheme it is a tunnel; with `https` the certificate has been verified."""
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                line = await self._open(destination, scheme, may_be_private)
                return Line(await self._secured(line.stream, destination.host)) if scheme == "https" else line
        except ssl.SSLCertVerificationError as error:
            reason = (
                f"its certificate is not trusted ({error.verify_message}). An admin can set SSL_CERT_FILE"
            )
        except socket.gaierror:
            reason = "its name is not known"
        except TimeoutError:
            reason = f"it did not answer in {_CONNECT_SECONDS} s"
        except (*BROKEN, h11.ProtocolError) as error:
            reason = getattr(error, "strerror", None) or "the connection failed"
        raise Unreachable(f"Quor could not reach {destination}: {reason}.")

    async def _open(self, destination: Destination, scheme: str | None, may_be_private: bool) -> Line:
        proxy = self._proxy_for(destination, scheme)
        addresses: list[Address] = []
        if not (proxy and self._proxy_resolves):
            try:
                addresses = await resolve(destination)
            except socket.gaierror:
                if not proxy:
                    raise
        if not may_be_private and not all(map(is_public, addresses)):
            raise PrivateAddress
        if proxy:
            return await self._through(proxy, destination, scheme)
        return Line(await _dial(addresses, destination.port))

    def _proxy_for(self, destination: Destination, scheme: str | None) -> SplitResult | None:
        plain = scheme == "http" or (scheme is None and destination.port == 80)
        url = self._proxies.get("http" if plain else "https") or self._proxies.get("all")
        if not url or destination.loopback or proxy_bypass_environment(str(destination), self._proxies):
            return None
        proxy = urlsplit(url if "://" in url else f"http://{url}")
        if proxy.scheme not in DEFAULT_PORTS or not proxy.hostname:
            raise Unreachable(
                "The server's proxy setting is not an http:// or https:// address. Tell an admin."
            )
        return proxy

    async def _through(self, proxy: SplitResult, destination: Destination, scheme: str | None) -> Line:
        headers, secrets = [], frozenset[bytes]()
        if proxy.username:
            password = unquote(proxy.password or "")
            pair = base64.b64encode(f"{unquote(proxy.username)}:{password}".encode())
            headers.append((b"Proxy-Authorization", b"Basic " + pair))
            secrets = spellings_of(password) | spellings_of(pair.decode().rstrip("="))
        assert proxy.hostname
        stream: ByteStream = await anyio.connect_tcp(
            proxy.hostname, proxy.port or DEFAULT_PORTS[proxy.scheme]
        )
        if proxy.scheme == "https":
            stream = await self._secured(stream, proxy.hostname)
        if scheme == "http":
            return Line(stream, headers, secrets)
        peer, target = Peer(stream, h11.CLIENT), str(destination).encode()
        try:
            await peer.send(
                h11.Request(method="CONNECT", target=target, headers=[(b"Host", target), *headers])
            )
            await peer.send(h11.EndOfMessage())
            status = (await peer.response()).status_code
            if status != 200:
                raise Unreachable(f"The company's proxy answered {status} for {destination}. Tell an admin.")
        except BaseException:
            await anyio.aclose_forcefully(stream)
            raise
        return Line(peer.detach())

    async def _secured(self, stream: ByteStream, host: str) -> ByteStream:
        try:
            eager = Rewound(b"", stream)  # it reads more at a time than a socket does by default
            return Decrypted(
                await TLSStream.wrap(eager, hostname=host, ssl_context=self._trust, standard_compatible=False)
            )
        except BaseException:
            await anyio.aclose_forcefully(stream)
            raise


async def _dial(addresses: list[Address], port: int) -> ByteStream:
    for address in addresses[:-1]:
        try:
            async with asyncio.timeout(_ONE_ADDRESS_SECONDS):
                return await anyio.connect_tcp(address, port)
        except OSError:
            continue
    return await anyio.connect_tcp(addresses[-1], port)
