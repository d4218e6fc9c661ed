"""A request, and the one kind of pattern that is matched against it. No I/O."""

import re
from dataclasses import dataclass
from typing import Self

from quor.gateway.addresses import (
    DEFAULT_PORTS,
    Destination,
    bracketed,
    is_address,
    loosest_reading,
    normal_target,
    split_authority,
)
from quor.gateway.errors import GatewayError

_RULE = re.compile(
    r"(?:([A-Za-z]+(?:\s*,\s*[A-Za-z]+)*)\s+)?(?:(https?)://)?(\*\.)?([^/\s]+)(/[^\s?#*]*)?\*?", re.I
)
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


@dataclass(frozen=True)
class Request:
    destination: Destination
    method: str | None = None
    """None for a tunnel, of whose contents nothing is known."""
    scheme: str = "https"
    target: str = "/"
    """The normalised path, and the query."""
    has_body: bool = False
    """Also true of a WebSocket, which goes on to carry anything."""
    operations: tuple[str, ...] = ()
    """What its body asks an App for, where one path does many things."""
    grant: str = ""
    """The grant for one branch that would cover it, as read from its body."""
    flaw: str = ""
    """Why it cannot be sent to that App."""
    app_id: str = ""
    """The App that our own code sends it for. An MCP server takes no other: its tools are judged by name."""

    @property
    def acts_as(self) -> set[str | None]:
        """A GET that carries something is an upload too."""
        return {self.method, "POST"} if self.has_body and self.method in ("GET", "HEAD") else {self.method}

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.destination.authority(self.scheme)}{self.target}"


@dataclass(frozen=True)
class Rule:
    """Written `[METHOD,… ][*.]HOST[:PORT][/PATH]`. What is left out matches anything; a path matches itself
    and all beneath it."""

    host: str
    port: int | None = None
    subdomains: bool = False
    methods: frozenset[str] = frozenset()
    path: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _RULE.fullmatch(text.strip())
        methods = frozenset(re.findall(r"\w+", (match[1] or "").upper())) if match else frozenset()
        if not match or not methods <= _METHODS:
            raise GatewayError(
                f"{text[:100]!a} is not a rule. Write the likes of example.com, *.example.com:8443 "
                "or GET example.com/docs."
            )
        host, port = split_authority(match[4])
        port = port or DEFAULT_PORTS.get((match[2] or "").lower())
        return cls(host, port, bool(match[3]), methods, normal_target(match[5] or "/").rstrip("/"))

    def __str__(self) -> str:
        methods = f"{','.join(sorted(self.methods))} " if self.methods else ""
        port = f":{self.port}" if self.port else ""
        return f"{methods}{'*.' * self.subdomains}{bracketed(self.host)}{port}{self.path}"

    @property
    def looks_inside(self) -> bool:
        return bool(self.methods or self.path)

    def names(self, destination: Destination) -> bool:
        host = destination.host
        named = (
            host.endswith(f".{self.host}") and not is_address(host) if self.subdomains else host == self.host
        )
        return named and self.port in (None, destination.port)

    def covers(self, request: Request) -> bool:
        """For allowing: however a server reads the request."""
        if not self._applies(request) or (self.methods and not request.acts_as <= self.methods):
            return False
        return not self.path or (_beneath(request.path, self.path) and bool(loosest_reading(request.path)))

    def touches(self, request: Request) -> bool:
        """For denying: if any server might read the request so."""
        if not self._applies(request) or (self.methods and not request.acts_as & self.methods):
            return False
        path = loosest_reading(request.path)
        return not path or _beneath(path.lower(), (loosest_reading(self.path) or "").lower())

    def _applies(self, request: Request) -> bool:
        return self.names(request.destination) and not (request.method is None and self.looks_inside)


def _beneath(path: str, prefix: str) -> bool:
    return f"{path}/".startswith(f"{prefix.rstrip('/')}/")
