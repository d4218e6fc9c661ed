"""What is taken out of a request on its way into a sandbox, and out of the answer on its way back. No I/O."""

import re
from collections.abc import Iterable, Sequence

from quor.server.relay import Headers
from quor.server.state import COOKIE

PASS_COOKIE = "__Host-quor_pass"  # the prefix keeps one app from setting it for another
# In a frame on another site, a cookie is kept only with these.
FRAMED = "Secure; SameSite=None; Partitioned"
# The frame's own attribute says the same. With no pop-ups, an app cannot carry data out in an address.
SANDBOX = "allow-scripts allow-same-origin allow-forms allow-downloads allow-modals"

_OUR_COOKIES = {COOKIE.encode(), PASS_COOKIE.encode()}
_HOP = rb"connection|keep-alive|proxy-.*|te|trailer|upgrade|sec-websocket-.*"
_NOT_INWARD = re.compile(_HOP + rb"|host|expect|forwarded|x-forwarded-.*|x-real-ip|x-auth-request-.*")
# Those that we set, and those that would reach past the app's origin or report to another.
_NOT_OUTWARD = re.compile(
    _HOP + rb"|transfer-encoding|date|server|cache-control|expires|x-frame-options|content-security-policy.*|"
    rb"cross-origin-.*|access-control-.*|referrer-policy|report-to|reporting-endpoints|nel|link|alt-svc|"
    rb"clear-site-data|strict-transport-security|x-dns-prefetch-control|speculation-rules|x-accel-.*|x-sendfile"
)
_COOKIE_REACH = re.compile(rb"\s*(domain|samesite|secure|partitioned)\s*(=|$)", re.IGNORECASE)


def inward(headers: Iterable[tuple[bytes, bytes]], port: int) -> Headers:
    """To the app, the request comes from its own machine, which is what development servers insist on."""
    own = f"http://localhost:{port}".encode()
    passed = []
    for name, value in headers:
        if name == b"cookie":
            crumbs = (each.strip() for each in value.split(b";"))
            value = b"; ".join(each for each in crumbs if each.partition(b"=")[0].strip() not in _OUR_COOKIES)
        elif name in (b"origin", b"referer"):
            value = re.sub(rb"^[^/]*(//[^/]*)?", own, value, count=1)
        ours = name == b"authorization" and re.match(rb"(?i)\s*bearer\s+quor_", value)
        if not (_NOT_INWARD.fullmatch(name) or ours or (name == b"cookie" and not value)):
            passed.append((name, value))
    return passed


def outward(headers: Iterable[tuple[bytes, bytes]], port: int) -> Headers:
    passed = []
    for name, value in headers:
        if name == b"location":
            value = re.sub(rb"^http://(?:localhost|127\.0\.0\.1):%d(?:/+|$)" % port, b"/", value)
        elif name == b"set-cookie":
            pair, *attributes = value.split(b";")
            if pair.partition(b"=")[0].strip() in (*_OUR_COOKIES, b""):
                continue
            kept = (each for each in attributes if not _COOKIE_REACH.match(each))
            value = b";".join([pair, *kept, f" {FRAMED}".encode()])
        if not _NOT_OUTWARD.fullmatch(name):
            passed.append((name, value))
    return passed


def protections(embedder: str, hosts: Sequence[str]) -> Headers:
    """An app's code runs in the viewer's browser, past the gateway, so this policy stands in for it."""
    sources = " ".join(["'self'", "data:", "blob:", *(f"https://{host} wss://{host}" for host in hosts)])
    policy = (
        f"default-src {sources} 'unsafe-inline' 'unsafe-eval'; form-action 'self'; base-uri 'self'; "
        f"object-src 'none'; frame-ancestors 'self' {embedder}; sandbox {SANDBOX}"
    )
    fixed = {
        "content-security-policy": policy,
        "cache-control": "private, no-cache",  # so that every request is checked, and every edit shows
        "referrer-policy": "same-origin",
        "cross-origin-resource-policy": "same-origin",
        "origin-agent-cluster": "?1",
        "x-dns-prefetch-control": "off",
    }
    return [(name.encode(), value.encode()) for name, value in fixed.items()]
