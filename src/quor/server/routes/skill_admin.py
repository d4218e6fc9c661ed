"""Skills as an admin governs them."""

from typing import Literal

from pydantic import BaseModel, Field

from quor.organization import Sharers
from quor.server.paging import Found, Searched
from quor.server.routes.skills import SkillText
from quor.server.routing import Routes
from quor.server.state import Caller, Quor
from quor.skills import BuiltInSkill, SharedSkill

router = Routes(tags=["skills"])
admin_router = Routes(prefix="/admin/skills", tags=["admin"])


class SkillPolicy(BaseModel):
    sharers: Sharers = Field(description="Who may share a Skill with the whole organization.")


class SkillSwitch(BaseModel):
    enabled: bool


class Resharing(BaseModel):
    scope: Literal["private", "organization"]


@router.get("/skill-policy")
async def get_skill_policy(quor: Quor) -> SkillPolicy:
    return SkillPolicy(sharers=(await quor.organization.choices()).skill_sharers)


@admin_router.put("/policy", status_code=204)
async def set_skill_policy(policy: SkillPolicy, quor: Quor, caller: Caller) -> None:
    """What is shared already stays so."""
    await quor.organization.change("skill_sharers", lambda _: policy.sharers)
    who = "only admins" if policy.sharers == "admins" else "every member"
    quor.gateway.note_change(caller.id, f"Skills: {who} may share with the whole organization")


@admin_router.get("/built-in")
async def list_built_in_skills(quor: Quor) -> list[BuiltInSkill]:
    return await quor.skill_oversight.built_in()


@admin_router.patch("/built-in/{skill_id}", status_code=204)
async def switch_built_in_skill(skill_id: str, switch: SkillSwitch, quor: Quor, caller: Caller) -> None:
    """One that is off leaves every session at its next turn."""
    skill = await quor.skill_oversight.switch(skill_id, switch.enabled)
    said = "on" if skill.enabled else "off"
    quor.gateway.note_change(caller.id, f"built-in Skill {skill.name}: turned {said}")


@admin_router.get("/shared")
async def list_shared_skills(wanted: Searched, quor: Quor) -> Found[SharedSkill]:
    """With any group or with the organization, by name."""
    entries, total = await quor.skill_oversight.shared(wanted.search, wanted.offset, wanted.limit)
    return Found(entries=entries, total=total)


@admin_router.get("/shared/{skill_id}")
async def read_shared_skill(skill_id: str, quor: Quor) -> SkillText:
    """Its SKILL.md."""
    return SkillText(text=await quor.skill_oversight.instructions(skill_id))


@admin_router.patch("/shared/{skill_id}", status_code=204)
async def reshare_skill(skill_id: str, sharing: Resharing, quor: Quor, caller: Caller) -> None:
    """Withdraws it, or gives it to everyone. Its owner keeps it."""
    await quor.skill_oversight.reshare(caller, skill_id, sharing.scope)
    said = "withdrawn" if sharing.scope == "private" else "shared with the organization"
    quor.gateway.note_change(caller.id, f"Skill {skill_id}: {said}")
