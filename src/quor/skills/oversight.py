"""An admin's view of the Skills that reach other people's sessions. Private ones are never in it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, or_, select

from quor.accounts import User
from quor.accounts.tables import groups, users
from quor.errors import Conflict, NotFound
from quor.organization import Organization
from quor.skills.bundles import INSTRUCTIONS
from quor.skills.records import skills
from quor.skills.skills import Skills
from quor.store import Database

_SHARED = (skills.c.scope == "organization") | ((skills.c.scope == "group") & skills.c.group_id.is_not(None))
_NOT_SHARED = "There is no such shared Skill. It may have been withdrawn."


class SharedSkill(BaseModel):
    id: str
    name: str
    description: str
    owner: str | None = Field(description="An email address. Null if it was added in the server's terminal.")
    scope: Literal["group", "organization"]
    group: str | None
    updated_at: datetime


class BuiltInSkill(BaseModel):
    id: str
    name: str
    description: str
    enabled: bool


class SkillOversight:
    def __init__(self, database: Database, keeper: Skills) -> None:
        self._database = database
        self._skills = keeper
        self._organization = Organization(database)

    async def shared(self, search: str, offset: int, limit: int) -> tuple[list[SharedSkill], int]:
        own = [skills.c[name] for name in ("id", "name", "description", "scope", "updated_at")]
        query = select(*own, users.c.email.label("owner"), groups.c.name.label("group"))
        query = query.select_from(skills).outerjoin(users, users.c.id == skills.c.owner_id)
        query = query.outerjoin(groups, groups.c.id == skills.c.group_id).where(_SHARED)
        if search:
            texts = (skills.c.name, users.c.email, groups.c.name)
            query = query.where(or_(*(each.icontains(search, autoescape=True) for each in texts)))
        rows = await self._database.rows(
            query.order_by(skills.c.name, skills.c.id).offset(offset).limit(limit)
        )
        total = await self._database.value(select(func.count()).select_from(query.subquery()))
        return [SharedSkill(**row) for row in rows], total

    async def instructions(self, skill_id: str) -> str:
        for stored in await self._skills.matching(None, _SHARED & (skills.c.id == skill_id)):
            return (await stored.read(INSTRUCTIONS)).decode(errors="replace")
        raise NotFound(_NOT_SHARED)

    async def reshare(self, admin: User, skill_id: str, scope: Literal["private", "organization"]) -> None:
        """Its owner keeps it either way. One with no owner becomes the admin's, or it would be lost."""

        def update(connection: Connection) -> None:
            if not (row := connection.execute(skills.select().where(_SHARED).filter_by(id=skill_id)).first()):
                raise NotFound(_NOT_SHARED)
            owner_id = row.owner_id or (admin.id if scope == "private" else None)
            rivals = skills.c.scope == scope if scope == "organization" else skills.c.owner_id == owner_id
            twin = select(skills.c.id).where(rivals, skills.c.name == row.name, skills.c.id != skill_id)
            if connection.scalar(twin):
                whose = "The organization has" if scope == "organization" else "You have"
                raise Conflict(f"{whose} a Skill named {row.name} already. Rename or remove that one first.")
            change = {"scope": scope, "group_id": None, "owner_id": owner_id}
            connection.execute(skills.update().filter_by(id=skill_id).values(change))

        await self._database.write(update)

    async def built_in(self) -> list[BuiltInSkill]:
        off = (await self._organization.choices()).skills_off
        return [
            BuiltInSkill(**each.skill.model_dump(), enabled=each.skill.id not in off)
            for each in await self._skills.shipped()
        ]

    async def switch(self, skill_id: str, enabled: bool) -> BuiltInSkill:
        if not (skill := next((each for each in await self.built_in() if each.id == skill_id), None)):
            raise NotFound("There is no such built-in Skill.")
        await self._organization.change(
            "skills_off",
            lambda now: [each for each in now.skills_off if each != skill_id] + [skill_id] * (not enabled),
        )
        return skill.model_copy(update={"enabled": enabled})
