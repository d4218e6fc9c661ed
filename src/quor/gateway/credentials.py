"""Secrets that the gateway adds to requests, and removes from what comes back."""

import base64
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, SecretStr

from quor.errors import NotFound
from quor.gateway.errors import GatewayError
from quor.gateway.masking import SHORTEST, spellings_of
from quor.gateway.policy import RuleText
from quor.gateway.rules import Rule
from quor.gateway.tables import credentials
from quor.store import Database, Vault, new_id, now

_NOT_FOR_SECRETS = ("host", "content-length", "transfer-encoding", "connection", "upgrade", "accept-encoding")


class _Described(BaseModel):
    name: str = Field(max_length=100, pattern=r"\S")
    rule: RuleText = Field(description="The requests that get it, such as `GET,POST api.example.com/v1`.")
    kind: Literal["bearer", "basic", "header"] = Field(default="bearer", description="git takes `basic`.")
    header: str = Field(
        default="Authorization", pattern=r"^[A-Za-z0-9_-]{1,64}$", description="For `header`."
    )
    username: str = Field(default="", max_length=200, pattern=r"^[^:]*$", description="For `basic`.")


class NewCredential(_Described):
    secret: SecretStr = Field(max_length=8192)


class CredentialInfo(_Described):
    id: str
    created_at: datetime


@dataclass(frozen=True)
class Credential:
    rule: Rule
    header: bytes
    value: bytes = field(repr=False)
    spellings: frozenset[bytes] = field(repr=False)
    """The ways in which a response might repeat the secret."""
    private_data: bool = True


def make_credential(
    rule: Rule, secret: str, kind: str, header: str = "", username: str = "", *, private_data: bool = True
) -> Credential:
    pair = base64.b64encode(f"{username}:{secret}".encode()).decode()
    value = {"bearer": f"Bearer {secret}", "basic": f"Basic {pair}", "header": secret}[kind]
    name = header if kind == "header" else "Authorization"
    masked = spellings_of(secret or username)  # a token can be the user name
    if kind == "basic":
        masked |= spellings_of(pair.rstrip("="))
    return Credential(rule, name.encode(), value.encode(), masked, private_data)


class Credentials:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault

    async def add(self, new: NewCredential) -> CredentialInfo:
        secret = new.secret.get_secret_value().strip()
        if len(secret) < SHORTEST or not secret.isprintable():
            raise GatewayError(f"A secret is one line of at least {SHORTEST} characters.")
        if new.header.lower() in _NOT_FOR_SECRETS:
            raise GatewayError(
                f"{new.header} is part of HTTP itself. Name the header that the service documents."
            )
        info = CredentialInfo(id=new_id(), created_at=now(), **new.model_dump(exclude={"secret"}))
        await self._database.execute(
            credentials.insert().values(**info.model_dump(), sealed_key=self._vault.seal(secret))
        )
        return info

    async def all(self) -> list[CredentialInfo]:
        return [
            CredentialInfo(**row)
            for row in await self._database.rows(credentials.select().order_by(credentials.c.name))
        ]

    async def remove(self, credential_id: str) -> CredentialInfo:
        for info in await self.all():
            if info.id == credential_id:
                await self._database.execute(credentials.delete().where(credentials.c.id == credential_id))
                return info
        raise NotFound("There is no such credential.")

    async def unsealed(self) -> list[Credential]:
        """The one with the longest path first, and of equals the newest."""
        rows = await self._database.rows(credentials.select().order_by(credentials.c.created_at.desc()))
        found = [
            make_credential(
                Rule.parse(row["rule"]),
                self._vault.open(row["sealed_key"]),
                row["kind"],
                row["header"],
                row["username"],
            )
            for row in rows
        ]
        return sorted(found, key=lambda credential: -len(credential.rule.path))
