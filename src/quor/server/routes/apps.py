"""Apps as a user meets them: which there are, and connecting to one."""

from typing import Literal

from fastapi import Request
from pydantic import BaseModel, Field, SecretStr

from quor.apps import App, Connection, Effect
from quor.gateway import Ruling
from quor.runtime import Runtime
from quor.server.routing import Routes
from quor.server.state import Caller, Quor, site_address

router = Routes(prefix="/apps", tags=["apps"])

CALLBACK = "/apps/callback"  # a place in the page, which then calls the route of the same name


class ActionInfo(BaseModel):
    name: str
    summary: str
    effect: Effect
    policy: Ruling
    default_policy: Ruling


class AppInfo(BaseModel):
    id: str
    title: str
    description: str
    kind: Literal["catalogue", "custom", "mcp"]
    status: Literal["connected", "expired", "disconnected", "shared"] = Field(
        description="`shared`: it needs no sign-in of the user's own."
    )
    account: str
    oauth: bool = Field(description="Signing in is possible: an admin has registered Quor with it.")
    token_help: str | None = Field(description="Markdown. Null if it takes no token.")
    testable: bool
    action_count: int


class AppDetail(AppInfo):
    actions: list[ActionInfo]


class SignIn(BaseModel):
    return_to: str = Field(default="/apps", pattern=r"^/([^/\\\s][^\s]*)?$", max_length=500)


class Redirect(BaseModel):
    url: str


class Callback(BaseModel):
    state: SecretStr = Field(max_length=500)
    code: SecretStr = Field(max_length=4000)


class Connected(SignIn):
    app_id: str


class GivenToken(BaseModel):
    token: SecretStr = Field(max_length=8192)


class TestResult(BaseModel):
    message: str


def describe(app: App, connection: Connection | None) -> AppDetail:
    definition = app.definition
    status = "disconnected" if connection is None else "expired" if connection.expired else "connected"
    actions = [
        ActionInfo(
            **each.model_dump(include={"name", "summary", "effect"}),
            policy=app.policies.get(each.name, each.default_policy),
            default_policy=each.default_policy,
        )
        for each in definition.actions
    ]
    return AppDetail.model_validate(
        {
            **definition.model_dump(include={"id", "title", "description"}),
            "kind": "catalogue" if app.built_in else "mcp" if definition.mcp else "custom",
            "status": status if definition.personal else "shared",
            "account": connection.account if connection else "",
            "oauth": bool(definition.oauth and app.client_id),
            "token_help": definition.token.help if definition.token else None,
            "testable": bool(definition.identity or definition.mcp),
            "action_count": len(actions),
            "actions": actions,
        }
    )


def callback_url(request: Request, quor: Runtime) -> str:
    return site_address(quor, request) + CALLBACK


@router.get("")
async def list_apps(quor: Quor, caller: Caller) -> list[AppInfo]:
    """Those that an admin has enabled."""
    connections = await quor.apps.connections.of(caller.id)
    return [describe(app, connections.get(app.id)) for app in await quor.apps.registry.all() if app.enabled]


@router.post("/callback")
async def finish_sign_in(callback: Callback, quor: Quor, caller: Caller) -> Connected:
    """With what the App sent the browser back with."""
    state, code = callback.state.get_secret_value(), callback.code.get_secret_value()
    app, return_to = await quor.apps.connect_by_code(caller.id, state, code)
    return Connected(app_id=app.id, return_to=return_to)


@router.get("/{app_id}")
async def get_app(app_id: str, quor: Quor, caller: Caller) -> AppDetail:
    app = await quor.apps.registry.get(app_id)
    return describe(app, (await quor.apps.connections.of(caller.id)).get(app_id))


@router.post("/{app_id}/sign-in")
async def begin_sign_in(
    app_id: str, wanted: SignIn, request: Request, quor: Quor, caller: Caller
) -> Redirect:
    """Where to send the browser."""
    app, callback = await quor.apps.registry.get(app_id), callback_url(request, quor)
    return Redirect(url=await quor.apps.connections.begin(caller.id, app, callback, wanted.return_to))


@router.put("/{app_id}/connection", status_code=204)
async def connect_by_token(app_id: str, given: GivenToken, quor: Quor, caller: Caller) -> None:
    """The token is tried first, where the App has a way to."""
    await quor.apps.connect_by_token(caller.id, app_id, given.token.get_secret_value())


@router.delete("/{app_id}/connection", status_code=204)
async def disconnect(app_id: str, quor: Quor, caller: Caller) -> None:
    """Quor forgets the credential. Revoking it is done in the App."""
    await quor.apps.connections.remove(caller.id, app_id)
    quor.gateway.note_change(caller.id, f"App {app_id}: disconnected")


@router.post("/{app_id}/test")
async def try_app(app_id: str, quor: Quor, caller: Caller) -> TestResult:
    """Makes one real read as the caller."""
    return TestResult(
        message=await quor.apps.test(
            caller.id, await quor.apps.registry.get(app_id), as_admin=caller.role == "admin"
        )
    )
