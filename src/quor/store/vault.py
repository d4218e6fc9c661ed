"""Encrypts secrets for the database. The key lives apart, so the database alone gives none away."""

import fcntl
import os
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from quor.store.database import StoreError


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
