"""A stand-in for Slack's Web API and its file host: a function from a Visit to a Reply.

slack = Slack().serve(web)    # slack.token is good for Ada, who is slack.me
bo = slack.add_person("Bo Lind", "bo@acme.test")
wins = slack.add_channel("wins")
first = slack.say(wins, bo, "We signed Initech", at="2026-05-04T09:30")
slack.say(wins, slack.me, "Well done", thread=first)
"""

import base64
import inspect
import itertools
import json
import shlex
from datetime import UTC, datetime
from urllib.parse import unquote

from tests.fakes.api import Api, as_json
from tests.fakes.web import Reply

_SCOPES = {
    "search.messages": "search:read",
    "conversations": "channels:read",
    "conversations.history": "channels:history",
    "conversations.replies": "channels:history",
    "users": "users:read",
    "users.lookupByEmail": "users:read.email",
    "files.list": "files:read",
    "files": "files:write",
    "chat": "chat:write",
    "chat.getPermalink": "",
    "reactions": "reactions:write",
}


class _No(Exception):
    pass


class Slack(Api):
    hosts = ("slack.com", "files.slack.com")
    token = "xoxp-lasting-user-token"
    token_life = 43200  # with token rotation on

    def __init__(self, team="Acme", me=("Ada Park", "ada@acme.test")):
        super().__init__()
        self.team, self.url = team, f"https://{team.lower().replace(' ', '-')}.slack.com/"
        self.people, self.channels, self.members, self.messages = {}, {}, {}, {}
        self.files, self.contents = {}, {}
        self.calls = []  # each method's name
        self.page_size = 1000  # Slack may send fewer than were asked for
        self.failing = {}  # a method's name: its error
        self.scopes = set(_SCOPES.values())  # those that were last consented to
        self._serial, self._clock = itertools.count(1), datetime(2026, 4, 1, 9, tzinfo=UTC).timestamp()
        self.me = self.add_person(*me)

    def add_person(self, name, email=None, **more):
        key = f"U{next(self._serial):08}"
        profile = {"real_name": name, "display_name": "", **({"email": email} if email else {})}
        person = {"id": key, "name": name.split()[0].lower(), "real_name": name, "profile": profile}
        self.people[key] = {**person, "team_id": "T0001", "deleted": False, "is_bot": False, **more}
        return key

    def add_channel(self, name, kind="public_channel", members=None, purpose=""):
        key = f"{'D' if kind == 'im' else 'C'}{next(self._serial):08}"
        flags = {"is_private": kind != "public_channel", "is_im": kind == "im", "is_mpim": kind == "mpim"}
        self.channels[key] = {"id": key, "name": name, "is_archived": False, **flags}
        self.channels[key] |= {"purpose": {"value": purpose}, "topic": {"value": ""}}
        self.members[key], self.messages[key] = [self.me] if members is None else list(members), {}
        return key

    def say(self, channel, user, text, at=None, thread=None, **more):
        """Returns its `ts`. `at` is in UTC; with none, it is a minute after the last."""
        self._clock = datetime.fromisoformat(f"{at}Z").timestamp() if at else self._clock + 60
        ts = f"{self._clock:.0f}.{next(self._serial):06}"
        message = {"type": "message", "user": user, "text": text, "ts": ts, "thread_ts": thread, **more}
        self.messages[channel][ts] = {name: value for name, value in message.items() if value is not None}
        return ts

    def add_file(self, name, content):
        key = f"F{next(self._serial):08}"
        address = f"https://files.slack.com/files-pri/T0001-{key}/{name}"
        self.files[key] = {"id": key, "name": name, "title": name, "channels": [], "url_private": address}
        self.contents[key] = content
        return key

    def _dispatch(self, request):
        token = request.credential("bearer")
        if request.host == "files.slack.com":
            return self._file_host(request, unquote(request.path), token)
        if request.path == "/oauth/v2/authorize":
            self.scopes = set(request.query["user_scope"].split(","))
            return self.consent(request)
        self.calls.append(method := request.path.removeprefix("/api/"))
        if self.limited:
            self.limited -= 1
            return as_json({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": "0"})
        body = request.json if "json" in request.headers.get("content-type", "") else request.form
        try:
            return {"ok": True, **self._answer(method, request.query | body, token)}
        except _No as no:
            return {"ok": False, "error": str(no)}

    def _answer(self, method, given, token):
        if method == "oauth.v2.access":
            return self._access(given)
        if not (handler := getattr(self, f"api_{method.replace('.', '_')}", None)):
            raise _No("unknown_method")
        if (token := given.pop("token", token)) not in self.tokens:
            raise _No("invalid_auth" if token else "not_authed")
        scope = _SCOPES.get(method, _SCOPES.get(method.partition(".")[0]))
        if scope and scope not in self.scopes:
            raise _No("missing_scope")
        if method in self.failing:
            raise _No(self.failing[method])
        try:
            inspect.signature(handler).bind(**given)
        except TypeError:
            raise _No("invalid_arguments") from None
        return handler(**given)

    def _access(self, form):
        """A user's token is nested at first, and at the top when it is refreshed."""
        if "code_verifier" in form:
            raise _No("pkce_not_allowed")
        refreshing = form.get("grant_type") == "refresh_token"
        if not (grant := self.grant(form)):
            raise _No("invalid_refresh_token" if refreshing else "invalid_code")
        grant["token_type"] = "user"
        return grant if refreshing else {"authed_user": {"id": self.me, **grant}}

    def _file_host(self, request, path, token):
        if (key := path.removeprefix("/upload/v1/")) in self.files and request.method == "POST":
            self.contents[key] = request.body
            return Reply(f"OK - {len(request.body)}")
        if token not in self.tokens:
            return Reply(status=302, headers={"Location": self.url})
        key = next((key for key, each in self.files.items() if each["url_private"].endswith(path)), None)
        return Reply(self.contents[key]) if key else Reply("Not found", 404)

    def _page(self, name, rows, limit, cursor):
        start = int(base64.b64decode(cursor).removeprefix(b"next:")) if cursor else 0
        end = start + min(int(limit), self.page_size)
        following = base64.b64encode(b"next:%d" % end).decode() if end < len(rows) else ""
        more = {"has_more": bool(following)} if name == "messages" else {}
        return {name: rows[start:end], **more, "response_metadata": {"next_cursor": following}}

    def _visible(self):
        return [
            key for key, c in self.channels.items() if not c["is_private"] or self.me in self.members[key]
        ]

    def _channel(self, key):
        if key not in self._visible():
            raise _No("channel_not_found")
        return self.messages[key]

    def _message(self, channel, ts, error="message_not_found"):
        if ts not in self._channel(channel):
            raise _No(error)
        return self.messages[channel][ts]

    def _thread(self, channel, ts):
        replies = [each for _, each in sorted(self.messages[channel].items()) if each.get("thread_ts") == ts]
        facts = replies and {"thread_ts": ts, "reply_count": len(replies), "latest_reply": replies[-1]["ts"]}
        return [self._message(channel, ts, "thread_not_found") | (facts or {}), *replies]

    def api_auth_test(self):
        user = self.people[self.me]["name"]
        return {"url": self.url, "team": self.team, "user": user, "team_id": "T0001", "user_id": self.me}

    def api_search_messages(self, query, count=20, page=1, sort="score"):
        def fits(channel, message, term):
            day = f"{datetime.fromtimestamp(float(message['ts']), UTC):%F}"
            match term.split(":", 1):
                case ["in", name]:
                    return name.lstrip("#") == self.channels[channel]["name"]
                case ["from", who]:
                    return who.strip("<@>").upper() == message.get("user")
                case ["after" | "before" as side, date]:
                    return day > date if side == "after" else day < date
            return (term.removeprefix("-") in message["text"].lower()) != term.startswith("-")

        found = [
            message
            | self.api_chat_getPermalink(key, ts)
            | {"channel": {"id": key, "name": self.channels[key]["name"]}}
            | {"username": self.people.get(message.get("user"), {}).get("name", "")}
            for key in self._visible()
            for ts, message in sorted(self.messages[key].items(), reverse=True)
            if all(fits(key, message, term) for term in shlex.split(query.lower().replace("'", r"\'")))
        ]
        return {"query": query, "messages": {"total": len(found), **_numbered("matches", found, count, page)}}

    def api_conversations_list(self, types="public_channel", exclude_archived="", limit=100, cursor=""):
        def kind(channel):
            private = "im" if channel["is_im"] else "mpim" if channel["is_mpim"] else "private_channel"
            return private if channel["is_private"] else "public_channel"

        rows = [each for each in map(self.channels.get, self._visible()) if kind(each) in types.split(",")]
        rows = [each for each in rows if not (each["is_archived"] and exclude_archived in ("1", "true"))]
        return self._page("channels", rows, limit, cursor)

    def api_conversations_info(self, channel):
        self._channel(channel)
        return {"channel": self.channels[channel]}

    def api_conversations_members(self, channel, limit=100, cursor=""):
        self._channel(channel)
        return self._page("members", self.members[channel], limit, cursor)

    def api_conversations_history(self, channel, oldest=0, latest="inf", limit=100, cursor=""):
        rows = [
            self._thread(channel, ts)[0]
            for ts, each in sorted(self._channel(channel).items(), reverse=True)
            if float(oldest) < float(ts) < float(latest)
            and ("thread_ts" not in each or each.get("subtype") == "thread_broadcast")
        ]
        return self._page("messages", rows, limit, cursor)

    def api_conversations_replies(self, channel, ts, limit=1000, cursor=""):
        self._channel(channel)
        first, *replies = self._thread(channel, ts)
        page = self._page("messages", replies, limit, cursor)
        return page | {"messages": [first, *page["messages"]]}  # it heads every page

    def api_users_list(self, limit=1000, cursor=""):
        return self._page("members", list(self.people.values()), limit, cursor)

    def api_users_info(self, user):
        if user not in self.people:
            raise _No("user_not_found")
        return {"user": self.people[user]}

    def api_users_lookupByEmail(self, email):
        for person in self.people.values():
            if person["profile"].get("email") == email:
                return {"user": person}
        raise _No("users_not_found")

    def api_chat_getPermalink(self, channel, message_ts):
        self._message(channel, message_ts)
        return {
            "channel": channel,
            "permalink": f"{self.url}archives/{channel}/p{message_ts.replace('.', '')}",
        }

    def api_chat_postMessage(self, channel, text, thread_ts=None, blocks=None):
        if channel in self.people:
            channel = self.add_channel("", "im", [self.me, channel])
        public = {f"#{each['name']}": key for key, each in self.channels.items() if not each["is_private"]}
        channel = public.get(channel, channel)
        messages = self._channel(channel)
        ts = self.say(channel, self.me, text, thread=thread_ts, blocks=blocks)
        return {"channel": channel, "ts": ts, "message": messages[ts]}

    def api_chat_update(self, channel, ts, text):
        if (message := self._message(channel, ts)).get("user") != self.me:
            raise _No("cant_update_message")
        message |= {"text": text, "edited": {"user": self.me, "ts": f"{self._clock:.6f}"}}
        return {"channel": channel, "ts": ts, "text": text}

    def api_chat_delete(self, channel, ts):
        self._message(channel, ts)
        del self.messages[channel][ts]
        return {"channel": channel, "ts": ts}

    def api_reactions_add(self, channel, timestamp, name):
        reactions = self._message(channel, timestamp).setdefault("reactions", [])
        reactions.append({"name": name, "users": [self.me], "count": 1})
        return {}

    def api_files_list(self, channel=None, user=None, count=100, page=1):
        rows = [each for each in self.files.values() if channel in (None, *each["channels"])]
        return _numbered("files", rows if user in (None, self.me) else [], count, page)

    def api_files_getUploadURLExternal(self, filename, length):
        key = self.add_file(filename, None)
        return {"upload_url": f"https://files.slack.com/upload/v1/{key}", "file_id": key}

    def api_files_completeUploadExternal(self, files, channel_id=None, initial_comment="", thread_ts=None):
        files = json.loads(files) if isinstance(files, str) else files
        if any(self.contents.get(each["id"]) is None for each in files):
            raise _No("file_not_found")
        for each in files:
            self.files[each["id"]] |= {**each, "channels": [channel_id] * bool(channel_id)}
        shared = [self.files[each["id"]] for each in files]
        if channel_id:
            self._channel(channel_id)
            self.say(channel_id, self.me, initial_comment, thread=thread_ts, files=shared)
        return {"files": shared}


def _numbered(name, rows, count, page):
    count, page = int(count), int(page)
    paging = {"count": count, "total": len(rows), "page": page, "pages": -(-len(rows) // count)}
    return {name: rows[(page - 1) * count : page * count], "paging": paging}
