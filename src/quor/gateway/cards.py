"""A request in the words that a user is shown when they are asked to allow it."""

import hashlib
import os
from collections.abc import Sequence
from urllib.parse import unquote

from quor.gateway.addresses import DEFAULT_PORTS
from quor.gateway.approvals import Ask
from quor.gateway.decision import Situation, host_grant
from quor.gateway.rules import Request
from quor.sandbox import format_size

Headers = Sequence[tuple[bytes, bytes]]

MOST_HELD = 1 << 20  # bytes of a body that are read before the user is asked
_MOST_SHOWN = 20_000


def ask_about(request: Request, headers: Headers, body: bytes, whole: bool, situation: Situation) -> Ask:
    """`whole` is false if `body` is only the start."""
    place = request.destination.authority(request.scheme)
    size = format_size(len(body)) if whole else f"more than {format_size(MOST_HELD)}"
    title = f"Send {size} to {place}" if body else f"Open an address at {place}"
    if not body and request.method not in ("GET", "HEAD"):
        title = f"Send a {request.method} request to {place}"
    lines = [f"{request.method} {request.url}"]
    if (readable := unquote(request.target)) != request.target:
        lines.append(f"(its path reads: {_visible(readable.replace(chr(10), ' '))})")
    lines += [_visible((name + b": " + value).decode(errors="backslashreplace")) for name, value in headers]
    if body:
        lines += ["", _visible(body[:_MOST_SHOWN].decode(errors="backslashreplace"))]
    if len(body) > _MOST_SHOWN:
        lines.append(f"[Only the first {format_size(_MOST_SHOWN)} of {size} are shown.]")
    why = "This session has read private data, and all that is shown here would leave with the request."
    web = situation.web_consent and request.destination.port in DEFAULT_PORTS.values()
    exact = repr((request.method, request.url, list(headers), body)).encode() if whole else os.urandom(32)
    return Ask(
        title=title,
        why=why if situation.private else f"Port {request.destination.port} is not one of the web's.",
        detail="\n".join(lines),
        scope=host_grant(request.destination),
        fingerprint=hashlib.sha256(exact).hexdigest(),
        choices=("once", "session", "web", "reject") if web else ("once", "session", "reject"),
    )


def ask_about_tool(name: str, title: str, detail: str) -> Ask:
    why = "This session asks before each command and each change to a file."
    return Ask(
        title=_visible(title), why=why, detail=_visible(detail), scope=f"tool {name}", fingerprint=name
    )


def _visible(text: str) -> str:
    """Spells out the characters that would hide or reorder others."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)
