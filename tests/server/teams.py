"""A shared space on the real server, and its people."""

from tests.serving import Session, eventually


class Team:
    def __init__(self, server, owner):
        self.server, self.owner = server, owner
        self.id = owner.ok("POST", "/spaces", json={"name": "Finance"})["id"]
        self.path = f"/spaces/{self.id}"

    def add(self, role, client=None):
        client = client or self.server.user()
        self.owner.ok("POST", f"{self.path}/members", json={"email": client.user.email, "role": role})
        return client

    def seat(self, client):
        return f"{self.path}/members/{client.user.id}"


def joining(client, session):
    """The same session, through somebody else's client. What has been read of its log is shared."""
    theirs = Session(client, session.id)
    theirs.events = session.events
    return theirs


def until_status(session, status):
    eventually(lambda: session.detail()["status"] == status)
