"""Requests to a bucket, through obstore: in flat memory, and with errors that people can read."""

import asyncio
import io
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from obstore.exceptions import BaseError
from obstore.store import S3Store

from quor.store.blobs.address import Address
from quor.store.blobs.interface import CHUNK, BlobError, MissingBlob

if TYPE_CHECKING:
    from obstore.store import ClientConfig, S3Config

_PART = 5 << 20  # the least that S3 takes
_MOST_PARTS = 10_000
_MOST_COPIED = 5 * 10**9  # by one CopyObject
_RANGE = 4 << 20
_KEYS = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
_REGION = "it is in another region. Set AWS_REGION."
_CAUSES = {
    "NoSuchBucket": "there is no such bucket. Create it, or correct QUOR_BLOBS_URL.",
    "InvalidAccessKeyId": f"the server does not know the access key. {_KEYS}",
    "SignatureDoesNotMatch": f"the secret key is wrong. {_KEYS}",
    "ExpiredToken": "the credentials have expired. Renew AWS_SESSION_TOKEN, or use a role.",
    "RequestTimeTooSkewed": "this machine's clock is wrong. Set it.",
    "AuthorizationHeaderMalformed": _REGION,
    "redirect without LOCATION": _REGION,
    "AccessDenied|403 Forbidden|401 Unauthorized": (
        f"access was denied. {_KEYS} They must be allowed to list, get, put and delete there."
    ),
    "(?i)invalid ?(peer )?certificate": "its certificate is not trusted. Put its issuer in AWS_CA_BUNDLE.",
    "error sending request|TimedOut|HTTP error": (
        "it does not answer. Check that it is up, and AWS_ENDPOINT_URL."
    ),
}


class Object(NamedTuple):
    key: str
    size: int
    modified: datetime


class S3:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._large = asyncio.Semaphore(2)
        config: S3Config = {"aws_endpoint_url_s3": address.endpoint} if address.endpoint else {}
        options: ClientConfig = {
            "allow_http": (address.endpoint or "").startswith("http:"),
            "connect_timeout": timedelta(seconds=5),
            "timeout": timedelta(seconds=60),  # no request carries more than a few megabytes
        }
        if bundle := os.environ.get("AWS_CA_BUNDLE"):
            try:
                options["root_certificate"] = Path(bundle).read_bytes()
            except OSError as error:
                raise BlobError(f"AWS_CA_BUNDLE cannot be read: {error.strerror}. Correct it.") from None
        with self._explained():
            self._store = S3Store(
                address.bucket,
                prefix=address.prefix or None,
                config=config,
                client_options=options,
                # The library's own three minutes would hold up the end of every turn in an outage.
                retry_config={
                    "max_retries": 5,
                    "retry_timeout": timedelta(seconds=15),
                    "backoff": {"init_backoff": timedelta(seconds=0.2), "base": 3},
                },
            )

    async def put(self, key: str, file: IO[bytes]) -> None:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        if size <= _PART:
            with self._explained():
                await self._store.put_async(key, file.read(), use_multipart=False)
            return

        async def chunks() -> AsyncIterator[bytes]:
            while chunk := file.read(_RANGE):
                yield chunk

        await self._put_parts(key, chunks(), size)

    async def read(self, key: str) -> bytes:
        with self._explained():
            return bytes(await (await self._store.get_async(key)).bytes_async())

    async def text(self, key: str) -> str | None:
        with suppress(MissingBlob):
            return (await self.read(key)).decode(errors="replace").strip()
        return None

    async def stream(self, key: str) -> AsyncGenerator[bytes, None]:
        """Of one that is not empty. A range at a time, so no request waits for a slow reader."""
        start, size = 0, 1
        while start < size:
            with self._explained():
                answer = await self._store.get_async(key, options={"range": (start, start + _RANGE)})
                size = answer.meta["size"]
                data = memoryview(await answer.bytes_async())
            start += len(data)
            for at in range(0, len(data), CHUNK):
                yield bytes(data[at : at + CHUNK])

    async def find(self, key: str) -> Object | None:
        with suppress(MissingBlob), self._explained():
            found = await self._store.head_async(key)
            return Object(key, found["size"], found["last_modified"])
        return None

    async def copy(self, source: Object, key: str) -> None:
        if source.size > _MOST_COPIED:
            await self._put_parts(key, self.stream(source.key), source.size)
            return
        with self._explained():
            await self._store.copy_async(source.key, key)

    async def pages(self, folder: str) -> AsyncIterator[list[Object]]:
        """All that is beneath it, at any depth."""
        with self._explained():
            async for page in self._store.list(folder or None, chunk_size=1000):
                yield [Object(each["path"], each["size"], each["last_modified"]) for each in page]

    async def folders(self, folder: str) -> list[str]:
        with self._explained():
            found = await self._store.list_with_delimiter_async(folder or None)
        return [each.rpartition("/")[2] for each in found["common_prefixes"]]

    async def delete(self, keys: Sequence[str]) -> None:
        if keys:
            with self._explained():
                await self._store.delete_async(keys)

    async def try_out(self) -> None:
        # One key for everybody, so that a server which is killed here leaves nothing to pile up.
        try:
            await anext(self.pages("check"), None)  # first: a write makes some servers create the bucket
            await self.put("check/probe", io.BytesIO(b"quor"))
            await self.text("check/probe")  # it is gone if another server is trying too
            await self.delete(["check/probe"])
        except MissingBlob:
            raise BlobError(
                f"{self.address} was not found. Check the bucket's name, and that AWS_ENDPOINT_URL is S3's."
            ) from None

    async def _put_parts(self, key: str, chunks: AsyncIterator[bytes], size: int) -> None:
        """The library aborts an upload whose source fails, but leaves the parts of one that is cancelled."""
        wanted = True

        async def while_wanted() -> AsyncIterator[bytes]:
            async for chunk in chunks:
                if not wanted:
                    raise BlobError("The upload was cancelled.")
                yield chunk

        async def upload() -> None:
            part = max(_PART, size // _MOST_PARTS + 1)
            with self._explained():
                await self._store.put_async(key, while_wanted(), chunk_size=part, max_concurrency=3)

        async with self._large:
            uploading = asyncio.create_task(upload())
            try:
                await asyncio.shield(uploading)
            except asyncio.CancelledError:
                wanted = False
                await asyncio.gather(uploading, return_exceptions=True)
                raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The library's text is never passed on: it quotes the answer, which can quote the credentials."""
        try:
            yield
        except BlobError:
            raise
        except (BaseError, FileNotFoundError) as error:
            said = str(error).replace(f"/{self.address.bucket}/{self.address.prefix}", "")
            cause = next((cause for sign, cause in _CAUSES.items() if re.search(sign, said)), None)
            if not cause and isinstance(error, FileNotFoundError):
                raise MissingBlob(f"A stored file is missing from {self.address}.") from None
            if not cause:
                code = re.search(r"<Code>(\w{1,60})</Code>", said) or re.search(r"code: (\d{3})", said)
                cause = (
                    f"it answered {code[1]}. Check that AWS_ENDPOINT_URL is S3's, and that server's log."
                    if code
                    else "the request failed. Check AWS_ENDPOINT_URL and the other AWS_ variables."
                )
            raise BlobError(f"{self.address} could not be used: {cause}") from None
