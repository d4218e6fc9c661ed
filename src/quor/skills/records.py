"""A Skill's row, and who may see and change it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import JSON, Column, ColumnElement, ForeignKey, String, Table

from quor.accounts import User, groups_of
from quor.store import Moment, metadata

Scope = Literal["private", "group", "organization"]

skills = Table(
    "skills",
    metadata,
    Column("id", String, primary_key=True),
    Column("owner_id", String, ForeignKey("users.id"), index=True),  # null if added in the server's terminal
    Column("name", String, nullable=False),
    Column("description", String, nullable=False),
    Column("problem", String, nullable=False),
    Column("scope", String, nullable=False),
    Column("group_id", String, ForeignKey("groups.id", ondelete="SET NULL")),
    Column("origin", String, nullable=False),
    Column("version", String, nullable=False),  # names the blobs that hold its files
    Column("files", JSON, nullable=False),
    Column("updated_at", Moment, nullable=False),
)


class SkillFile(BaseModel):
    path: str
    size: int
    digest: str
    executable: bool


class Skill(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)

    id: str
    name: str
    description: str
    problem: str = ""
    """Why it cannot be used, if it cannot."""
    built_in: bool = False
    scope: Scope = "organization"
    group_id: str | None = None
    owner_id: str | None = None
    author: str = ""
    origin: str = ""
    """Where it was imported from."""
    version: str = ""
    """Changes with its files."""
    updated_at: datetime | None = None
    editable: bool = False
    """By the caller."""
    active: bool = True
    """The caller's sessions have it: it has no problem, and no other of its name comes first."""


def usable_by(user_id: str | None) -> ColumnElement[bool]:
    in_group = (skills.c.scope == "group") & skills.c.group_id.in_(groups_of(user_id))
    return (skills.c.owner_id == user_id) | (skills.c.scope == "organization") | in_group


def may_edit(user: User | None, skill: Skill) -> bool:
    """None stands for whoever runs commands on the server's machine."""
    if skill.built_in:
        return False
    return user is None or skill.owner_id == user.id or (user.role == "admin" and skill.scope != "private")
