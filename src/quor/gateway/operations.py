"""Reads what a request's body asks for, where one path does many things. No I/O.

Whatever two readers could take differently is refused, since the App's own server is the other reader.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import parse_qsl

Language = Literal["graphql", "git"]

_MOST_OPERATIONS = 100
_DISPOSITION = re.compile(r"content-disposition:.*(?:\n[ \t].*)*", re.IGNORECASE)
_PART_NAME = re.compile(r"""\bname\*?\s*=\s*["']?([^"';\r\n]+)""", re.IGNORECASE)
_REF_UPDATE = re.compile(rb"([0-9a-f]{40,64}) ([0-9a-f]{40,64}) ([!-~\x80-\xff]+)(?:\0.*)?\n?", re.DOTALL)


class Unreadable(Exception):
    pass


def operations_in(language: Language, query: str, body: bytes, whole: bool) -> tuple[str, ...]:
    if language == "git":
        updates = ref_updates(body)  # git first sends an empty list, to see whether it is let in
        return tuple(sorted({f"git {verb}" for verb, _ in updates})) or ("git read",)
    if query or not whole:
        raise Unreadable("Send a GraphQL request as a JSON body of at most 1 MB, with no query string.")
    from quor.gateway.root_fields import root_fields  # its library is slow to import, and few Apps need it

    try:
        operations = set(root_fields(_json(body)["query"]))
    except (ValueError, TypeError, LookupError, RecursionError):
        raise Unreadable("Send one GraphQL request, as a JSON object with a valid `query`.") from None
    if len(operations) > _MOST_OPERATIONS:
        raise Unreadable(f"Ask for at most {_MOST_OPERATIONS} different things in one GraphQL request.")
    return tuple(sorted(operations)) or ("query __typename",)


def ref_updates(body: bytes) -> list[tuple[str, str]]:
    """What a push would do to each ref, from the lines before its pack."""
    updates, at = [], 0
    while (length := body[at : at + 4]) != b"0000":
        size = int(length, 16) if re.fullmatch(rb"[0-9a-f]{4}", length) else 0
        line = body[at + 4 : at + size]
        if update := _REF_UPDATE.fullmatch(line):
            updates.append(
                ("push" if update[2].strip(b"0") else "delete", update[3].decode(errors="replace"))
            )
        elif not line.startswith(b"shallow "):
            raise Unreadable("That is not a plain git push.")
        at += size
    return updates


def carries_any(fields: Iterable[str], query: str, body: bytes) -> str | None:
    """The first of these fields that the request holds, however its body is encoded."""
    text = body.decode(errors="replace")
    names = {name for source in (query, text) for name, _ in parse_qsl(source.replace(";", "&"))}
    names |= {name for header in _DISPOSITION.findall(text) for name in _PART_NAME.findall(header)}
    with suppress(ValueError, RecursionError):
        names |= set(parsed) if isinstance(parsed := json.loads(body), dict) else set()
    found = {name.strip().lower().partition("[")[0] for name in names}
    return next((field for field in fields if field in found), None)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len({name for name, _ in pairs}) < len(pairs):
        raise ValueError("a key stands twice")
    return dict(pairs)


def _json(body: bytes) -> Any:
    request = json.loads(body.decode(), object_pairs_hook=without_repeats)
    if not isinstance(request, dict) or set(request) - {"query", "variables", "operationName"}:
        raise ValueError("a stored query could stand in for the one that was read")
    return request
