"""The HTTP client for a model's server, with this machine's proxy and certificate authorities."""

import os
import ssl

import httpx2

from quor.loopback import is_loopback
from quor.models.errors import ModelError
from quor.trust import host_bundle


def client_for(url: str, timeout: httpx2.Timeout) -> httpx2.AsyncClient:
    direct = is_loopback(url)
    plain = direct and url.startswith("http://")
    try:
        return httpx2.AsyncClient(
            timeout=timeout,
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=60),
            # A local server has no use for a bundle, which is slow to load and may be faulty.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else _trust(),
            trust_env=not direct,
        )
    except (ValueError, ImportError, httpx2.InvalidURL):  # its message would show the proxy's password
        raise ModelError(
            "The proxy setting is not an http:// or https:// address. `quor doctor` says which to mend."
        ) from None


def _trust() -> ssl.SSLContext:
    bundle = host_bundle()
    try:
        return ssl.create_default_context(cafile=bundle, capath=os.environ.get("SSL_CERT_DIR") or None)
    except OSError:
        raise ModelError(f"{bundle} holds no certificates. Set SSL_CERT_FILE to a PEM file.") from None
