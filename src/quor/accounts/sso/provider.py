"""What an admin says about the provider, and about who may come in through it."""

import ipaddress
from typing import Annotated, Literal

import httpx2
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints


def is_local(url: str) -> bool:
    host = httpx2.URL(url).host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _as_address(text: str) -> str:
    """Secrets go there, so plain HTTP will do only on this machine."""
    try:
        url = httpx2.URL(text)
        secure = url.scheme == "https" or (url.scheme == "http" and is_local(text))
        if secure and url.host and not url.userinfo and 0 <= (url.port or 0) < 2**16:
            return text
    except (httpx2.InvalidURL, UnicodeError):
        pass
    raise ValueError("give an address that starts with https://")


def _as_issuer(text: str) -> str:
    if "?" in text or "#" in text:
        raise ValueError("an issuer's address has no ? or #")
    return text.removesuffix("/.well-known/openid-configuration")


def _as_domain(text: str) -> str:
    return text.removeprefix("@").lower()


Address = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_as_address)
]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300, pattern=r"^[^\x00-\x1f]*$")]
_Domain = Annotated[str, Field(pattern=r"^@?[\w.-]+$", max_length=254), AfterValidator(_as_domain)]


class Provider(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)

    issuer: Annotated[Address, AfterValidator(_as_issuer)]
    client_id: _Text = Field(min_length=1)
    name: _Text = Field(default="", max_length=40)
    """For the button on the login page."""
    mode: Literal["off", "optional", "only"] = "off"
    """While it is `off`, an admin can still test it. With `only`, passwords are refused."""
    scopes: _Text = ""
    """Beyond `openid email profile`, with spaces between."""
    domains: list[_Domain] = Field(default=[], max_length=100)
    """Of the email addresses that may sign in. With none, any may."""
    create_accounts: bool = False
    """Otherwise only members, and those who have been invited, get in."""
    groups_claim: _Text = ""
    """Its name, or a path with dots. With none, groups are left alone."""
    create_groups: bool = True
    admin_group: _Text = ""
    """If one is named, it decides each user's role whenever they sign in."""

    def is_issuer(self, issuer: str) -> bool:
        """Admins add and drop the last slash; tokens are held to the provider's own spelling."""
        return issuer.rstrip("/") == self.issuer.rstrip("/")
