"""Apps as an admin manages them."""

from fastapi import Request
from pydantic import BaseModel, Field, SecretStr

from quor.apps import OTHERWISE, App, NewApi, NewMcpServer, add_api, add_mcp_server
from quor.apps.roster import ConnectedMember
from quor.gateway import Ruling
from quor.server.paging import Found, Searched
from quor.server.routes.apps import AppDetail, AppInfo, callback_url, describe
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(prefix="/admin/apps", tags=["admin"])


class ManagedApp(AppInfo):
    enabled: bool


class OAuthSetUp(BaseModel):
    callback_url: str
    scopes: list[str]
    instructions: str = Field(description="Markdown.")
    client_id: str


class AppSettings(AppDetail, ManagedApp):
    hosts: list[str]
    command: str = Field(description="Of an MCP server that runs in the sandbox.")
    set_up: OAuthSetUp | None
    takes_secret: bool
    has_secret: bool
    otherwise: Ruling = Field(description="For a request that matches no action. Set it as the policy `*`.")


class AppChange(BaseModel):
    enabled: bool | None = None
    client_id: str | None = Field(default=None, max_length=1000)
    secret: SecretStr | None = Field(
        default=None, description="OAuth's client secret, or the one that all users share. Empty removes it."
    )
    policies: dict[str, Ruling] = Field(default={}, description="By action. Those left out stay as they are.")


async def settings_of(app: App, request: Request, quor: Quor, caller: Caller) -> AppSettings:
    definition, oauth = app.definition, app.definition.oauth
    set_up = None
    if oauth:
        set_up = OAuthSetUp(
            callback_url=callback_url(request, quor),
            scopes=oauth.scopes,
            instructions=oauth.set_up,
            client_id=app.client_id,
        )
    return AppSettings(
        **describe(app, (await quor.apps.connections.of(caller.id)).get(app.id)).model_dump(),
        enabled=app.enabled,
        hosts=[host.url for host in definition.places],
        command=definition.mcp.command if definition.mcp else "",
        set_up=set_up,
        takes_secret=definition.takes_secrets,
        has_secret=bool(app.sealed_secret),
        otherwise=app.policies.get(OTHERWISE, "ask"),
    )


@router.get("")
async def list_all_apps(quor: Quor, caller: Caller) -> list[ManagedApp]:
    connections = await quor.apps.connections.of(caller.id)
    return [
        ManagedApp(**describe(app, connections.get(app.id)).model_dump(), enabled=app.enabled)
        for app in await quor.apps.registry.all()
    ]


@router.post("/api")
async def add_custom_app(new: NewApi, request: Request, quor: Quor, caller: Caller) -> AppSettings:
    """From an OpenAPI document, or from a base URL alone. It is enabled at once."""
    app = await add_api(quor.apps, new)
    quor.gateway.note_change(caller.id, f"App {app.id}: added, at {app.definition.hosts[0].url}")
    return await settings_of(app, request, quor, caller)


@router.post("/mcp")
async def add_mcp_app(new: NewMcpServer, request: Request, quor: Quor, caller: Caller) -> AppSettings:
    """Remote, or a command for the sandbox. It is enabled at once."""
    app = await add_mcp_server(quor.apps, new, caller.id, callback_url(request, quor))
    quor.gateway.note_change(
        caller.id, f"MCP server {app.id}: added, as {(new.url or new.command).partition('?')[0]}"
    )
    return await settings_of(app, request, quor, caller)


@router.get("/{app_id}")
async def get_app_settings(app_id: str, request: Request, quor: Quor, caller: Caller) -> AppSettings:
    return await settings_of(await quor.apps.registry.get(app_id, enabled=False), request, quor, caller)


@router.patch("/{app_id}")
async def change_app(
    app_id: str, change: AppChange, request: Request, quor: Quor, caller: Caller
) -> AppSettings:
    secret = None if change.secret is None else change.secret.get_secret_value()
    app = await quor.apps.registry.change(
        app_id, enabled=change.enabled, client_id=change.client_id, secret=secret, policies=change.policies
    )
    said = [f"{name} is {ruling}" for name, ruling in change.policies.items()]
    said += [] if change.enabled is None else ["enabled" if change.enabled else "disabled"]
    said += [f"new {name}" for name in ("client_id", "secret") if getattr(change, name) is not None]
    quor.gateway.note_change(caller.id, f"App {app_id}: {'; '.join(said)}")
    await quor.gateway.review_all()
    return await settings_of(app, request, quor, caller)


@router.get("/{app_id}/connections")
async def list_app_connections(app_id: str, wanted: Searched, quor: Quor) -> Found[ConnectedMember]:
    await quor.apps.registry.get(app_id, enabled=False)
    entries, total = await quor.apps.connections.to(app_id, wanted.search, wanted.offset, wanted.limit)
    return Found(entries=entries, total=total)


@router.delete("/{app_id}/connections/{user_id}", status_code=204)
async def disconnect_member(app_id: str, user_id: str, quor: Quor, caller: Caller) -> None:
    """Quor forgets their credential. They can connect again."""
    await quor.apps.connections.remove(user_id, app_id)
    quor.gateway.note_change(caller.id, f"App {app_id}: disconnected {user_id}")


@router.delete("/{app_id}", status_code=204)
async def remove_app(app_id: str, quor: Quor, caller: Caller) -> None:
    """With every user's connection to it. One from the catalogue goes back to how it came."""
    await quor.apps.registry.remove(app_id)
    quor.gateway.note_change(caller.id, f"App {app_id}: removed")
    await quor.gateway.review_all()
