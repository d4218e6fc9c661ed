"""The files and variables that make programs inside use the proxy and trust its certificates."""

import base64
import functools
import json
import re
import ssl
from pathlib import Path

from cryptography.hazmat.primitives.serialization import Encoding

from quor.gateway.authority import Authority
from quor.gateway.registries import Registries
from quor.guest.places import PROVIDED
from quor.trust import host_bundle

# A bundle can hold a private key too.
_CERTIFICATE = re.compile(rb"-----BEGIN [A-Z ]*CERTIFICATE-----[^-]*-----END [A-Z ]*CERTIFICATE-----")
_TRUST_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "GIT_SSL_CAINFO",
    "HTTPLIB2_CA_CERTS",
)


@functools.cache
def authorities_in(bundle: Path) -> list[bytes]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(bundle)
    return context.get_ca_certs(binary_form=True)


@functools.lru_cache(1)
def files(authority: Authority) -> dict[str, bytes]:
    """The host's authorities are there too, since most connections are tunnelled untouched."""
    ours = authority.certificate.public_bytes(Encoding.PEM)
    trusted = [authority.certificate.public_bytes(Encoding.DER), *authorities_in(host_bundle())]
    chromium = {
        "CACertificates": [base64.b64encode(certificate).decode() for certificate in trusted],
        # Left alone it calls home at every start, and each call would be a question for the user.
        **dict.fromkeys(
            ("ComponentUpdatesEnabled", "BrowserNetworkTimeQueriesEnabled", "SearchSuggestEnabled"), False
        ),
        **dict.fromkeys(
            ("MetricsReportingEnabled", "AutofillAddressEnabled", "AutofillCreditCardEnabled"), False
        ),
        **dict.fromkeys(
            ("TranslateEnabled", "PasswordManagerEnabled", "DefaultSearchProviderEnabled"), False
        ),
        **dict.fromkeys(("AlternateErrorPagesEnabled", "SpellcheckEnabled"), False),
        "SafeBrowsingProtectionLevel": 0,
        "BrowserSignin": 0,
        "NetworkPredictionOptions": 2,
        "AlwaysOpenPdfExternally": True,  # downloaded, since its viewer shows an agent nothing
    }
    return {
        "certificates.pem": ours + b"\n".join(_CERTIFICATE.findall(host_bundle().read_bytes())),
        "chromium.json": json.dumps(chromium).encode(),
        "fetch.cjs": Path(__file__).with_name("fetch.cjs").read_bytes(),
    }


def environment(registries: Registries) -> dict[str, str]:
    variables = {
        **dict.fromkeys((*_TRUST_VARIABLES, "NODE_EXTRA_CA_CERTS"), f"{PROVIDED}/certificates.pem"),
        "NODE_OPTIONS": f"--require {PROVIDED}/fetch.cjs",
        # These are uploads to the registry, and would each need approval.
        "npm_config_audit": "false",
        "npm_config_fund": "false",
        "npm_config_update_notifier": "false",
    }
    if registries.pip:
        main, *others = registries.pip
        variables.update(PIP_INDEX_URL=main, UV_DEFAULT_INDEX=main)
        if others:
            variables.update(PIP_EXTRA_INDEX_URL=" ".join(others), UV_INDEX=" ".join(others))
        if plain := [url.split("/")[2] for url in registries.pip if url.startswith("http://")]:
            variables["PIP_TRUSTED_HOST"] = " ".join(plain)
    if registries.npm:
        variables["npm_config_registry"] = registries.npm
    return variables
