"""The choices are read from the database at each use, so a change holds at once on every server."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import JSON, Column, Connection, String, Table

from quor.store import Database, metadata

MOST_INSTRUCTIONS = 8000
"""Characters. Every request to a model carries them."""

Sharers = Literal["admins", "everyone"]
_Days = Annotated[int, Field(ge=1, le=36500)]
_Bytes = Annotated[int, Field(ge=1, le=1 << 44)]

choices = Table(
    "organization_choices",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", JSON, nullable=False),
)


class UploadChoices(BaseModel):
    """Each has the name of the setting that it overrides. Null leaves it to that setting."""

    model_config = ConfigDict(extra="forbid")

    attachment_size: _Bytes | None = None
    attachment_count: int | None = Field(default=None, ge=0, le=10_000)
    attachment_total: _Bytes | None = None
    library_size: _Bytes | None = None
    library_count: int | None = Field(default=None, ge=1, le=100_000)
    library_total: _Bytes | None = None
    knowledge_size: _Bytes | None = None
    knowledge_total: _Bytes | None = None


class RetentionPolicy(BaseModel):
    """In days. Null keeps for ever."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True, extra="forbid")

    sessions: _Days | None = None
    checkpoints: _Days | None = None
    audit: _Days | None = None


class Choices(BaseModel):
    instructions: str = ""
    uploads: UploadChoices = UploadChoices()
    retention: RetentionPolicy = RetentionPolicy()
    skill_sharers: Sharers = "admins"
    """Who may share a Skill with the whole organization."""
    skills_off: list[str] = []
    """Built-in ones, by id."""


class Organization:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def choices(self) -> Choices:
        return await self._database.read(_read)

    async def upload_limits(self, of: Literal["attachment", "library", "knowledge"]) -> dict[str, int]:
        """Those that an admin has set, as `size`, `count` and `total`."""
        chosen = (await self.choices()).uploads.model_dump(exclude_none=True)
        return {name.removeprefix(f"{of}_"): value for name, value in chosen.items() if name.startswith(of)}

    async def change(self, name: str, to: Callable[[Choices], object]) -> Choices:
        """Sets one field to what `to` makes of the present choices, and returns those."""

        def store(connection: Connection) -> Choices:
            before = _read(connection)
            value = Choices.model_validate({name: to(before)}).model_dump(mode="json")[name]
            if not connection.execute(choices.update().filter_by(name=name).values(value=value)).rowcount:
                connection.execute(choices.insert().values(name=name, value=value))
            return before

        return await self._database.write(store)


def _read(connection: Connection) -> Choices:
    return Choices.model_validate({row.name: row.value for row in connection.execute(choices.select())})
