"""The caller's repositories on GitHub, to start a session from."""

from typing import Annotated, Any, TypeVar

from fastapi import Query
from pydantic import BaseModel, TypeAdapter, ValidationError

from quor.apps import find_action
from quor.errors import QuorError
from quor.runtime import Runtime
from quor.server.routing import Routes
from quor.server.state import Caller, Quor
from quor.sessions.repositories import repository_name

router = Routes(prefix="/repositories", tags=["repositories"])

_Listed = TypeVar("_Listed")


class Repository(BaseModel):
    full_name: str
    default_branch: str


class Branch(BaseModel):
    name: str


@router.get("")
async def list_repositories(quor: Quor, caller: Caller) -> list[Repository]:
    """The hundred that were last pushed to. It needs the GitHub App to be connected."""
    return await _read(quor, caller.id, list[Repository], "list_repositories", per_page=100)


@router.get("/branches")
async def list_branches(
    quor: Quor, caller: Caller, repository: Annotated[str, Query(max_length=200)]
) -> list[Branch]:
    """The first hundred."""
    path = f"repos/{repository_name(repository)}/branches"
    return await _read(quor, caller.id, list[Branch], "get", path=path, parameters={"per_page": 100})


async def _read(quor: Runtime, user_id: str, shape: type[_Listed], action: str, **arguments: Any) -> _Listed:
    access, app = quor.apps.access_for(user_id), await quor.apps.registry.get("github")
    call = await quor.apps.prepare(access, app, find_action(app, action), arguments)
    try:
        return TypeAdapter(shape).validate_json((await call.send(patience=2)).body)
    except ValidationError:
        raise QuorError("GitHub's answer could not be read. Type the name instead.") from None
