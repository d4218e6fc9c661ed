"""A backup's format: a gzipped tar that is written and read in one pass.

manifest.json          the format, and the revision of the tables
secret.keys            unless they were left out
tables/NAME/N.jsonl    rows, a few megabytes to a member; a table comes after those that it points at
blobs/SET…/DIGEST
end                    so that an archive which stops between two members is not taken for whole
"""

import gzip
import re
import tarfile
import zlib
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, NamedTuple

from pydantic import BaseModel

from quor.errors import QuorError

FORMAT = 1
MANIFEST, KEYS, END = "manifest.json", "secret.keys", "end"
_NAME = re.compile(
    r"manifest\.json|secret\.keys|end|tables/\w+/\d+\.jsonl|blobs(/\w[\w.-]{0,99}){1,8}/[0-9a-f]{64}",
    re.ASCII,
)


class Manifest(BaseModel):
    format: int
    release: str
    revision: str
    made_at: datetime
    keys: bool


class Entry(NamedTuple):
    name: str
    content: IO[bytes]


class Damaged(QuorError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"The backup is damaged, or is not Quor's ({cause}). Use another copy.")


class Writer:
    """`tarfile` would keep a record of every member, and cannot take contents as they come."""

    def __init__(self, file: gzip.GzipFile) -> None:
        self._file = file

    def add(self, name: str, content: bytes) -> None:
        with self._member(name, len(content)):
            self._file.write(content)

    async def add_stream(self, name: str, size: int, chunks: AsyncIterable[bytes]) -> None:
        with self._member(name, size):
            async for chunk in chunks:
                self._file.write(chunk)

    @contextmanager
    def _member(self, name: str, size: int) -> Iterator[None]:
        if not _NAME.fullmatch(name):
            raise QuorError(f"{name!a} is not a name that Quor gives. Move it out of QUOR_HOME.")
        header = tarfile.TarInfo(name)
        header.size, header.mode, header.mtime = size, 0o600, int(datetime.now().astimezone().timestamp())
        self._file.write(header.tobuf())
        start = self._file.tell()
        yield
        if self._file.tell() - start != size:
            raise QuorError(f"{name} changed while it was read. Back up again.")
        self._file.write(bytes(-size % tarfile.BLOCKSIZE))


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:
        yield (writer := Writer(packed))
        writer.add(END, b"")
        packed.write(bytes(2 * tarfile.BLOCKSIZE))


def entries(file: IO[bytes]) -> Iterator[Entry]:
    """Nothing that it gives can be trusted until it has run out: the checksum comes last."""
    with gzip.GzipFile(fileobj=file) as packed, tarfile.open(fileobj=packed, mode="r|") as tar:
        while (member := tar.next()) and member.name != END:
            tar.members.clear()  # type: ignore[attr-defined]
            if member.type != tarfile.REGTYPE or not _NAME.fullmatch(member.name):
                raise Damaged(f"it holds {member.name[:200]!a}, which a backup never does")
            content = tar.extractfile(member)
            assert content
            yield Entry(member.name, content)
        if not member:
            raise Damaged("it ends early")
        while packed.read(1 << 20):
            pass


@contextmanager
def explaining_damage() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise Damaged("it ends early") from None
    except (gzip.BadGzipFile, zlib.error, tarfile.TarError) as error:
        raise Damaged(error) from None
