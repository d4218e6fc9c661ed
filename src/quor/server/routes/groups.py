"""Groups: admins make them, and members share with their own."""

from pydantic import BaseModel, Field

from quor.accounts import Group, GroupName
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(tags=["groups"])
admin_router = Routes(prefix="/admin/groups", tags=["admin"])


class GroupDraft(BaseModel):
    name: GroupName
    members: list[str] = Field(default=[], max_length=10_000)


@router.get("/groups")
async def list_groups(quor: Quor, caller: Caller) -> list[Group]:
    """Those that the caller is in; for an admin, all."""
    return await (quor.groups.all() if caller.role == "admin" else quor.groups.of(caller.id))


@admin_router.post("")
async def add_group(draft: GroupDraft, quor: Quor, caller: Caller) -> Group:
    group = await quor.groups.save(None, draft.name, draft.members)
    quor.gateway.note_change(caller.id, f"group {group.name}: added, with {len(group.members)} members")
    return group


@admin_router.put("/{group_id}")
async def change_group(group_id: str, draft: GroupDraft, quor: Quor, caller: Caller) -> Group:
    group = await quor.groups.save(group_id, draft.name, draft.members)
    quor.gateway.note_change(caller.id, f"group {group.name}: changed, with {len(group.members)} members")
    return group


@admin_router.delete("/{group_id}", status_code=204)
async def delete_group(group_id: str, quor: Quor, caller: Caller) -> None:
    """What was shared with it is then its owner's alone."""
    await quor.groups.delete(group_id)
    quor.gateway.note_change(caller.id, f"group {group_id}: removed")
