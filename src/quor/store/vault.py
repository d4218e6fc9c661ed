"""Encrypts secrets for the database. The key lives apart, so the database alone gives none away."""

import fcntl
import os
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from sqlalchemy import Connection, select

from quor.store.database import StoreError
from quor.store.schema import metadata


class Vault:
    def __init__(self, path: Path) -> None:
        """The file holds one key a line, the newest first."""
        self._path = path

    def seal(self, secret: str) -> str:
        return self._cipher().encrypt(secret.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._cipher().decrypt(sealed).decode()
        except InvalidToken:
            raise StoreError(
                f"A saved secret does not match the key in {self._path}. "
                "Restore that file from a backup, or enter the secret again."
            ) from None

    def keys(self) -> bytes:
        """The file's contents, for a backup."""
        self._cipher()
        return self._path.read_bytes()

    def rotate(self, connection: Connection) -> int:
        """Seals every secret with a new key, inside the caller's transaction, and returns how many.

        The key before it stays in the file, so a crash here, or a server that is sealing, loses nothing.
        """
        self._cipher()
        tables = [table for table in metadata.sorted_tables if "sealed_key" in table.c]
        sealed = [
            (table, old) for table in tables for old in connection.scalars(select(table.c.sealed_key)) if old
        ]
        secrets = [self.open(old) for _, old in sealed]
        keys = self._path.read_bytes().split()
        needed = [key for key in keys if key == keys[0] or any(_opens(key, old) for _, old in sealed)]
        fresh = self._path.with_suffix(".new")
        with open(os.open(fresh, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(b"\n".join([Fernet.generate_key(), *needed]) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        fresh.replace(self._path)
        for (table, old), secret in zip(sealed, secrets, strict=True):
            connection.execute(
                table.update().where(table.c.sealed_key == old).values(sealed_key=self.seal(secret))
            )
        return len(sealed)

    def _cipher(self) -> MultiFernet:
        with open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            keys = file.read().split()
            if not keys:
                keys = [Fernet.generate_key()]
                file.write(keys[0] + b"\n")
                file.flush()
                os.fsync(file.fileno())
        return MultiFernet(map(Fernet, keys))


def _opens(key: bytes, sealed: str) -> bool:
    try:
        return Fernet(key).decrypt(sealed) is not None
    except InvalidToken:
        return False
