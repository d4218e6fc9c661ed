"""A stand-in for Notion. A block here is any run of Notion's Markdown.

notion = Notion().serve(web)
handbook = notion.add_page("Handbook", "# Leave", "Ask your lead.")
tasks = notion.add_database("Tasks", parent=handbook)
notion.add_page("Ship it", parent=tasks, Status={"status": {"name": "Done"}})
"""

import uuid

from tests.fakes.api import Api, Failure, as_json, route

_LONG_AGO = "2026-01-05T09:00:00.000Z"
_ME = {"object": "user", "id": str(uuid.UUID(int=1)), "type": "bot", "bot": {"workspace_name": "Acme"}}
_ADA = {"object": "user", "id": str(uuid.UUID(int=2)), "type": "person", "name": "Ada Lane", "person": {}}


class Notion(Api):
    hosts = ("api.notion.com",)
    token = "ntn_of_the_stand_in"

    def __init__(self):
        super().__init__()
        self.things = {}
        self.comments = []
        self.now = _LONG_AGO
        self.most_blocks = 20_000  # in one page's Markdown
        self.most_results = 10_000  # over all the pages of one query

    def add_page(self, title, *blocks, parent=None, **properties):
        name = "Name" if parent and parent["object"] == "data_source" else "title"
        page = self._new("page", parent, properties={})
        self._set(page, {name: {"title": [{"text": {"content": title}}]}, **properties})
        for text in blocks:
            self.add_block(page, text)
        return page

    def add_block(self, parent, text):
        self._top(parent)["last_edited_time"] = self.now
        return self._new("block", parent, type="paragraph", paragraph={"rich_text": _rich(text)})

    def add_database(self, title, parent=None):
        """Returns its one data source."""
        database = self._new("database", parent, title=_rich(title))
        source = self._new("data_source", database, title=_rich(title), database_parent=database["parent"])
        source["properties"] = {"Name": {"id": "title", "name": "Name", "type": "title", "title": {}}}
        database["data_sources"] = [{"id": source["id"], "name": title}]
        return source

    def trash(self, thing, in_trash=True):
        thing |= {"in_trash": in_trash, "archived": in_trash}
        for each in self.things.values():
            if _parent_id(each) == thing["id"]:
                self.trash(each, in_trash)
        return thing

    def admit(self, request):
        if request.credential("bearer") not in self.tokens:
            raise _failure(401, "unauthorized", "API token is invalid.")
        if "notion-version" not in request.headers:
            raise _failure(400, "missing_version", "The Notion-Version header is needed.")

    def rate_limit(self):
        return _failure(429, "rate_limited", "Slow down.", {"Retry-After": 0}).args[0]

    def no_route(self):
        return _failure(400, "invalid_request_url", "Invalid request URL.").args[0]

    @route("GET", "/v1/oauth/authorize", public=True)
    def authorize(self, request):
        asked = request.query  # Notion has no PKCE, and ignores its fields
        request.query = {name: value for name, value in asked.items() if name != "code_challenge"}
        return self.consent(request) if asked.get("owner") == "user" else self.no_route()

    @route("POST", "/v1/oauth/token", public=True)
    def exchange(self, request):
        if not (client := request.credential("basic")):
            return as_json({"error": "invalid_client"}, 401)
        return self.grant(request.json, client) or as_json({"error": "invalid_grant"}, 400)

    @route("GET", "/v1/users/{id}")
    def user(self, request, id):
        return _ADA if id == _ADA["id"] else _ME

    @route("GET", "/v1/users")
    def users(self, request):
        return self._list("user", [_ADA, _ME], request.query)

    @route("POST", "/v1/search")
    def search(self, request):
        asked = _only(request, "sort", "query", "start_cursor", "page_size", "filter")
        kinds = [asked["filter"]["value"]] if "filter" in asked else ["page", "data_source"]
        found = [
            each
            for each in self.things.values()
            if each["object"] in kinds
            and not each["in_trash"]
            and asked.get("query", "").lower() in _title(each).lower()
        ]
        newest_first = asked.get("sort", {}).get("direction") != "ascending"
        found.sort(key=lambda each: each["last_edited_time"], reverse=newest_first)
        return self._list("page_or_data_source", found, asked)

    @route("GET", "/v1/(?P<kind>page|block|database|data_source)s/{id}")
    def get(self, request, kind, id):
        return self._find(id, kind)

    @route("GET", "/v1/pages/{id}/markdown")
    def markdown(self, request, id):
        thing = self._find(id, "page", "block")
        blocks = [thing] if thing["object"] == "block" else self._children(thing, "block")
        shown, unknown = blocks[: self.most_blocks], [each["id"] for each in blocks[self.most_blocks :]]
        lines = [*map(_text, shown), *(f'<unknown url="{thing["url"]}#{id}" alt="text"/>' for id in unknown)]
        said = {"object": "page_markdown", "id": thing["id"], "markdown": "\n".join(lines)}
        return {**said, "truncated": bool(unknown), "unknown_block_ids": unknown}

    @route("PATCH", "/v1/pages/{id}/markdown")
    def edit(self, request, id):
        page, kind = self._find(id, "page"), request.json.get("type")
        if kind not in _only(request, "type", "insert_content", "update_content", "replace_content"):
            raise _failure(400, "validation_error", f"body.{kind} should be defined.")
        asked, text = request.json[kind], self.markdown(request, id)["markdown"]
        for update in asked.get("content_updates", ()):
            if text.count(update["old_str"]) != 1:
                raise _failure(400, "validation_error", "old_str must match once.")
            text = text.replace(update["old_str"], update["new_str"])
        for block in self._children(page, "block") if kind != "insert_content" else ():
            self.trash(block)
        self.add_block(page, asked.get("content") or asked.get("new_str", text))
        return self.markdown(request, id)

    @route("POST", "/v1/pages")
    def create(self, request):
        asked = _only(request, "parent", "properties", "markdown", "children")
        ((key, id),) = (pair for pair in asked["parent"].items() if pair[0] != "type")
        blocks = [asked["markdown"]] if "markdown" in asked else map(_text, asked.get("children", ()))
        page = self.add_page("", *blocks, parent=self._find(id, key.removesuffix("_id")))
        return self._set(page, asked.get("properties", {}))

    @route("PATCH", "/v1/pages/{id}")
    def update(self, request, id):
        asked, page = _only(request, "properties", "in_trash"), self._find(id, "page")
        return self.trash(
            self._set(page, asked.get("properties", {})), asked.get("in_trash", page["in_trash"])
        )

    @route("POST", "/v1/data_sources/{id}/query")
    def query(self, request, id):
        """Of filters, it knows one `equals`."""
        asked = _only(request, "filter", "sorts", "start_cursor", "page_size")
        rows = self._children(self._find(id, "data_source"), "page")
        if test := asked.get("filter"):
            (kind,) = test.keys() - {"property"}
            values = [row["properties"].get(test["property"], {}).get(kind) for row in rows]
            wanted = test[kind]["equals"], {"name": test[kind]["equals"]}
            rows = [row for row, value in zip(rows, values, strict=True) if value in wanted]
        return self._list("page_or_data_source", rows, asked)

    @route("GET", "/v1/blocks/{id}/children")
    def children(self, request, id):
        return self._list("block", self._children(self._find(id, "page", "block"), "block"), request.query)

    @route("PATCH", "/v1/blocks/{id}/children")
    def append(self, request, id):
        parent = self._find(id, "page", "block")
        return self._list("block", [self.add_block(parent, _text(b)) for b in request.json["children"]], {})

    @route("DELETE", "/v1/blocks/{id}")
    def delete(self, request, id):
        return self.trash(self._find(id, "page", "block"))

    @route("GET", "/v1/comments")
    def list_comments(self, request):
        page = self._find(request.query["block_id"], "page", "block")
        found = [each for each in self.comments if _parent_id(each) == page["id"]]
        return self._list("comment", found, request.query)

    @route("POST", "/v1/comments")
    def comment(self, request):
        asked = _only(request, "parent", "markdown", "rich_text")
        text = _rich(asked.get("markdown") or _plain(asked["rich_text"]))
        self.comments.append(
            self._new("comment", self._find(asked["parent"]["page_id"], "page"), rich_text=text)
        )
        return self.comments[-1]

    def _new(self, kind, parent, **fields):
        id, place = str(uuid.uuid4()), {"type": "workspace", "workspace": True}
        if parent:
            place = {"type": f"{parent['object']}_id", f"{parent['object']}_id": parent["id"]}
            if parent["object"] == "data_source":
                place["database_id"] = _parent_id(parent)
        thing = {"object": kind, "id": id, "parent": place, "in_trash": False, "archived": False}
        thing |= {"url": f"https://www.notion.so/{id.replace('-', '')}", "last_edited_time": self.now}
        return self.things.setdefault(id, thing | fields)

    def _set(self, page, properties):
        for name, value in properties.items():
            ((kind, held),) = value.items()
            held = _rich(_plain(held)) if kind in ("title", "rich_text") else held
            page["properties"][name] = {"id": name, "type": kind, kind: held}
        page["last_edited_time"] = self.now
        return page

    def _find(self, id, *kinds):
        try:
            thing = self.things.get(str(uuid.UUID(id)))
        except ValueError:
            raise _failure(400, "validation_error", "An id should be a valid uuid.") from None
        if not thing or thing["object"] not in kinds:
            raise _failure(404, "object_not_found", f"Could not find {kinds[0]} with ID: {id}.")
        return thing

    def _top(self, thing):
        return self._top(self.things[_parent_id(thing)]) if thing["object"] == "block" else thing

    def _children(self, parent, kind):
        living = (each for each in self.things.values() if each["in_trash"] == parent["in_trash"])
        return [each for each in living if each["object"] == kind and _parent_id(each) == parent["id"]]

    def _list(self, kind, everything, asked):
        size, ids = int(asked.get("page_size", 100)), [each["id"] for each in everything[: self.most_results]]
        if size > 100 or asked.get("start_cursor") not in (None, *ids):
            raise _failure(400, "validation_error", "page_size or start_cursor is not valid.")
        start = ids.index(asked["start_cursor"]) if asked.get("start_cursor") else 0
        end = min(start + size, len(ids))
        said = {"object": "list", "type": kind, kind: {}, "results": everything[start:end]}
        said |= {"has_more": end < len(ids), "next_cursor": ids[end] if end < len(ids) else None}
        if end == len(ids) < len(everything):
            said["request_status"] = {"type": "incomplete", "incomplete_reason": "query_result_limit_reached"}
        return said


def _failure(status, code, message, headers=None):
    said = {"object": "error", "status": status, "code": code, "message": message}
    return Failure(as_json({**said, "request_id": str(uuid.uuid4())}, status, headers))


def _only(request, *names):
    if others := request.json.keys() - set(names):
        raise _failure(400, "validation_error", f"body.{others.pop()} should be not present.")
    return request.json


def _parent_id(thing):
    return thing["parent"][thing["parent"]["type"]]


def _rich(text):
    return [{"type": "text", "text": {"content": text, "link": None}, "plain_text": text, "href": None}]


def _plain(rich):
    return "".join(each["text"]["content"] for each in rich)


def _text(block):
    return _plain(block["paragraph"]["rich_text"])


def _title(thing):
    titles = (each["title"] for each in thing["properties"].values() if each["type"] == "title")
    return _plain(thing.get("title") or next(titles))
