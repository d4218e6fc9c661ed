"""Adding a service beyond the catalogue: by its OpenAPI document, its base URL, or as an MCP server."""

import asyncio
import re
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator

from quor.apps.apps import Apps
from quor.apps.definition import (
    Action,
    Address,
    Argument,
    Carrier,
    Definition,
    Effect,
    McpServer,
    Method,
    TokenSignIn,
)
from quor.apps.openapi import Described, read_openapi
from quor.apps.registry import App
from quor.errors import QuorError
from quor.gateway import deliver, prepare
from quor.gateway.addresses import split_url


class _New(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")

    title: str = Field(max_length=100, pattern=r"\S")
    description: str = Field(default="", max_length=500)
    """What it holds and does, from which the model decides when to use it."""
    sign_in: Literal["shared", "token", "oauth"] = "shared"
    """`shared` is one `secret` for all, or none. With the others, each user connects their own account."""
    header: str = Field(default="", pattern=r"^[A-Za-z0-9_-]{0,64}$")
    """The header whose whole value is the secret. If empty, the document's, or else a Bearer token."""
    secret: SecretStr = Field(default=SecretStr(""), max_length=8192)

    def define(self, carrier: Carrier | None = None, **fields: Any) -> Definition:
        name = "-".join(re.findall(r"[a-z0-9]+", self.title.lower()))
        fields |= {
            "id": (name if name[:1].isalpha() else f"app-{name}")[:40].rstrip("-"),
            "title": self.title.strip(),
        }
        fields["carrier"] = (
            Carrier(kind="header", header=self.header) if self.header else carrier or Carrier()
        )
        fields["description"] = self.description or fields.get("description", "")
        try:
            return Definition(**fields, token=TokenSignIn() if self.sign_in == "token" else None)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise QuorError(f"{self.title} cannot be added: {reason}.") from None


class NewApi(_New):
    base_url: Address | None = None
    """If given, it takes the place of the document's."""
    openapi_url: Address | None = None
    openapi: str = ""
    """The document itself, as JSON or YAML."""
    guide: str = Field(default="", max_length=10_000)
    """For the model. With no document, this is how it learns the paths."""


class NewMcpServer(_New):
    """With `shared` and no secret, one that asks for OAuth is set up for it."""

    url: Address | None = None
    command: str = Field(default="", max_length=4000)
    """It runs in the session's sandbox, where the agent can read it, so it must hold no secret."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.url) == bool(self.command.strip()):
            raise ValueError("give either a url or a command")
        return self


async def add_api(apps: Apps, new: NewApi) -> App:
    described = Described("", "", _ANY_PATH, None, None)
    if new.openapi_url or new.openapi:
        content = (
            await _download(apps, new.openapi_url)
            if new.openapi_url
            else new.openapi.encode(errors="replace")
        )
        described = await asyncio.to_thread(read_openapi, content, new.openapi_url or "")
    base = new.base_url or described.base_url
    if not base.startswith(("http://", "https://")):
        raise QuorError("Give the service's base URL, such as https://api.example.com/v1.")
    place = split_url(base)[1]
    named = new.base_url or (new.openapi_url and split_url(new.openapi_url)[1] == place)
    if place.plainly_private and not named:  # many a document still names its author's localhost
        raise QuorError(f"The document names the private address {place}. Give the base URL yourself.")
    if new.sign_in == "oauth" and not described.oauth:
        raise QuorError(
            "OAuth needs a document that describes an authorization code flow. Use a token instead."
        )
    oauth = described.oauth if new.sign_in == "oauth" else None
    definition = new.define(
        None if oauth else described.carrier,
        description=described.description,
        guide=new.guide,
        hosts=[{"url": base}],
        oauth=oauth,
        actions=described.actions,
    )
    return await apps.registry.add(definition, secret=new.secret.get_secret_value())


async def add_mcp_server(apps: Apps, new: NewMcpServer, admin_id: str, callback: str) -> App:
    """One with no sign-in is kept only if it answers. The others list their tools at the first sign-in."""
    from quor.apps.mcp.discovery import discover

    secret, found = new.secret.get_secret_value(), None
    if new.url and (new.sign_in == "oauth" or (new.sign_in == "shared" and not secret)):
        found = await discover(apps.access_for(None), new.url, callback)
    server = McpServer(url=new.url, command=new.command.strip())
    definition = new.define(mcp=server, oauth=found.oauth if found else None)
    client_id, secret = (found.client_id, found.client_secret or secret) if found else ("", secret)
    app = await apps.registry.add(definition, client_id=client_id, secret=secret)
    if definition.personal:
        return app
    try:
        return await apps.list_tools(admin_id, app)
    except BaseException:
        await asyncio.shield(apps.registry.remove(app.id))
        raise


async def _download(apps: Apps, url: str) -> bytes:
    access = apps.access_for(None)
    answer = await deliver(access, await prepare(access, "GET", url, {}, None, configured=True))
    if answer.status != 200:
        moved = (
            f" It has moved to {answer.headers['location'][:300]}." if "location" in answer.headers else ""
        )
        raise QuorError(
            f"{url} answered {answer.status}.{moved} Check the address, or give the document itself."
        )
    return answer.body


def _any_path(method: Method, summary: str, effect: Effect) -> Action:
    arguments = {
        "path": Argument(place="path", description="Beneath the base URL, with no query."),
        "query": Argument(place="query", type="object"),
        **({} if method == "GET" else {"body": Argument(place="whole", type="object")}),
    }
    return Action(
        name=method.lower(),
        summary=summary,
        effect=effect,
        methods=[method],
        url="/{path*}",
        arguments=arguments,
    )


_ANY_PATH = [
    _any_path("GET", "Read something", "read"),
    _any_path("POST", "Create or send something", "write"),
    _any_path("PUT", "Replace something", "write"),
    _any_path("PATCH", "Change something", "write"),
    _any_path("DELETE", "Delete something", "destructive"),
]
