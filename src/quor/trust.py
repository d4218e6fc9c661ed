"""The certificate authorities that the gateway, sandboxes and model calls all trust."""

import os
import ssl
from pathlib import Path

import certifi


def host_bundle() -> Path:
    named = os.environ.get("SSL_CERT_FILE") or os.environ.get("REQUESTS_CA_BUNDLE")
    return Path(named or ssl.get_default_verify_paths().cafile or certifi.where())
