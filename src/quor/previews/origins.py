"""The addresses of previews: LABEL.localhost on the server's own machine, or LABEL.DOMAIN for a team."""

import ipaddress
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from quor.errors import Conflict

PROBE, PROBE_ANSWER = "/.quor/probe", "Quor serves previews here."
_LABELLED = re.compile(r"(app-[0-9a-f]{24})\.(.+?)\.?(?::\d+)?")


class Origins:
    def __init__(self, domain: str | None) -> None:
        self._domain = domain

    def label_in(self, host: str) -> str | None:
        match = _LABELLED.fullmatch(host.lower())
        return match[1] if match and match[2] == (self._domain or "localhost").partition(":")[0] else None

    def of(self, label: str, page: str) -> str:
        """`page` is the origin at which the viewer has our own page."""
        if self._domain:
            local = self._domain.partition(":")[0].rpartition(".")[2] == "localhost"
            return f"http{'s' * (not local)}://{label}.{self._domain}"
        parts = urlsplit(page)
        if not _is_loopback(parts.hostname or ""):
            raise Conflict(
                "Web apps need a domain of their own when Quor is opened from another computer. An admin can "
                "set QUOR_PREVIEW_DOMAIN, and test it with `quor doctor`. The app can still be downloaded."
            )
        return f"{parts.scheme}://{label}.localhost" + (f":{parts.port}" if parts.port else "")

    def frame_source(self, page: str) -> str:
        """What our page may frame. It also keeps an app from leading its frame anywhere else."""
        try:
            return self.of("*", page)
        except (Conflict, ValueError):
            return "'none'"


def as_preview_domain(text: str, our_names: Iterable[str]) -> str:
    domain = text.strip().lower().removeprefix("https://").removeprefix("*.").rstrip("/")
    if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?", domain):
        raise ValueError("write a domain's name, such as previews.example.net")
    suffixes = PublicSuffixList()
    site = suffixes.privatesuffix(f"app.{domain.partition(':')[0]}")
    if site and site in (suffixes.privatesuffix(name.strip()) for name in our_names if name.strip()):
        raise ValueError(
            f"an app could set cookies for all of {site}, Quor's too; use another registered domain"
        )
    return domain


def _is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
