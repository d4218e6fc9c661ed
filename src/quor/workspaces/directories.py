"""Working directories: named workspaces with settings of their own, which sessions can share."""

import re
import unicodedata
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import JSON, Column, Connection, ForeignKey, String, Table, Text, UniqueConstraint, select

from quor.errors import NotFound, TooLarge
from quor.guest.places import HOME
from quor.store import Database, Moment, metadata, new_id, now

MOST_DIRECTORIES = 200
DirectoryName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]

directories = Table(
    "directories",
    metadata,
    Column("id", String, primary_key=True),  # also its workspace's
    Column("owner_id", String, ForeignKey("users.id"), nullable=False),
    Column("name", String, nullable=False),
    Column("folder", String, nullable=False),
    Column("model", String),
    Column("skills", JSON(none_as_null=True)),
    Column("mcp_servers", JSON(none_as_null=True)),
    Column("setup_script", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("owner_id", "folder"),
)


class DirectorySettings(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    model: str | None = None
    """Null inherits the default."""
    skills: list[str] | None = Field(default=None, max_length=1000)
    """By name. Null is all that its owner has."""
    mcp_servers: list[str] | None = Field(default=None, max_length=1000)
    """By id. Null is all."""
    setup_script: str = Field(default="", max_length=50_000)
    """Run with bash before the first turn, and again after it is changed."""


class Directory(DirectorySettings):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: str
    owner_id: str
    name: str
    folder: str
    """From the name that it was given first."""
    created_at: datetime

    @property
    def path(self) -> str:
        """Inside its sandbox, where it leads to /workspace."""
        return f"{HOME}/{self.folder}"


class Directories:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, owner_id: str) -> list[Directory]:
        rows = await self._database.rows(directories.select().filter_by(owner_id=owner_id))
        return sorted((Directory(**row) for row in rows), key=lambda each: each.name.casefold())

    async def get(self, directory_id: str, owner_id: str | None = None) -> Directory:
        """Somebody else's is not found."""
        mine = {"owner_id": owner_id} if owner_id else {}
        for row in await self._database.rows(directories.select().filter_by(id=directory_id, **mine)):
            return Directory(**row)
        raise NotFound("There is no such working directory.")

    async def create(self, owner_id: str, name: str, settings: DirectorySettings) -> Directory:
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower())
        stem = "-".join(words)[:50].rstrip("-") or "directory"

        def insert(connection: Connection) -> Directory:
            taken = set(connection.scalars(select(directories.c.folder).filter_by(owner_id=owner_id)))
            if len(taken) >= MOST_DIRECTORIES:
                raise TooLarge(f"You can have {MOST_DIRECTORIES} working directories. Delete one first.")
            folder = next(each for n in range(1, 999) if (each := stem + f"-{n}" * (n > 1)) not in taken)
            chosen = settings.model_dump(include=set(DirectorySettings.model_fields))
            made = Directory(
                id=new_id(), owner_id=owner_id, name=name, folder=folder, created_at=now(), **chosen
            )
            connection.execute(directories.insert().values(made.model_dump()))
            return made

        return await self._database.write(insert)

    async def change(self, directory_id: str, values: dict[str, object]) -> None:
        if values:
            await self._database.execute(directories.update().filter_by(id=directory_id).values(values))

    async def remove(self, directory_id: str) -> None:
        """Its record alone, once its sessions and files have gone."""
        await self._database.execute(directories.delete().filter_by(id=directory_id))
