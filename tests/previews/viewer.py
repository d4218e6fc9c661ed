"""Opens an app as a browser does: a ticket, then a cookie, at the app's own host."""

import socket
from urllib.parse import urlsplit

import httpx2
from websockets.sync.client import connect


class Viewer(httpx2.Client):
    def __init__(self, server, ticket):
        address = urlsplit(ticket["url"])
        self.host, self.port, self.entrance = address.netloc, server.port, f"{address.path}?{address.query}"
        limits = httpx2.Limits(max_keepalive_connections=0)
        super().__init__(
            base_url=server.url, headers={"Host": self.host}, trust_env=False, timeout=120, limits=limits
        )
        entered = self.get(self.entrance)
        assert entered.status_code == 303, entered.text
        self.cookie = self.headers["Cookie"] = entered.headers["set-cookie"].partition(";")[0]

    def socket(self, path, **options):
        line = socket.create_connection(("127.0.0.1", self.port))
        headers = {"Cookie": self.cookie}
        return connect(
            f"ws://{self.host}{path}", sock=line, additional_headers=headers, proxy=None, **options
        )


def live(server, session, path):
    return Viewer(server, session.client.ok("POST", f"{session.path}/app/ticket", params={"path": path}))


def shared(server, api, share):
    return Viewer(server, api.ok("POST", f"/shares/{share['id']}/ticket"))
