"""Tries the preview domain as a browser would: its name, its certificate, and where it leads."""

import os
import ssl

import httpx2

from quor.doctor.finding import Finding
from quor.errors import QuorError
from quor.gateway.upstream import host_bundle
from quor.previews.origins import PROBE, PROBE_ANSWER, Origins
from quor.settings import load_settings


async def domain() -> Finding:
    try:
        settings = load_settings()
    except QuorError as error:
        return Finding("previews", "failed", str(error))
    name = settings.preview_domain
    if not name and not (settings.public_url or settings.allowed_hosts):
        return Finding("previews", "ok", "at NAME.localhost, for a browser on this machine or through SSH")
    if not name:
        fix = "Point a wildcard name on another domain at this server, and set QUOR_PREVIEW_DOMAIN to it."
        return Finding("previews", "warning", "web apps cannot be opened from other computers", fix)
    origin = Origins(name).of(f"app-{os.urandom(12).hex()}", "")
    try:
        trust = ssl.create_default_context(cafile=host_bundle())
        async with httpx2.AsyncClient(verify=trust, timeout=10) as client:
            answer = await client.get(origin + PROBE)
    except httpx2.HTTPError as error:
        fix = f"*.{name} needs a DNS record and a certificate, and must lead to Quor while it is running."
        return Finding("previews", "warning", f"{origin} could not be reached: {error or 'no answer'}", fix)
    if answer.text != PROBE_ANSWER:
        fix = "Have the proxy pass these hosts to Quor with their Host header. Quor needs this setting too."
        return Finding(
            "previews", "warning", f"{origin} answered {answer.status_code}, and not as a preview", fix
        )
    return Finding("previews", "ok", f"*.{name} leads to Quor")
