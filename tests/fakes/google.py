"""A stand-in for Google's sign-in, Drive, Gmail and Calendar: a function from a Visit to a Reply.

It takes its routes, parameters, scopes and schemas from the discovery documents in Google's own SDK, so a
request that they do not describe is refused.

google = Google().serve(web)    # its parts are google.drive, google.gmail and google.calendar
"""

import email
import functools
import importlib.util
import json
import re
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

from tests.fakes.api import Api, Failure, as_json
from tests.fakes.google_calendar import Calendar
from tests.fakes.google_drive import Drive
from tests.fakes.google_errors import refusal
from tests.fakes.google_mail import Gmail
from tests.fakes.web import Reply

_DOCUMENTS = (
    Path(importlib.util.find_spec("googleapiclient").origin).with_name("discovery_cache") / "documents"
)
_TYPES = {"string": str, "boolean": bool, "integer": int, "array": list, "object": dict}


@functools.cache
def routes():
    """Each address with its method and its document. Those with fewer placeholders come first."""

    def methods(resource):
        yield from resource.get("methods", {}).values()
        for each in resource.get("resources", {}).values():
            yield from methods(each)

    found = []
    for name in ("drive.v3", "gmail.v1", "calendar.v3"):
        document = json.loads((_DOCUMENTS / f"{name}.json").read_text())
        for method in methods(document):
            found.append((document["baseUrl"] + method["path"], method, document))
            if upload := method.get("mediaUpload"):
                found.append(
                    (document["rootUrl"] + upload["protocols"]["simple"]["path"][1:], method, document)
                )
    return sorted(found, key=lambda route: route[0].count("{"))


class Google(Api):
    hosts = ("accounts.google.com", "oauth2.googleapis.com", "www.googleapis.com", "gmail.googleapis.com")
    token = "ya29.a-token-that-works"
    token_life = 3599

    def __init__(self, me="ada@company.test"):
        super().__init__()
        self.drive, self.gmail, self.calendar = Drive(me), Gmail(me), Calendar(me)
        self.calls = []  # each method's id
        self.page_size = 1000  # Google may send fewer than were asked for
        self.limit_status = 403
        self._scopes, self._asked, self._uploads = {}, {}, {}

    def _dispatch(self, request):
        if request.url.startswith("https://accounts.google.com/o/oauth2/v2/auth?"):
            self._asked = request.query
            return self.consent(request)
        if request.url == "https://oauth2.googleapis.com/token":
            return self._token(request.form)
        if (token := request.credential("bearer")) not in self.tokens:
            raise refusal(401, "authError", "Invalid Credentials")
        if self.limited:
            self.limited -= 1
            raise refusal(self.limit_status, "userRateLimitExceeded", "User rate limit exceeded.", wait="0")
        if begun := self._uploads.pop(request.query.get("upload_id"), None):
            return begun(request.body)
        for url, method, document in routes():
            pattern = re.sub(r"\{\+?(\w+)\}", r"(?P<\1>[^/]+)", url)
            if method["httpMethod"] == request.method and (
                match := re.fullmatch(pattern, request.url.partition("?")[0])
            ):
                if token in self._scopes and not self._scopes[token] & set(method["scopes"]):
                    raise refusal(403, "insufficientPermissions", "Insufficient authentication scopes.")
                in_path = {name: unquote(value) for name, value in match.groupdict().items()}
                return self._perform(request, method, document, request.query | in_path)
        return Reply("Not Found", 404)

    def _token(self, form):
        """A refresh token is given once, only for offline access, and it lasts."""
        if not (grant := self.grant(form)):
            return as_json({"error": "invalid_grant", "error_description": "Bad Request"}, 400)
        self._scopes[grant["access_token"]] = set(self._asked["scope"].split())
        if "refresh_token" in form:
            self._refresh_tokens.add(form["refresh_token"])
        if "refresh_token" in form or self._asked.get("access_type") != "offline":
            del grant["refresh_token"]
        return grant

    def _perform(self, request, method, document, given):
        self.calls.append(method["id"])
        known = document["parameters"] | method.get("parameters", {})
        for name in {*given, *(name for name, each in known.items() if each.get("required"))}:
            if name not in known or name not in given:
                raise refusal(400, "invalidParameter", f"Unknown or missing parameter: {name}")
            if name != "alt" and given[name] not in known[name].get("enum", [given[name]]):
                raise refusal(400, "invalidParameter", f"Invalid value for {name}")
        kind = given.get("uploadType") if request.path.startswith("/upload/") else None
        body, media, media_type = _parts(request, kind)
        _check(body, method.get("request", {"type": "object", "properties": {}}), document["schemas"])
        mask = _mask(given.get("fields", "*"))
        _check_mask(mask, method.get("response", {}), document["schemas"])
        part, _, name = method["id"].partition(".")
        if not (handler := getattr(getattr(self, part), name.replace(".", "_"), None)):
            return Reply("The stand-in does not do that", 501)

        def answer(media):
            page = functools.partial(self._page, given, known)
            asked = SimpleNamespace(given=given, body=body, media=media, media_type=media_type, page=page)
            result = handler(asked)
            if result is None or isinstance(result, bytes):
                return Reply(result or b"", 204 if result is None else 200)
            return _masked(result, mask)

        if kind != "resumable":
            return answer(media)
        self._uploads[key := f"upload-{len(self.requests)}"] = answer
        return Reply(headers={"Location": f"{request.url}&upload_id={key}"})

    def _page(self, given, known, name, rows):
        size = "pageSize" if "pageSize" in known else "maxResults"
        if (wanted := int(given.get(size, 100))) > int(known[size].get("maximum", wanted)):
            raise refusal(400, "invalid", f"Invalid value for {size}")
        start = int(given.get("pageToken", "~0")[1:])
        end = start + min(wanted, self.page_size)
        return {name: rows[start:end], **({"nextPageToken": f"~{end}"} if end < len(rows) else {})}


def _parts(request, kind):
    """Its JSON, and its file with that file's type."""
    content_type = request.headers.get("content-type", "")
    if kind == "media":
        return {}, request.body, content_type
    if kind == "multipart":
        whole = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + request.body)
        facts, file = whole.get_payload()
        content = file.get_payload(0).as_bytes() if file.is_multipart() else file.get_payload(decode=True)
        return json.loads(facts.get_payload(decode=True)), content, file.get_content_type()
    return request.json, None, request.headers.get("x-upload-content-type")


def _invalid(what) -> Failure:
    return refusal(400, "invalid", f"Invalid {what}")


def _check(value, schema, schemas):
    schema = schemas.get(schema.get("$ref"), schema)
    if not isinstance(value, _TYPES.get(schema["type"], object)):
        raise _invalid(f"value {value}")
    for each in value if isinstance(value, list) else ():
        _check(each, schema["items"], schemas)
    for name in value if isinstance(value, dict) and "properties" in schema else ():
        if name not in schema["properties"]:
            raise _invalid(f"field {name}")
        _check(value[name], schema["properties"][name], schemas)


def _mask(fields):
    """`a,b(c)` becomes {"a": {}, "b": {"c": {}}}."""
    stack, last = [{}], None
    for token in re.findall(r"\w+|[()]", fields):
        if token == "(":
            stack.append(last)
        elif token == ")":
            stack.pop()
        else:
            last = stack[-1][token] = {}
    return stack[0]


def _check_mask(mask, schema, schemas):
    schema = schema.get("items", schema)
    properties = schemas.get(schema.get("$ref"), schema).get("properties", {})
    for name, within in mask.items():
        if name not in properties:
            raise _invalid(f"field selection {name}")
        _check_mask(within, properties[name], schemas)


def _masked(value, mask):
    if not mask:
        return value
    if isinstance(value, list):
        return [_masked(each, mask) for each in value]
    return {name: _masked(value[name], within) for name, within in mask.items() if name in value}
