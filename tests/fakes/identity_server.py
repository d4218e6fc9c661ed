"""The program that identity.py runs: oidc-provider-mock, with two additions.

It insists on PKCE, which it would otherwise ignore, and it changes its key when asked.
"""

import base64
import hashlib
import logging
from urllib.parse import parse_qs, urlsplit

import flask
import oidc_provider_mock
import werkzeug.serving
from authlib import jose

app = oidc_provider_mock.init_app(
    flask.Flask("oidc_provider_mock"), require_client_registration=True, require_nonce=True
)
app.wsgi_app, app.debug, challenges = app.wsgi_app.app, False, {}  # without its debugger


@app.post("/new-key")
def new_key():
    flask.g.oidc_provider_mock_storage.jwk = jose.RSAKey.generate_key(is_private=True)
    return ""


@app.after_request
def note_challenge(response):
    for code in parse_qs(urlsplit(response.location or "").query).get("code", []):
        challenges[code] = flask.request.args["code_challenge_method"], flask.request.args["code_challenge"]
    return response


@app.before_request
def check_verifier():
    form = flask.request.form
    if flask.request.path == "/oauth2/token":
        digest = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if challenges.get(form["code"]) != ("S256", digest.decode().rstrip("=")):
            return {"error": "invalid_grant", "error_description": "The verifier is wrong."}, 400
    return None


logging.disable(logging.WARNING)
server = werkzeug.serving.make_server("localhost", 0, app, threaded=True)
print(server.server_port, flush=True)
server.serve_forever()
