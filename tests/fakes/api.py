"""What the stand-ins for HubSpot, GitHub, Linear and Notion share: routes, tokens, OAuth and a rate limit.

hubspot = HubSpot().serve(web)    # or call it with a Visit, from any server
hubspot.token                     # one that works; `tokens` holds them all
hubspot.limited = 2               # the next two requests meet the rate limit
"""

import base64
import hashlib
import json
import re
import secrets
import threading
from urllib.parse import parse_qs, parse_qsl, unquote, urlencode, urlsplit

from tests.fakes.web import Reply

CLIENT_ID, CLIENT_SECRET = "quor-client", "quor-client-secret"


class Failure(Exception):
    """Raised with the Reply to give."""


def route(method, template, *, public=False):
    """`{name}` is one segment and `{name*}` several. The first route that matches is taken."""
    pattern = re.sub(r"\{(\w+)(\*?)\}", lambda m: f"(?P<{m[1]}>{'.*' if m[2] else '[^/]+'})", template)

    def mark(handler):
        handler.routes = [*getattr(handler, "routes", ()), (method, re.compile(pattern), public)]
        return handler

    return mark


def as_json(value, status=200, headers=None):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json", **(headers or {})})


class Request:
    def __init__(self, visit):
        self.method, self.url, self.headers, self.body = visit.method, visit.url, visit.headers, visit.body
        _, self.host, self.path, self.query_string, _ = urlsplit(visit.url)
        self.query, self.lists = dict(parse_qsl(self.query_string)), parse_qs(self.query_string)

    @property
    def json(self):
        return json.loads(self.body or "{}")

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    def credential(self, *schemes):
        scheme, _, value = self.headers.get("authorization", "").rpartition(" ")
        if scheme.lower() in schemes:
            return base64.b64decode(value).decode() if scheme.lower() == "basic" else value
        return None


class Api:
    hosts = ()
    token = ""
    token_life = None

    def __init__(self):
        self.tokens = {self.token}
        self.limited = 0
        self.requests = []
        self._codes, self._refresh_tokens = {}, set()
        self._lock = threading.RLock()

    def serve(self, web):
        others = web.pages.get("*", Reply("Not found", 404))

        def page(visit):
            if urlsplit(visit.url).hostname in self.hosts:
                return self(visit)
            return others(visit) if callable(others) else others

        web.pages["*"] = page
        return self

    def __call__(self, visit):
        request = Request(visit)
        with self._lock:
            self.requests.append(request)
            try:
                answer = self._dispatch(request)
            except Failure as failure:
                (answer,) = failure.args
        return answer if isinstance(answer, Reply) else as_json(answer)

    def _dispatch(self, request):
        for handler in vars(type(self)).values():
            for method, pattern, public in getattr(handler, "routes", ()):
                if method == request.method and (match := pattern.fullmatch(request.path)):
                    if not public:
                        self.admit(request)
                        if self.limited:
                            self.limited -= 1
                            return self.rate_limit()
                    return handler(self, request, **{k: unquote(v) for k, v in match.groupdict().items()})
        return self.no_route()

    def revoke(self):
        self.tokens.clear()
        self._refresh_tokens.clear()

    def consent(self, request):
        """The user says yes at once, and the browser is sent back."""
        asked = request.query
        if asked.get("client_id") != CLIENT_ID:
            return Reply("Unknown client", 400)
        self._codes[code := secrets.token_hex(10)] = asked
        back = urlencode({"code": code, "state": asked.get("state", "")})
        return Reply(status=302, headers={"Location": f"{asked['redirect_uri']}?{back}"})

    def grant(self, fields, client=None):
        """New tokens, or None. A code or a refresh token works once."""
        client = client or f"{fields.get('client_id')}:{fields.get('client_secret')}"
        if client != f"{CLIENT_ID}:{CLIENT_SECRET}":
            return None
        if fields.get("grant_type") == "refresh_token":
            if fields.get("refresh_token") not in self._refresh_tokens:
                return None
            self._refresh_tokens.remove(fields["refresh_token"])
        else:
            asked = self._codes.pop(fields.get("code"), None)
            if not asked or asked["redirect_uri"] != fields.get("redirect_uri"):
                return None
            digest = hashlib.sha256(fields.get("code_verifier", "").encode()).digest()
            proof = base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
            if asked.get("code_challenge", proof) != proof:
                return None
        self.tokens.add(access := f"oauth-{secrets.token_hex(16)}")
        self._refresh_tokens.add(refresh := f"refresh-{secrets.token_hex(16)}")
        life = {"expires_in": self.token_life} if self.token_life else {}
        return {"access_token": access, "refresh_token": refresh, "token_type": "bearer", **life}
