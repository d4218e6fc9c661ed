"""Skills: importing, writing and sharing them."""

from contextlib import suppress

from fastapi import Request
from pydantic import BaseModel, Field

from quor.errors import QuorError
from quor.server import uploads
from quor.server.downloads import Download, download
from quor.server.guard import MAX_BODY
from quor.server.routes.files import inside
from quor.server.routing import Routes
from quor.server.state import Caller, OwnSession, Quor, ShownSandbox
from quor.skills import MOST_BYTES, Scope, Skill, SkillFile, find_bundles, from_git, from_upload
from quor.workspaces import pack

router = Routes(tags=["skills"])


class SkillDetail(Skill):
    files: list[SkillFile]


class Repository(BaseModel):
    url: str = Field(max_length=2000, description="Of a git repository, or of a folder in it.")


class SkillText(BaseModel):
    text: str


class SkillEdit(SkillText):
    version: str | None = Field(default=None, description="The one that was edited. 409 if there is a newer.")


class SkillSharing(BaseModel):
    scope: Scope
    group_id: str | None = None


@router.get("/skills")
async def list_skills(quor: Quor, caller: Caller) -> list[Skill]:
    """The caller's own, those shared with them, and the built-in ones."""
    return [each.skill for each in await quor.skills.of(caller)]


@router.post("/skills", openapi_extra=uploads.OPENAPI)
async def import_skills(request: Request, quor: Quor, caller: Caller, replace: bool = False) -> list[Skill]:
    """From ZIPs, a SKILL.md, or a folder's files under their paths. Every Skill found is added, as private.
    409 if the caller has another of the same name, unless `replace`."""
    files = uploads.IncomingFiles(request, MOST_BYTES, "Skills")
    async with from_upload(quor.scratch, files.each()) as bundles:
        return await quor.skills.add(caller, bundles, replace=replace)


@router.post("/skills/from-git")
async def clone_skills(source: Repository, quor: Quor, caller: Caller, replace: bool = False) -> list[Skill]:
    async with from_git(quor.scratch, quor.apps.access_for(caller.id), source.url) as bundles:
        return await quor.skills.add(caller, bundles, source.url, replace=replace)


@router.post("/skills/from-text")
async def write_skill(written: SkillText, quor: Quor, caller: Caller) -> Skill:
    """A new one, from the text of its SKILL.md."""
    return await quor.skills.write(caller, written.text)


@router.post("/sessions/{session_id}/skills")
async def save_skills(
    path: str, session: OwnSession, sandbox: ShownSandbox, quor: Quor, caller: Caller, replace: bool = False
) -> list[Skill]:
    """From a folder in the session's workspace."""
    bundles = await find_bundles(sandbox, inside(path), path.rpartition("/")[2] or "The workspace")
    return await quor.skills.add(caller, bundles, replace=replace)


@router.get("/skills/{skill_id}")
async def get_skill(skill_id: str, quor: Quor, caller: Caller) -> SkillDetail:
    stored = await quor.skills.get(caller, skill_id)
    return SkillDetail(**stored.skill.model_dump(), files=stored.files)


@router.patch("/skills/{skill_id}", status_code=204)
async def share_skill(skill_id: str, sharing: SkillSharing, quor: Quor, caller: Caller) -> None:
    await quor.skills.share(caller, skill_id, sharing.scope, sharing.group_id)
    quor.gateway.note_change(caller.id, f"Skill {skill_id}: now {sharing.scope}")


@router.delete("/skills/{skill_id}", status_code=204)
async def delete_skill(skill_id: str, quor: Quor, caller: Caller) -> None:
    await quor.skills.delete(caller, skill_id)


@router.post("/skills/{skill_id}/copy")
async def copy_skill(skill_id: str, quor: Quor, caller: Caller) -> Skill:
    """The caller's own copy, which their sessions then have in place of the original."""
    return await quor.skills.copy(caller, skill_id)


@router.get("/skills/{skill_id}/archive", response_class=Download, status_code=200)
async def download_skill(skill_id: str, quor: Quor, caller: Caller) -> Download:
    stored = await quor.skills.get(caller, skill_id)
    name = stored.skill.name
    return download(pack(each._replace(path=f"{name}/{each.path}") for each in stored.members), f"{name}.zip")


@router.get("/skills/{skill_id}/files/{path:path}")
async def read_skill_file(skill_id: str, path: str, quor: Quor, caller: Caller) -> SkillText:
    stored = await quor.skills.get(caller, skill_id)
    if not any(file.path == path and file.size > MAX_BODY // 2 for file in stored.files):
        with suppress(UnicodeDecodeError):
            return SkillText(text=(await stored.read(path)).decode())
    raise QuorError(f"{path} is not text, or is too long to edit here. Download the Skill instead.")


@router.put("/skills/{skill_id}/files/{path:path}")
async def write_skill_file(skill_id: str, path: str, written: SkillEdit, quor: Quor, caller: Caller) -> Skill:
    return await quor.skills.edit(caller, skill_id, path, written.text, written.version)


@router.delete("/skills/{skill_id}/files/{path:path}")
async def delete_skill_file(skill_id: str, path: str, quor: Quor, caller: Caller) -> Skill:
    return await quor.skills.edit(caller, skill_id, path, None)
