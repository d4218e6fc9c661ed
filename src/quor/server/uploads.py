"""Reads the file in a multipart request as it arrives, so that it is never held whole or spooled."""

from collections import deque
from collections.abc import AsyncIterator

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from quor.errors import QuorError

_USAGE = "Send one file as multipart/form-data, in a field named `file`."
OPENAPI = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "required": ["file"],
                    "properties": {"file": {"type": "string", "format": "binary"}},
                }
            }
        },
    }
}


class IncomingFile:
    def __init__(self, request: Request, most: int) -> None:
        """`most` bounds the whole request; the caller bounds the file, and can name the limit."""
        request.scope["quor.max_body"] = most
        boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
        if not boundary:
            raise QuorError(_USAGE)
        self._body = request.stream()
        self._header = bytearray()
        self._name: str | None = None
        self._inside = self._whole = False
        self._pieces: deque[bytes] = deque()
        try:
            self._parser = MultipartParser(
                boundary,
                {
                    "on_header_field": lambda data, start, end: self._header.extend(data[start:end].lower()),
                    "on_header_value": lambda data, start, end: self._header.extend(data[start:end]),
                    "on_header_end": self._on_header,
                    "on_part_data": self._on_data,
                    "on_part_end": self._on_part_end,
                },
            )
        except FormParserError:
            raise QuorError(_USAGE) from None

    async def name(self) -> str:
        while self._name is None:
            await self._read()
        return self._name

    async def content(self) -> AsyncIterator[bytes]:
        while self._pieces or not self._whole:
            if self._pieces:
                yield self._pieces.popleft()
            else:
                await self._read()
        async for chunk in self._body:  # a second file must be refused, not dropped in silence
            self._parse(chunk)

    async def _read(self) -> None:
        chunk = await anext(self._body, None)
        if chunk is None:
            raise QuorError(f"The request holds no whole file. {_USAGE}")
        self._parse(chunk)

    def _parse(self, chunk: bytes) -> None:
        try:
            self._parser.write(chunk)
        except FormParserError:
            raise QuorError(f"The request is malformed. {_USAGE}") from None

    def _on_header(self) -> None:
        header, self._header = bytes(self._header), bytearray()
        options = parse_options_header(header)[1] if header.startswith(b"content-disposition") else {}
        if options.get(b"name") == b"file" and b"filename" in options:
            if self._name is not None:
                raise QuorError(f"The request holds more than one file. {_USAGE}")
            # A browser writes a quotation mark in a name as %22.
            self._name = options[b"filename"].decode(errors="replace").replace("%22", '"')
            self._inside = True

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        if self._inside:
            self._pieces.append(data[start:end])

    def _on_part_end(self) -> None:
        self._whole, self._inside = self._whole or self._inside, False
