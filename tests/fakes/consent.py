"""The server's side of OAuth's code flow, for the stand-ins of Slack and Google."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.fakes.web import Reply


class Consent:
    client_id = "quor-client-id"
    client_secret = "quor-client-secret"

    def __init__(self):
        self._codes = {}

    def authorize(self, url):
        """The user agrees at once, and is sent back."""
        asked = dict(parse_qsl(urlsplit(url).query))
        if asked.get("client_id") != self.client_id or asked.get("code_challenge_method") != "S256":
            return Reply("Unknown client, or no PKCE", 400)
        self._codes[code := secrets.token_hex(8)] = asked
        back = urlencode({"code": code, "state": asked["state"]})
        return Reply(status=302, headers={"Location": f"{asked['redirect_uri']}?{back}"})

    def knows_client(self, form):
        return (form.get("client_id"), form.get("client_secret")) == (self.client_id, self.client_secret)

    def redeem(self, form):
        """What was asked for, if the code is good. It is good only once."""
        asked = self._codes.pop(form.get("code"), {})
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        proof = base64.urlsafe_b64encode(digest).rstrip(b"=").decode(), form.get("redirect_uri")
        return asked if proof == (asked.get("code_challenge"), asked.get("redirect_uri")) else None
