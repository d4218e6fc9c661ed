"""Encrypts secrets for the database. The key lives apart, so the database alone gives none away."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select
from sqlalchemy.exc import IntegrityError

from quor.store.database import Database, StoreError
from quor.store.ties import key_check

_VARIABLE = "QUOR_SECRET_KEYS"


def new_key() -> str:
    return Fernet.generate_key().decode()


def given_keys() -> list[bytes]:
    """Those in the environment. The first seals, and all open."""
    return _checked(os.fsencode(os.environ.get(_VARIABLE, "")).replace(b",", b" ").split(), _VARIABLE)


class Vault:
    def __init__(self, path: Path) -> None:
        """The file holds one key a line, the newest first. It is not used if keys are given."""
        self._path = path
        self._given = given_keys()
        self.from_environment = bool(self._given)
        self.source = _VARIABLE if self._given else str(path)

    def seal(self, secret: str) -> str:
        return Fernet(self._keys(make=True)[0]).encrypt(secret.encode()).decode()

    def open(self, sealed: str) -> str:
        if (secret := _opened(self._keys(), sealed)) is None:
            raise StoreError(
                f"A saved secret does not match the key in {self.source}. "
                "Put the key that sealed it back, or enter the secret again."
            )
        return secret

    def keys(self) -> bytes:
        """As a file would hold them, for a backup."""
        return b"".join(key + b"\n" for key in self._keys(make=True))

    async def require_fit(self, database: Database, *, thorough: bool = False) -> None:
        """Raises unless these are the database's keys. When `thorough`, they must open every secret."""
        check = await database.value(select(key_check.c.sealed_key))
        shut = await database.read(self._shut) if thorough or not check else []
        if shut or (check and _opened(self._keys(), check) is None):
            keys = self._keys()
            cause = f"The keys in {self.source} do not open" if keys else f"{self.source} has no key to open"
            raise StoreError(
                f"{cause} this database's secrets. Give every server all the keys in {_VARIABLE}, or put "
                "secret.keys back. If they are lost for good, run `quor admin forget-secrets`."
            )
        if not check:
            with suppress(IntegrityError):  # another server was first
                await database.execute(key_check.insert().values(id=1, sealed_key=self.seal("quor")))
            await self.require_fit(database)

    def rotate(self, connection: Connection) -> int:
        """Seals every secret with a new key, inside the caller's transaction, and returns how many.

        The key before it stays in the file, so a crash here, or a server that is sealing, loses nothing.
        Where keys are given, the first of them is taken for the new one.
        """
        sealed = _all_sealed(connection)
        secrets = [self.open(old) for _, old in sealed]
        if not self._given:
            first, *others = self._keys(make=True)
            needed = [key for key in others if any(_opened([key], old) is not None for _, old in sealed)]
            fresh = self._path.with_suffix(".new")
            with open(os.open(fresh, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                file.write(b"\n".join([Fernet.generate_key(), first, *needed]) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            fresh.replace(self._path)
        for (table, old), secret in zip(sealed, secrets, strict=True):
            connection.execute(
                table.update().where(table.c.sealed_key == old).values(sealed_key=self.seal(secret))
            )
        return sum(table.name != key_check.name for table, _ in sealed)

    def forget_shut(self, connection: Connection) -> int:
        """Removes the secrets that these keys do not open, and returns how many."""
        shut = self._shut(connection)
        for table, sealed in shut:
            change = table.update().values(sealed_key=None) if table.c.sealed_key.nullable else table.delete()
            connection.execute(change.where(table.c.sealed_key == sealed))
        return sum(table.name != key_check.name for table, _ in shut)

    def _shut(self, connection: Connection) -> list[tuple[Table, str]]:
        found, keys = _all_sealed(connection), self._keys()
        return [(table, sealed) for table, sealed in found if _opened(keys, sealed) is None]

    def _keys(self, *, make: bool = False) -> list[bytes]:
        if self._given or not (make or self._path.exists()):
            return self._given
        with open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            keys = file.read().split()
            if make and not keys:
                keys = [Fernet.generate_key()]
                file.write(keys[0] + b"\n")
                file.flush()
                os.fsync(file.fileno())
        return _checked(keys, self.source)


def _checked(keys: list[bytes], source: str) -> list[bytes]:
    for number, key in enumerate(keys, 1):
        try:
            Fernet(key)
        except ValueError:
            raise StoreError(
                f"Key {number} in {source} is not a key. `quor admin new-key` makes one, of 44 characters."
            ) from None
    return keys


def _all_sealed(connection: Connection) -> list[tuple[Table, str]]:
    """The database is asked for its tables, since a command need not have imported them all."""
    tables = [
        Table(name, MetaData(), Column("sealed_key", String, nullable=column["nullable"]))
        for (_, name), columns in inspect(connection).get_multi_columns().items()
        for column in columns
        if column["name"] == "sealed_key"
    ]
    return [(table, old) for table in tables for old in connection.scalars(select(table.c.sealed_key)) if old]


def _opened(keys: list[bytes], sealed: str) -> str | None:
    with suppress(InvalidToken):
        return MultiFernet(map(Fernet, keys)).decrypt(sealed).decode() if keys else None
    return None
