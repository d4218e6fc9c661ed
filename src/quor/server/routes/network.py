"""The organization's network policy and credentials."""

from pydantic import BaseModel, Field

from quor.gateway import CredentialInfo, NetworkMode, NewCredential, Policy
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(tags=["network"])
admin_router = Routes(prefix="/admin", tags=["admin"])


class Network(BaseModel):
    mode: NetworkMode = Field(description="The widest that a session can have.")


class PolicyView(BaseModel):
    policy: Policy
    host_registries: list[str] = Field(description="What the server's own pip and npm use. Always allowed.")


@router.get("/network")
async def get_network(quor: Quor) -> Network:
    return Network(mode=(await quor.gateway.policy()).mode)


@admin_router.get("/policy")
async def get_policy(quor: Quor) -> PolicyView:
    rules = (await quor.gateway.registries()).rules
    return PolicyView(policy=await quor.gateway.policy(), host_registries=list(map(str, rules)))


@admin_router.put("/policy")
async def set_policy(policy: Policy, caller: Caller, quor: Quor) -> Policy:
    """Network rules hold at once, on open connections too. Folders and programs change for each sandbox
    when it next starts."""
    await quor.gateway.set_policy(policy, caller.id)
    return policy


@admin_router.get("/credentials")
async def list_credentials(quor: Quor) -> list[CredentialInfo]:
    return await quor.gateway.credentials.all()


@admin_router.post("/credentials")
async def add_credential(new: NewCredential, caller: Caller, quor: Quor) -> CredentialInfo:
    """Every user's sessions can then make the requests that its rule covers. It is never shown again."""
    added = await quor.gateway.credentials.add(new)
    quor.gateway.note_change(caller.id, f"credential added: {added.name}, for {added.rule}")
    await quor.gateway.review_all()
    return added


@admin_router.delete("/credentials/{credential_id}", status_code=204)
async def remove_credential(credential_id: str, caller: Caller, quor: Quor) -> None:
    removed = await quor.gateway.credentials.remove(credential_id)
    quor.gateway.note_change(caller.id, f"credential removed: {removed.name}")
    await quor.gateway.review_all()
