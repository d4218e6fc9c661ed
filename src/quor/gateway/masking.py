"""Takes secrets out of what comes back. No I/O."""

import base64
import html
import json
from collections.abc import Iterable
from urllib.parse import quote

SHORTEST = 8  # masking a shorter one would damage innocent responses


def spellings_of(secret: str) -> frozenset[bytes]:
    """The ways in which a response might repeat it."""
    found = {secret, quote(secret), quote(secret, safe=""), json.dumps(secret)[1:-1], html.escape(secret)}
    raw = secret.encode()
    for shift in range(3):  # in base 64, the characters that do not depend on what is around it
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            found.add(encode(bytes(shift) + raw).decode()[(shift * 4 + 2) // 3 : (shift + len(raw)) * 4 // 3])
    found |= {each.replace("/", "\\/") for each in found}
    return frozenset(each.encode() for each in found if len(each) >= SHORTEST)


class Mask:
    """Stars out secrets in a stream, keeping its length. It holds back only what could begin one."""

    def __init__(self, spellings: Iterable[bytes]) -> None:
        self._spellings = frozenset(spellings)
        # What is held is kept both ways, since the end of one secret can be the start of another.
        self._held = self._held_masked = b""

    def whole(self, data: bytes) -> bytes:
        return self._starred(data, data)

    def feed(self, data: bytes) -> bytes:
        if not self._spellings:
            return data
        plain = self._held + data
        masked = self._starred(plain, self._held_masked + data)
        cut = min(_start_of_prefix(plain, spelling) for spelling in self._spellings)
        self._held, self._held_masked = plain[cut:], masked[cut:]
        return masked[:cut]

    def finish(self) -> bytes:
        return self._held_masked

    def _starred(self, plain: bytes, masked: bytes) -> bytes:
        result = None  # most chunks hold no secret, and are not copied
        for spelling in self._spellings:
            start = -1
            while (start := plain.find(spelling, start + 1)) >= 0:
                result = result or bytearray(masked)
                result[start : start + len(spelling)] = b"*" * len(spelling)
        return bytes(result or masked)


def _start_of_prefix(data: bytes, spelling: bytes) -> int:
    start = data.find(spelling[:1], max(0, len(data) - len(spelling) + 1))
    while start >= 0 and not spelling.startswith(data[start:]):
        start = data.find(spelling[:1], start + 1)
    return len(data) if start < 0 else start
