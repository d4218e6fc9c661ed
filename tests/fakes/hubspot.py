"""A stand-in for HubSpot's CRM.

hubspot = HubSpot().serve(web)
owner = hubspot.add_owner("Ada", "Lane", "ada@company.test")
deal = hubspot.add("deals", dealname="Renewal", amount=900, dealstage="closedwon", hubspot_owner_id=owner,
                   closedate="2026-05-04T00:00:00Z")
hubspot.link("deals", deal, "companies", hubspot.add("companies", name="Northwind"))
"""

import itertools
import operator
import uuid
from contextlib import suppress
from datetime import datetime

from tests.fakes.api import Api, Failure, as_json, route
from tests.fakes.web import Reply

_NOW = "2026-07-01T09:00:00Z"
_STAMPS = {"createdAt": _NOW, "updatedAt": _NOW, "archived": False}
_SHOWN = {  # when no properties are asked for
    "deals": ["dealname", "amount", "closedate", "pipeline", "dealstage"],
    "companies": ["name", "domain"],
    "contacts": ["firstname", "lastname", "email"],
    **{kind: [] for kind in ("notes", "tasks", "calls", "meetings")},
}
_STAGES = {
    "appointmentscheduled": ("Appointment Scheduled", 0.2),
    "qualifiedtobuy": ("Qualified To Buy", 0.4),
    "presentationscheduled": ("Presentation Scheduled", 0.6),
    "decisionmakerboughtin": ("Decision Maker Bought-In", 0.8),
    "contractsent": ("Contract Sent", 0.9),
    "closedwon": ("Closed Won", 1.0),
    "closedlost": ("Closed Lost", 0.0),
}
_ORDERINGS = {"LT": operator.lt, "LTE": operator.le, "GT": operator.gt, "GTE": operator.ge}
_LINK = {"category": "HUBSPOT_DEFINED", "typeId": 1, "label": None}


class HubSpot(Api):
    hosts = ("api.hubapi.com", "app.hubspot.com")
    token = "pat-stand-in-for-hubspot"
    token_life = 1800

    def __init__(self):
        super().__init__()
        self.records = {kind: {} for kind in _SHOWN}
        self.owners = []
        self.links = set()
        self._ids = map(str, itertools.count(101))

    def add(self, kind, /, **properties):
        id = next(self._ids)
        self._table(kind)[id] = {"hs_object_id": id, "createdate": _NOW}
        self._change(kind, id, properties)
        return id

    def add_owner(self, first, last, email):
        owner = {"id": next(self._ids), "firstName": first, "lastName": last, "email": email}
        self.owners.append({**owner, "type": "PERSON", **_STAMPS})
        return owner["id"]

    def link(self, kind, id, to_kind, to_id):
        self.links |= {(kind, id, to_kind, to_id), (to_kind, to_id, kind, id)}

    def admit(self, request):
        if request.credential("bearer") not in self.tokens:
            raise _failure(401, "INVALID_AUTHENTICATION", "No valid credentials came with the request.")

    def rate_limit(self):
        said = {"status": "error", "message": "Too many requests.", "errorType": "RATE_LIMIT"}
        headers = {"X-HubSpot-RateLimit-Remaining": 0, "X-HubSpot-RateLimit-Interval-Milliseconds": 10_000}
        return as_json({**said, "policyName": "TEN_SECONDLY_ROLLING"}, 429, headers)

    def no_route(self):
        return Reply("<h2>404</h2>", 404, {"Content-Type": "text/html"})

    @route("GET", "/oauth/authorize", public=True)
    def authorize(self, request):
        return self.consent(request)

    @route("POST", "/oauth/2026-03/token", public=True)
    def exchange(self, request):
        return self.grant(request.form) or as_json({"error": "invalid_grant", "status": "BAD_AUTH_CODE"}, 400)

    @route("GET", "/account-info/v3/details")
    def account(self, request):
        return {"portalId": 4242, "accountType": "STANDARD", "timeZone": "UTC", "companyCurrency": "USD"}

    @route("GET", "/crm/v3/objects/{kind}")
    def list_records(self, request, kind):
        page = _page(list(self._table(kind)), request.query, most=100)
        return {**page, "results": [self._asked_for(request, kind, id) for id in page["results"]]}

    @route("GET", "/crm/v3/objects/{kind}/{id}")
    def get_record(self, request, kind, id):
        if name := request.query.get("idProperty"):
            id = next((key for key, each in self._table(kind).items() if each.get(name) == id), "")
        return self._asked_for(request, kind, id)

    @route("POST", "/crm/v3/objects/{kind}/search")
    def search(self, request, kind):
        asked = request.json
        groups, words = asked.get("filterGroups") or [{"filters": []}], asked.get("query", "").lower()
        if len(groups) > 5 or len(asked.get("sorts", ())) > 1 or int(asked.get("after", 0)) >= 10_000:
            raise _failure(400, "VALIDATION_ERROR", "The search is past a limit.")
        found = [
            record
            for record in self._table(kind).values()
            if any(all(_passes(record, each) for each in group["filters"]) for group in groups)
            and words in " ".join(record.get(name, "") for name in _SHOWN[kind]).lower()
        ]
        for sort in asked.get("sorts", ()):
            name = sort["propertyName"]
            found.sort(key=lambda r: _comparable(r.get(name, "0")), reverse=sort["direction"] == "DESCENDING")
        page = _page(found, asked, most=200)
        results = [
            self._shown(kind, each["hs_object_id"], asked.get("properties")) for each in page["results"]
        ]
        return {"total": len(found), **page, "results": results}

    @route("POST", "/crm/v3/objects/{kind}")
    def create(self, request, kind):
        properties = request.json["properties"]
        return as_json(self._shown(kind, self.add(kind, **properties), properties), 201)

    @route("PATCH", "/crm/v3/objects/{kind}/{id}")
    def update(self, request, kind, id):
        return self._change(kind, id, request.json["properties"])

    @route("DELETE", "/crm/v3/objects/{kind}/{id}")
    def archive(self, request, kind, id):
        self._table(kind).pop(id, None)
        return Reply(status=204)

    @route("POST", "/crm/v3/objects/{kind}/batch/(?P<verb>read|create|update|archive)")
    def batch(self, request, kind, verb):
        inputs = request.json["inputs"]
        if len(inputs) > 100:
            raise _failure(400, "VALIDATION_ERROR", "A batch holds at most 100 inputs.")
        one = {
            "read": lambda each: self._shown(kind, each["id"], request.json.get("properties")),
            "create": lambda each: self._shown(
                kind, self.add(kind, **each["properties"]), each["properties"]
            ),
            "update": lambda each: self._change(kind, each["id"], each["properties"]),
            "archive": lambda each: self.archive(request, kind, each["id"]),
        }[verb]
        done = _completed([one(each) for each in inputs])
        return Reply(status=204) if verb == "archive" else as_json(done, 201 if verb == "create" else 200)

    @route("GET", "/crm/v4/objects/{kind}/{id}/associations/{to_kind}")
    def associations(self, request, kind, id, to_kind):
        linked = [
            {"toObjectId": int(to), "associationTypes": [_LINK]} for to in self._linked(kind, id, to_kind)
        ]
        return _page(linked, {"limit": 500, **request.query}, most=500)

    @route("PUT", "/crm/v4/objects/{kind}/{id}/associations/default/{to_kind}/{to_id}")
    def associate(self, request, kind, id, to_kind, to_id):
        ends = {"from": {"id": self._record(kind, id)["hs_object_id"]}}
        ends["to"] = {"id": self._record(to_kind, to_id)["hs_object_id"]}
        self.link(kind, id, to_kind, to_id)
        spec = {"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": 1}
        return _completed([{**ends, "associationSpec": spec}])

    @route("GET", "/crm/v3/pipelines/deals")
    def pipelines(self, request):
        return {"results": [self.pipeline(request)]}

    @route("GET", "/crm/v3/pipelines/deals/default")
    def pipeline(self, request):
        stages = [
            {"id": id, "label": label, "displayOrder": at, **_STAMPS}
            | {"metadata": {"isClosed": _text(id.startswith("closed")), "probability": str(chance)}}
            for at, (id, (label, chance)) in enumerate(_STAGES.items())
        ]
        return {"id": "default", "label": "Sales Pipeline", "displayOrder": 0, "stages": stages, **_STAMPS}

    @route("GET", "/crm/v3/properties/{kind}")
    def properties(self, request, kind):
        names = sorted({name for record in self._table(kind).values() for name in record} | {*_SHOWN[kind]})
        alike = {"type": "string", "fieldType": "text", "description": "", "groupName": kind, "options": []}
        return {"results": [{"name": name, "label": name.title(), **alike} for name in names]}

    @route("GET", "/crm/v3/owners/?")
    def list_owners(self, request):
        found = [each for each in self.owners if request.query.get("email") in (None, each["email"])]
        return _page(found, {"limit": 100, **request.query}, most=500)

    @route("GET", "/crm/v3/owners/{id}")
    def get_owner(self, request, id):
        return next((each for each in self.owners if each["id"] == id), None) or self.no_route()

    def _table(self, kind):
        if kind not in self.records:
            raise _failure(400, "VALIDATION_ERROR", f"There is no object type {kind}.")
        return self.records[kind]

    def _record(self, kind, id):
        if id not in self._table(kind):
            raise _failure(404, "OBJECT_NOT_FOUND", "There is no such record.")
        return self.records[kind][id]

    def _change(self, kind, id, properties):
        record = self._record(kind, id)
        if properties.get("dealstage", "closedwon") not in _STAGES:
            raise _failure(400, "VALIDATION_ERROR", f"{properties['dealstage']} is not a stage.")
        record |= {name: _text(value) for name, value in properties.items()}
        if kind == "deals":
            stage = record.get("dealstage", "")
            record |= {"pipeline": "default", "amount_in_home_currency": record.get("amount", "0")}
            record["hs_is_closed"] = _text(stage.startswith("closed"))
            record["hs_is_closed_won"] = _text(stage == "closedwon")
        return self._shown(kind, id, properties)

    def _shown(self, kind, id, names):
        record = self._record(kind, id)
        names = [*(names or _SHOWN[kind]), "createdate", "hs_object_id"]
        return {"id": id, "properties": {name: record.get(name) for name in names}, **_STAMPS}

    def _asked_for(self, request, kind, id):
        def listed(name):
            return [each for value in request.lists.get(name, ()) for each in value.split(",")]

        linked = {
            to_kind: {"results": [{"id": to, "type": f"{kind}_to_{to_kind}"} for to in ids]}
            for to_kind in listed("associations")
            if (ids := self._linked(kind, id, to_kind))
        }
        return self._shown(kind, id, listed("properties")) | ({"associations": linked} if linked else {})

    def _linked(self, *start):
        return sorted(link[3] for link in self.links if link[:3] == start)


def _failure(status, category, message):
    said = {"status": "error", "message": message, "correlationId": str(uuid.uuid4()), "category": category}
    return Failure(as_json(said, status))


def _page(everything, asked, most):
    start, limit = int(asked.get("after", 0)), int(asked.get("limit", 10))
    if limit > most:
        raise _failure(400, "VALIDATION_ERROR", f"A page holds at most {most}.")
    more = {"paging": {"next": {"after": str(start + limit)}}} if start + limit < len(everything) else {}
    return {"results": everything[start : start + limit], **more}


def _completed(results):
    return {"status": "COMPLETE", "results": results, "startedAt": _NOW, "completedAt": _NOW}


def _passes(record, test):
    held, how = record.get(test["propertyName"]), test["operator"]
    if how in ("NEQ", "NOT_IN", "NOT_HAS_PROPERTY", "NOT_CONTAINS_TOKEN"):
        return not _passes(record, {**test, "operator": "EQ" if how == "NEQ" else how.removeprefix("NOT_")})
    if not held or how == "HAS_PROPERTY":
        return bool(held)
    if how == "IN":
        return held.lower() in test["values"]
    if how == "CONTAINS_TOKEN":
        return test["value"].strip("*").lower() in held.lower()
    held, value = _comparable(held), _comparable(_text(test["value"]))
    if how == "BETWEEN":
        return value <= held <= _comparable(_text(test["highValue"]))
    if how != "EQ" and how not in _ORDERINGS:
        raise _failure(400, "VALIDATION_ERROR", f"{how} is not an operator.")
    return _ORDERINGS.get(how, operator.eq)(held, value)


def _comparable(text):
    with suppress(ValueError):
        return float(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text if "T" in text else f"{text}T00:00Z").timestamp() * 1000
    return text.lower()


def _text(value):
    return str(value).lower() if isinstance(value, bool) else str(value)
