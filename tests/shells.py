"""A terminal of the real server, as a client of its WebSocket sees it."""

import json
import re
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


def dial(api, path, headers=None):
    url = f"{str(api.base_url).replace('http', 'ws', 1).rstrip('/')}{path}/socket"
    headers = {"Authorization": api.headers["Authorization"]} if headers is None else headers
    return connect(url, additional_headers=headers, proxy=None, open_timeout=60, max_queue=None)


class Shell:
    def __init__(self, socket):
        self.socket = socket

    def type(self, keys):
        self.socket.send(keys.encode())
        return self

    def tell(self, **control):
        self.socket.send(json.dumps(control))

    def until(self, pattern):
        """What is shown from now until the pattern is. The time is a guard against hanging."""
        shown, data = bytearray(), b""
        while not re.search(pattern.encode(), shown[-len(data) - 1000 :]):
            try:
                shown += (data := self.socket.recv(60))
            except TimeoutError:
                raise AssertionError(f"{pattern!r} never came after {shown[-200:]!r}") from None
            self.tell(type="ack", bytes=len(data))
        return shown

    def ending(self):
        while isinstance(frame := self.socket.recv(60), bytes):
            with suppress(ConnectionClosed):
                self.tell(type="ack", bytes=len(frame))
        return json.loads(frame)
