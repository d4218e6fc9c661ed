"""Finds out how a remote MCP server signs users in, and registers Quor with it where that is offered."""

import asyncio
from typing import NamedTuple, TypeVar

import httpx2
from mcp.client.auth import utils
from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata
from mcp.shared.auth_utils import check_resource_allowed
from pydantic import BaseModel, ValidationError

from quor.apps.definition import OAuth
from quor.errors import QuorError
from quor.gateway import Access, http_client

_SECONDS = 30
_M = TypeVar("_M", bound=BaseModel)
_PING = {"jsonrpc": "2.0", "id": 0, "method": "ping"}


class Registration(NamedTuple):
    oauth: OAuth
    client_id: str = ""
    """Empty where an admin has to register Quor by hand."""
    client_secret: str = ""


class _Registered(BaseModel):
    client_id: str
    client_secret: str | None = None
    token_endpoint_auth_method: str | None = None


async def discover(access: Access, url: str, callback: str) -> Registration | None:
    """None for a server that lets anyone in."""
    try:
        async with asyncio.timeout(_SECONDS):
            return await _discover(access, url, callback)
    except TimeoutError:
        raise QuorError(f"{url} did not say how to sign in within {_SECONDS} s. Check the address.") from None


async def _discover(access: Access, url: str, callback: str) -> Registration | None:
    async def request(method: str, address: str, body: object = None) -> httpx2.Response:
        # The admin named the server. What the server names in turn is judged like any other address.
        own = address.split("/")[:3] == url.split("/")[:3]
        async with http_client(access, configured=own) as client:
            accept = {"Accept": "application/json, text/event-stream"}
            return await client.request(method, address, json=body, headers=accept)

    async def first(addresses: list[str], kind: type[_M]) -> _M | None:
        for address in addresses:
            try:
                return kind.model_validate_json((await request("GET", address)).content)
            except ValidationError:
                continue
        return None

    challenge = await request("POST", url, _PING)
    if challenge.status_code != 401:
        return None
    named = utils.extract_resource_metadata_from_www_auth(challenge)
    resource = await first(
        utils.build_protected_resource_metadata_discovery_urls(named, url), ProtectedResourceMetadata
    )
    if resource and not check_resource_allowed(url, str(resource.resource)):
        raise QuorError(f"{url} asks for tokens that are meant for {resource.resource}. It was not added.")
    issuer = str(resource.authorization_servers[0]) if resource else None
    server = await first(
        utils.build_oauth_authorization_server_metadata_discovery_urls(issuer, url), OAuthMetadata
    )
    if server is None or (issuer and not utils.issuers_match(issuer, str(server.issuer))):
        raise QuorError(
            f"{url} wants a credential, and does not describe its OAuth. Give it a token instead."
        )
    grants = ["authorization_code", "refresh_token"]
    scopes = utils.get_client_metadata_scopes(
        utils.extract_scope_from_www_auth(challenge), resource, server, grants
    )
    oauth = OAuth(
        authorize_url=str(server.authorization_endpoint),
        token_url=str(server.token_endpoint),
        scopes=(scopes or "").split(),
        resource=str(resource.resource) if resource else url,
        set_up=f"Register Quor as a client at {server.issuer}, unless a client id is filled in already.",
    )
    if not server.registration_endpoint:
        return Registration(oauth)
    offered = server.token_endpoint_auth_methods_supported or ["client_secret_basic"]
    method = next((each for each in ("client_secret_post", "client_secret_basic") if each in offered), "none")
    wanted = {"client_name": "Quor Sandbox", "redirect_uris": [callback], "grant_types": grants}
    wanted |= {
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
        **({"scope": scopes} if scopes else {}),
    }
    try:
        client = _Registered.model_validate_json(
            (await request("POST", str(server.registration_endpoint), wanted)).content
        )
    except ValidationError:
        return Registration(oauth)
    basic = (client.token_endpoint_auth_method or method) == "client_secret_basic"
    oauth = oauth.model_copy(update={"client_auth": "basic" if basic else "body"})
    return Registration(oauth, client.client_id, client.client_secret or "")
