"""A stand-in for Linear. It checks and runs each request against Linear's own schema.

linear = Linear().serve(web)
issue = linear.add_issue("Fix the export")    # ENG-1
issue["state"] is linear.states["Todo"]
"""

import functools
import time
import uuid

import graphql as g

from tests.fakes.api import Api, Failure, as_json, route
from tests.fakes.linear_schema import schema

_STATES = {"Todo": "unstarted", "In Progress": "started", "Done": "completed"}
_BLANKS = {"Int": 0, "Float": 0, "Boolean": False, "DateTime": "2026-07-01T09:00:00.000Z", "JSONObject": {}}
_COMPARISONS = {
    "eq": lambda held, value: held == value,
    "neq": lambda held, value: held != value,
    "in": lambda held, value: held in value,
    "null": lambda held, value: (held is None) == value,
    "containsIgnoreCase": lambda held, value: value.lower() in held.lower(),
}


class Linear(Api):
    hosts = ("api.linear.app", "linear.app")
    token = "lin_api_of_the_stand_in"
    token_life = 86_399

    def __init__(self):
        super().__init__()
        self._things = {}
        self.me = self._new(name="Ada Lane", email="ada@company.test", active=True, isMe=True)
        self.states = {name: self._new(name=name, type=kind) for name, kind in _STATES.items()}
        self.team = self._new(key="ENG", name="Engineering", states=list(self.states.values()))
        self.label = self._new(name="Bug")
        self.project = self._new(name="Exports", projectUpdates=[])
        self.issues = []

    def add_issue(self, title, **fields):
        identifier = f"ENG-{len(self.issues) + 1}"
        issue = self._new(
            identifier=identifier, title=title, url=f"https://linear.app/acme/issue/{identifier}"
        )
        issue |= {"team": self.team, "state": self.states["Todo"], "labels": [], "comments": []}
        self.issues.append(self._change(issue, {"attachments": [], **fields}))
        self._things[identifier] = issue
        return issue

    def admit(self, request):
        """A personal key goes bare, and OAuth's tokens after "Bearer"."""
        key, bearer = request.credential(""), request.credential("bearer")
        if (key or bearer) not in self.tokens or bool(key) != (key or bearer).startswith("lin_api_"):
            error = _error("Authentication required", "authentication error", "AUTHENTICATION_ERROR")
            raise Failure(as_json({"errors": [error.formatted]}, 400 if bearer else 401))

    def rate_limit(self):
        headers = {"X-RateLimit-Requests-Remaining": 0, "X-RateLimit-Requests-Reset": int(time.time() * 1000)}
        error = _error("Rate limit exceeded", "ratelimited", "RATELIMITED")
        return as_json({"errors": [error.formatted]}, 400, {**headers, "Retry-After": 0})

    def no_route(self):
        return as_json({"error": "Not found"}, 404)

    @route("GET", "/oauth/authorize", public=True)
    def authorize(self, request):
        return self.consent(request)

    @route("POST", "/oauth/token", public=True)
    def exchange(self, request):
        return self.grant(request.form) or as_json({"error": "invalid_grant"}, 400)

    @route("POST", "/graphql")
    def graphql(self, request):
        asked = request.json
        document, errors = _checked(asked["query"])
        if errors:
            extensions = {"code": "GRAPHQL_VALIDATION_FAILED", "type": "graphql error"}
            return as_json({"errors": [{**each.formatted, "extensions": extensions} for each in errors]}, 400)
        variables = asked.get("variables")
        return g.execute(
            schema(), document, self._root(), variable_values=variables, field_resolver=_resolve
        ).formatted

    def _root(self):
        live = [issue for issue in self.issues if not issue.get("archivedAt")]
        return {
            "viewer": self.me,
            "users": [self.me],
            "teams": [self.team],
            "issueLabels": [self.label],
            "projects": [self.project],
            "workflowStates": list(self.states.values()),
            "issues": live,
            **dict.fromkeys(("issue", "team", "user", "project", "workflowState"), self._find),
            "searchIssues": lambda term, **_: [
                each for each in live if term.lower() in each["title"].lower()
            ],
            "issueCreate": lambda input: _done(issue=self.add_issue(**input)),
            "issueUpdate": lambda id, input: _done(issue=self._change(self._find(id), input)),
            "issueBatchUpdate": lambda ids, input: _done(
                issues=[self._change(self._find(id), input) for id in ids]
            ),
            "issueArchive": self._archive,
            "issueDelete": functools.partial(self._archive, trash=True),
            "commentCreate": lambda input: _done(comment=self._add(input["issueId"], "comments", input)),
            "attachmentLinkURL": lambda issueId, **link: _done(
                attachment=self._add(issueId, "attachments", link)
            ),
            "projectUpdateCreate": lambda input: _done(
                projectUpdate=self._add(input["projectId"], "projectUpdates", input)
            ),
            "projectUpdate": lambda id, input: _done(project=self._change(self._find(id), input)),
        }

    def _new(self, **fields):
        thing = {"id": str(uuid.uuid4()), **fields}
        return self._things.setdefault(thing["id"], thing)

    def _find(self, id):
        if id not in self._things:
            raise _error("Entity not found", "invalid input", "INPUT_ERROR")
        return self._things[id]

    def _add(self, id, collection, fields):
        self._find(id)[collection].append(thing := self._new(**fields, user=self.me))
        return thing

    def _archive(self, id, trash=False, **_):
        return _done(
            entity=self._change(self._find(id), {"archivedAt": _BLANKS["DateTime"], "trashed": trash})
        )

    def _change(self, thing, fields):
        for name, value in fields.items():
            if name.endswith("Id"):
                thing[name.removesuffix("Id")] = value and self._find(value)
            elif name == "removedLabelIds":
                thing["labels"] = [each for each in thing["labels"] if each["id"] not in value]
            elif name in ("labelIds", "addedLabelIds"):
                thing["labels"] = thing["labels"] * (name != "labelIds") + [self._find(id) for id in value]
            else:
                thing[name] = value
        return thing


def _error(message, kind, code):
    return g.GraphQLError(message, extensions={"type": kind, "code": code, "userError": True})


def _done(**payload):
    return {"success": True, **payload}


@functools.cache
def _checked(query):
    try:
        document = g.parse(query)
    except g.GraphQLError as error:
        return None, [error]
    return document, g.validate(schema(), document)


def _resolve(source, info, **arguments):
    """What the stand-in does not hold is null or, where the schema forbids that, blank."""
    if info.path.prev is None and info.field_name not in source:
        raise g.GraphQLError(f"The stand-in has no {info.field_name}.")
    value, kind = source.get(info.field_name), g.get_nullable_type(info.return_type)
    value = value(**arguments) if callable(value) else value
    if "pageInfo" in getattr(kind, "fields", ()):
        return _connection(value or [], **arguments)
    if value is not None or not g.is_non_null_type(info.return_type):
        return value
    if g.is_enum_type(kind):
        return next(iter(kind.values))
    return [] if g.is_list_type(kind) else _BLANKS.get(kind.name, "") if g.is_leaf_type(kind) else {}


def _connection(everything, filter=None, first=50, after=None, **_):
    if first > 250:
        raise _error("first must not be greater than 250", "invalid input", "INVALID_INPUT")
    found = [each for each in everything if _passes(each, filter or {})]
    start = [each["id"] for each in found].index(after) + 1 if after else 0
    nodes = found[start : start + first]
    cursors = {"startCursor": nodes[0]["id"], "endCursor": nodes[-1]["id"]} if nodes else {}
    return {"nodes": nodes, "pageInfo": {"hasNextPage": start + first < len(found), **cursors}}


def _passes(held, conditions):
    def holds(name, value):
        if name in ("and", "or"):
            return (all if name == "and" else any)(_passes(held, each) for each in value)
        if name in _COMPARISONS:
            return _COMPARISONS[name](held, value)
        return held is not None and _passes(held.get(name), value)

    return all(holds(name, value) for name, value in conditions.items())
