"""A request in the words that a user is shown when they are asked to allow it."""

import base64
import email.policy
import functools
import hashlib
import json
import operator
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote

from quor.gateway.addresses import DEFAULT_PORTS
from quor.gateway.approvals import Ask
from quor.gateway.decision import Situation, host_grant
from quor.gateway.operations import Unreadable, ref_updates
from quor.gateway.rules import Request
from quor.gateway.services import Use, strictest
from quor.sandbox import format_size

Headers = Sequence[tuple[bytes, bytes]]

MOST_HELD = 1 << 20  # bytes of a body that are read before the user is asked
_MOST_SHOWN = 20_000
_MIME_HEADER = re.compile(r"(content-(type|transfer-encoding)|mime-version)$", re.IGNORECASE)


def ask_about(
    request: Request,
    headers: Headers,
    body: bytes,
    whole: bool,
    situation: Situation,
    *,
    to_app: bool = False,
) -> Ask:
    """`whole` is false if `body` is only the start. What an App will do is in the body, so there it leads."""
    place = request.destination.authority(request.scheme)
    size = format_size(len(body)) if whole else f"more than {format_size(MOST_HELD)}"
    title = f"Send {size} to {place}" if body else f"Open an address at {place}"
    if not body and request.method not in ("GET", "HEAD"):
        title = f"Send a {request.method} request to {place}"
    lines = [f"{request.method} {request.url}"]
    if (readable := unquote(request.target)) != request.target:
        lines.append(f"(its path reads: {_visible(readable.replace(chr(10), ' '))})")
    fields = [_visible((name + b": " + value).decode(errors="backslashreplace")) for name, value in headers]
    if not to_app:
        lines += fields
    if any(operation.startswith("git ") for operation in request.operations):
        lines += ["", f"[Git's compressed data, {size}, is not shown.]"]
    elif body:
        lines += ["", _visible(body[:_MOST_SHOWN].decode(errors="backslashreplace"))]
        if len(body) > _MOST_SHOWN:
            lines.append(f"[Only the first {format_size(_MOST_SHOWN)} of {size} are shown.]")
    if to_app and fields:
        lines += ["", "[Headers]", *fields]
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


def ask_about_use(use: Use, detail: str, fingerprint: str, doubt: str = "") -> Ask:
    action = strictest(use.actions)
    grave = any(each.destructive for each in use.actions)
    why = "It may not be possible to take this back." if grave else "It will be done in your name."
    others = [each.summary for each in use.actions if each != action and each.ruling != "allow"]
    return Ask(
        title=_visible(f"{use.service.title}: {'; '.join([action.summary, *others])}"[:300]),
        why=doubt or why,
        detail=_visible(detail),
        scope=use.scope,
        fingerprint=fingerprint,
        choices=("once", "reject") if grave or doubt else ("once", "session", "reject"),
    )


def in_words(use: Use, body: bytes) -> str:
    """What the exact request would not tell a reader: an email's text, or the branches of a push."""
    for action in use.actions:
        with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError, Unreadable):
            if action.language == "git":
                return "".join(f"{verb.capitalize()} {ref}\n" for verb, ref in ref_updates(body)[:100]) + "\n"
            if action.base64_field:
                encoded = functools.reduce(operator.getitem, action.base64_field.split("."), json.loads(body))
                text = _email(base64.urlsafe_b64decode(encoded + "=="))
                return f"{text}\n\n[That is {action.base64_field}, decoded, of:]\n"
    return ""


def _email(raw: bytes) -> str:
    """Recipients come first and the text last, so that nothing long can push another part out of sight."""
    message = email.message_from_bytes(raw, policy=email.policy.default)
    fields = sorted(message.items(), key=lambda field: field[0].lower() not in ("to", "cc", "bcc"))
    lines = [f"{name}: {_clipped(value)}" for name, value in fields if not _MIME_HEADER.match(name)]
    texts = []
    for part in (each for each in message.walk() if not each.is_multipart()):
        if part.get_content_maintype() == "text" and not part.get_filename():
            texts.append(part.get_content().replace("\r\n", "\n").strip())
        else:
            size = format_size(len(part.get_payload(decode=True)))
            lines.append(f"Attached: {part.get_filename() or part.get_content_type()} ({size})")
    text = "\n\n".join(["\n".join(lines), *texts])
    return text[:_MOST_SHOWN] + "\n[The email goes on.]" * (len(text) > _MOST_SHOWN)


def _clipped(value: str) -> str:
    return value[:2000] + f" [and {len(value) - 2000:,} more characters]" * (len(value) > 2000)


def ask_about_tool(name: str, title: str, detail: str) -> Ask:
    why = "This session asks before each command and each change to a file."
    return Ask(
        title=_visible(title), why=why, detail=_visible(detail), scope=f"tool {name}", fingerprint=name
    )


def _visible(text: str) -> str:
    """Spells out the characters that would hide or reorder others."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)
