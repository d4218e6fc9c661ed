"""The protocol: discovery, the code flow with PKCE, and the checks of OpenID Connect Core 3.1.3.7.

Nothing is cached. The provider's keys are fetched for each sign-in, so it may rotate them at any moment.
"""

import asyncio
import base64
import functools
import hashlib
import json
import ssl
from typing import Any
from urllib.parse import quote_plus

import httpx2
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import BaseModel, ValidationError

from quor.accounts.sso.provider import Address, Provider, is_local
from quor.errors import QuorError
from quor.trust import host_bundle

Claims = dict[str, Any]

# Never `none`, nor one whose key we hold too.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA", "Ed25519"]
_CLOCK_SKEW, _SECONDS, _MOST_BYTES = 120, 15, 1 << 20


class ProviderFault(QuorError):
    pass


class Endpoints(BaseModel):
    issuer: str
    authorization_endpoint: Address
    token_endpoint: Address
    jwks_uri: Address
    userinfo_endpoint: Address | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class Request(BaseModel):
    """What the provider's answer is held to."""

    callback: str
    nonce: str
    verifier: str


async def discover(provider: Provider) -> Endpoints:
    url = provider.issuer.rstrip("/") + "/.well-known/openid-configuration"
    try:
        found = Endpoints.model_validate(await _fetch(url))
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise ProviderFault(f"{url} gives no usable {field}. An admin can check the issuer.") from None
    if not provider.is_issuer(found.issuer):
        raise ProviderFault(
            f"The provider calls itself {found.issuer[:200]}. An admin can make that the issuer."
        )
    return found


def sign_in_address(provider: Provider, endpoints: Endpoints, request: Request, state: str) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(request.verifier.encode()).digest())
    query = {
        "response_type": "code",
        "client_id": provider.client_id,
        "redirect_uri": request.callback,
        "scope": " ".join(dict.fromkeys(["openid", "email", "profile", *provider.scopes.split()])),
        "state": state,
        "nonce": request.nonce,
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
    }
    return str(httpx2.URL(endpoints.authorization_endpoint).copy_merge_params(query))


async def redeem(provider: Provider, secret: str, request: Request, code: str) -> Claims:
    """The ID token's claims. Where it lacks the email address or the groups, UserInfo's are added."""
    endpoints = await discover(provider)
    form = {"grant_type": "authorization_code", "code": code, "redirect_uri": request.callback}
    form["code_verifier"] = request.verifier
    auth = None
    if secret and "client_secret_basic" in endpoints.token_endpoint_auth_methods_supported:
        auth = quote_plus(provider.client_id), quote_plus(secret)  # RFC 6749, 2.3.1
    else:
        form |= {"client_id": provider.client_id} | ({"client_secret": secret} if secret else {})
    tokens = await _fetch(endpoints.token_endpoint, "POST", secret, data=form, auth=auth)
    keys = await _fetch(endpoints.jwks_uri)
    claims = verify(str(tokens.get("id_token")), keys, endpoints.issuer, provider.client_id, request.nonce)
    wanted = filter(None, ["email", "email_verified", provider.groups_claim])
    if endpoints.userinfo_endpoint and any(claim_at(claims, name) is None for name in wanted):
        bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
        more = await _fetch(endpoints.userinfo_endpoint, headers=bearer)
        if more.get("sub") != claims["sub"]:
            raise ProviderFault("The provider described somebody other than who signed in. Try again.")
        if claims.get("email", more.get("email")) != more.get("email"):
            more.pop("email_verified", None)  # it is about another address
        claims = more | claims
    return claims


def verify(id_token: str, keys: Any, issuer: str, client_id: str, nonce: str) -> Claims:
    registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
    registry.max_header_length = 16_384  # some put a certificate there
    expected = jwt.JWTClaimsRegistry(
        leeway=_CLOCK_SKEW,
        iss={"essential": True, "value": issuer},
        aud={"essential": True, "value": client_id},
        azp={"value": client_id},
        nonce={"essential": True, "value": nonce},
        sub={"essential": True},
        exp={"essential": True},
        iat={"essential": True},
    )
    try:
        claims = jwt.decode(id_token, KeySet.import_key_set(keys), registry=registry).claims
        expected.validate(claims)
    except (JoseError, ValueError, TypeError, KeyError) as error:
        reason = str(error).rstrip(": ") if isinstance(error, JoseError) else "it or the keys are malformed"
        raise ProviderFault(
            f"The provider's ID token was refused ({reason[:200]}). An admin can check the client and clock."
        ) from None
    return claims


def claim_at(claims: Claims, name: str) -> Any:
    """By its name, which may itself hold dots, or else by a path."""
    if name in claims:
        return claims[name]
    first, _, rest = name.partition(".")
    return claim_at(claims[first], rest) if isinstance(claims.get(first), dict) else None


async def _fetch(url: str, method: str = "GET", secret: str = "", **options: Any) -> Claims:
    body = b""
    try:
        async with (
            asyncio.timeout(_SECONDS),
            httpx2.AsyncClient(verify=_trust(), trust_env=not is_local(url), timeout=None) as client,
            client.stream(method, url, **options) as response,
        ):
            async for chunk in response.aiter_bytes():
                if len(body := body + chunk) > _MOST_BYTES:
                    raise ProviderFault(f"{url} answered with over 1 MB. An admin can check the issuer.")
    except (httpx2.HTTPError, OSError, ValueError) as error:
        reason = error if isinstance(error, httpx2.ConnectError) else type(error).__name__
        raise ProviderFault(f"{url} could not be reached ({reason}). Try again, or tell an admin.") from None
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        answer = None
    if response.is_success and isinstance(answer, dict):
        return answer
    said = "no JSON object" if response.is_success else f"error {response.status_code}"
    if isinstance(answer, dict) and "error" in answer:
        said = " ".join(f"{answer['error']} {answer.get('error_description', '')}".split()).rstrip(".")
        said = said.replace(secret, "…") if secret else said
    raise ProviderFault(f"{url} answered with {said[:300]}. An admin can check the issuer and the client.")


@functools.cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context(cafile=host_bundle())
