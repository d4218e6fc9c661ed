"""oidc-provider-mock, an OpenID provider built on Authlib's server, in its own process and environment."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2


class IdentityProvider:
    def __enter__(self):
        python = Path(sys.prefix, "oidc-provider/bin/python")
        assert python.exists(), "Run `scripts/setup dev`, which installs the provider."
        environment = os.environ | {"AUTHLIB_INSECURE_TRANSPORT": "1"}
        command = [python, "-I", Path(__file__).with_name("identity_server.py")]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment)
        self.url = f"http://localhost:{int(self._process.stdout.readline())}"  # another site than Quor's
        self._client = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)
        return self

    def __exit__(self, *_):
        self._client.close()
        self._process.kill()
        self._process.communicate()

    def register(self, callback):
        """Settings for Quor."""
        client = self._client.post("/oauth2/clients", json={"redirect_uris": [callback]}).json()
        return {
            "issuer": self.url,
            "client_id": client["client_id"],
            "client_secret": client["client_secret"],
        }

    def knows(self, subject, email, verified=True, **claims):
        claims |= {"email": email, "email_verified": verified}
        self._client.put(f"/users/{subject}", json=claims).raise_for_status()

    def sign_in(self, url, subject):
        """The `code` and `state` that it sends the browser back with."""
        back = self._client.post(url, data={"sub": subject}).headers["location"]
        return {name: values[0] for name, values in parse_qs(urlsplit(back).query).items()}

    def change_key(self):
        self._client.post("/new-key").raise_for_status()
