"""Each role in a space, and each way of not being in one, at every route beneath the space or its session."""

import re

import pytest
from websockets.exceptions import InvalidStatus

from tests.fakes.model import call, hang
from tests.previews.viewer import live
from tests.server.teams import Team, joining
from tests.server.test_access import MAKE, SUBJECTS, request, routes
from tests.shells import dial

_IN_SPACE = re.compile("{(session|space|approval)_id}")
_MANAGES = re.compile(r"(PATCH|POST|DELETE) /api/spaces/")
# While another member's turn waits on an approval, with a second message of theirs in the queue.
_THEIRS = re.compile(r"POST /api/approvals/|PATCH .*/messages/")
_OWNERS = re.compile(r"DELETE .*({session_id}|{message_id})$")
_TAKES_OVER = re.compile(
    r"POST .*/(attachments|files|folder|terminals|undo|redo)$|DELETE .*/(attachments|files)/"
)


def test_every_route_answers_each_role_as_it_should(web, server, model, monkeypatch):
    monkeypatch.setitem(SUBJECTS, "/changes/file|/versions", "outputs/p.png")
    api = server.start().user()
    team = Team(server, api)
    sender, editor, viewer, removed = map(team.add, ("editor", "editor", "viewer", "editor"))
    session = joining(sender, removed.session(space_id=team.id))  # having started it gives no way back in
    api.ok("DELETE", team.seat(removed))
    model.script(call("bash", command=MAKE), call("read_file", path="outputs/p.png"), hang("Made"))
    session.send("A private matter")
    session.until("text_delta")
    session.interrupt()  # or its outputs would be checked, which is slow
    session.until("turn_finished")
    model.script(call("bash", command="curl https://a.test:8443; sleep 500"))
    session.send("More")
    names = {
        "approval_id": session.until("approval_requested")["approval_id"],
        "space_id": team.id,
        "session_id": session.id,
        "member_id": team.add("viewer").user.id,
        "message_id": session.send("Queued")["id"],
        "attachment_id": session.attach("a.txt", b"a").json()["id"],
        "terminal_id": sender.ok("POST", f"{session.path}/terminals", json={})["id"],
        "seq": str(session.stored("tool_result")[1]["seq"]),
        "path": "outputs/p.png",
        "email": server.user().user.email,
    }
    walk = [
        (method, path) for method, path in routes(server) if _IN_SPACE.search(path) and "/admin/" not in path
    ]
    assert len(walk) > 45
    unknown = names | {name: "0" * 16 for name in names if name.endswith("_id")}

    def socket_status(client):
        with pytest.raises(InvalidStatus) as refusal:
            dial(client, f"{session.path}/terminals/{names['terminal_id']}")
        return refusal.value.response.status_code

    for outsider in (removed, server.user(), server.user("admin")):
        assert [each["id"] for each in outsider.ok("GET", "/spaces")] == ["personal"]
        for listing in ("/sessions", "/sessions?search=private", "/approvals"):
            assert outsider.ok("GET", listing) == []
        assert outsider.get("/sessions", params={"space_id": team.id}).status_code == 404
        assert outsider.post("/sessions", json={"space_id": team.id}).status_code == 404
        assert socket_status(outsider) == 404
        for method, path in walk:
            status, body = request(outsider, method, path, names)
            absent = request(outsider, method, path, unknown)[1]
            assert (status, body.replace(session.id.encode(), b"0" * 16)) == (404, absent), (method, path)

    assert viewer.post("/sessions", json={"space_id": team.id}).status_code == 403
    assert [socket_status(each) for each in (viewer, editor, api)] == [403, 404, 404]
    for method, path in walk:
        status, body = request(viewer, method, path, names)
        if method != "GET" or path.endswith("/app"):
            assert status == 403, (method, path, body)
        else:
            assert status == (409 if path.endswith("/undo") else 200), (method, path, body)

    # An app that is open in somebody's browser closes to them as their role does.
    demoted = team.add("editor")
    app = live(server, joining(demoted, session), "outputs/a.html")
    assert "Hi" in app.get("/").text
    api.ok("PATCH", team.seat(demoted), json={"role": "viewer"})
    assert app.get("/").status_code == 403
    api.ok("DELETE", team.seat(demoted))
    assert app.get("/").status_code == 404

    def expected(route, client):
        if _THEIRS.match(route) or (client is editor and (_MANAGES.match(route) or _OWNERS.match(route))):
            return [403]
        if _TAKES_OVER.match(route) or route.endswith(("/undo", "/fork")):
            return [409]
        if route.startswith("DELETE") and "/terminals/" in route:
            return [404]
        if client is api and route.endswith("/shares"):
            return [403]  # the editor has shared it
        return [200, 204]

    def order(route):  # what ends the turn or destroys something goes after what needs it
        ending = ("/interrupt", "{session_id}", "{space_id}")
        return [route[0] in ("POST", "DELETE") and route[1].endswith(each) for each in reversed(ending)] + [
            route[0] == "DELETE"
        ]

    surprises = []
    for client in (editor, api):
        assert client.ok("GET", "/approvals") == client.ok("GET", f"{session.path}/terminals") == []
        for method, path in sorted(walk, key=order):
            if client is editor and path.endswith("/interrupt"):
                continue  # the owner is still to meet this turn; test_spaces.py has an editor stop one
            status, body = request(client, method, path, names)
            if status not in expected(f"{method} {path}", client):
                surprises.append((client is api, method, path, status, body))
    assert surprises == []
    assert api.ok("GET", "/sessions") == []
