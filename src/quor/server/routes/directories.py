"""Working directories."""

from typing import Literal

from pydantic import Field

from quor.accounts import User
from quor.errors import QuorError
from quor.runtime import Runtime
from quor.server.routes.my_sandbox import WHILE_RUNNING
from quor.server.routing import Routes
from quor.server.state import Caller, OwnDirectory, Quor
from quor.workspaces import Availability, Directory, DirectoryName, DirectorySettings, SandboxStatus

router = Routes(prefix="/directories", tags=["directories"])


class NewDirectory(DirectorySettings):
    name: DirectoryName


class DirectoryChange(DirectorySettings):
    """What is left out stays as it is."""

    name: DirectoryName | None = Field(default=None, description="Only what it is shown as.")


class DirectoryInfo(Directory):
    location: str = Field(description="Its path inside its sandbox.")
    availability: Availability
    sandbox: SandboxStatus
    model_status: Literal["available", "unavailable", "no default"]
    sessions: int


def _model_status(model: str | None, offered: set[str]) -> str:
    if model is None:
        return "available" if offered else "no default"
    return "available" if model in offered else "unavailable"


async def _describe(quor: Runtime, directories: list[Directory]) -> list[DirectoryInfo]:
    offered, described = {offer.id for offer in await quor.catalogue.for_users()}, []
    for each in directories:
        workspace = quor.places.directory(each.id, each.owner_id)
        facts = {"location": each.path, "availability": await workspace.availability()}
        facts["sandbox"] = await workspace.status_anywhere()
        facts["model_status"] = _model_status(each.model, offered)
        if (await quor.my_sandboxes.standings.of(each.owner_id)).status != "running":
            facts["availability"] = "unknown"
        count = len(await quor.sessions.in_directory(each.id))
        described.append(DirectoryInfo.model_validate({**each.model_dump(), **facts, "sessions": count}))
    return described


async def _check(quor: Runtime, caller: User, wanted: DirectorySettings, before: DirectorySettings) -> None:
    """Only what is newly chosen: a Skill or a model may have gone since it was saved."""
    if wanted.model and wanted.model != before.model:
        await quor.catalogue.require_offered(wanted.model)
    await quor.skills.pick(
        caller, [name for name in wanted.skills or () if name not in (before.skills or ())]
    )
    for name in set(wanted.mcp_servers or ()) - set(before.mcp_servers or ()):
        if not (await quor.apps.registry.get(name)).definition.mcp:
            raise QuorError(f"{name} is an App, which every directory has. Name only MCP servers.")


@router.get("")
async def list_directories(quor: Quor, caller: Caller) -> list[DirectoryInfo]:
    """Each one's folder is looked for afresh."""
    return await _describe(quor, await quor.places.directories.of(caller.id))


@router.post("", dependencies=WHILE_RUNNING)
async def create_directory(new: NewDirectory, quor: Quor, caller: Caller) -> DirectoryInfo:
    await _check(quor, caller, new, DirectorySettings())
    owner_id = caller.id or (await quor.users.reserve_operator()).id
    directory = await quor.places.directories.create(owner_id, new.name, new)
    await quor.places.directory(directory.id, owner_id).recover()
    return (await _describe(quor, [directory]))[0]


@router.get("/{directory_id}")
async def get_directory(directory: OwnDirectory, quor: Quor) -> DirectoryInfo:
    return (await _describe(quor, [directory]))[0]


@router.patch("/{directory_id}", dependencies=WHILE_RUNNING)
async def change_directory(
    change: DirectoryChange, directory: OwnDirectory, quor: Quor, caller: Caller
) -> DirectoryInfo:
    """Skills and MCP servers hold from the next turn, and the model for sessions started from now on."""
    await _check(quor, caller, change, directory)
    values = change.model_dump(exclude_unset=True, exclude=set() if change.name else {"name"})
    await quor.places.directories.change(directory.id, values)
    return (await _describe(quor, [await quor.places.directories.get(directory.id)]))[0]


@router.delete("/{directory_id}", status_code=204, dependencies=WHILE_RUNNING)
async def delete_directory(directory: OwnDirectory, quor: Quor) -> None:
    """With its files, its checkpoints and its sessions."""
    await quor.worker.delete_directory(directory)
