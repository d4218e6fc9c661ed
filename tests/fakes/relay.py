"""Stands in front of a server on loopback, to note its requests and to take it out of reach."""

import re
import socket
import socketserver
import threading
from contextlib import suppress

_REQUEST = re.compile(rb"([A-Z]{3,6}) (/\S*) HTTP/1\.1\r\n(.*?)\r\n\r\n", re.DOTALL)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests = []
        """Each as its method, target and headers."""
        self.instead = None
        """What to answer with before hanging up, in the server's place. It may be nothing."""
        self._port = int(url.rpartition(":")[2])
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, client, _):
        with socket.create_connection(("127.0.0.1", self._port)) as server, suppress(OSError):
            threading.Thread(target=_pass_on, args=(server, client), daemon=True).start()
            while data := client.recv(1 << 20):
                if self.instead is not None:
                    client.sendall(self.instead)
                    break
                if found := _REQUEST.match(data):
                    self.requests.append(tuple(map(bytes.decode, found.groups())))
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)


def _pass_on(server, client):
    with suppress(OSError):
        while data := server.recv(1 << 20):
            client.sendall(data)
        client.shutdown(socket.SHUT_WR)


def refusal(body, status=400):
    return f"HTTP/1.1 {status} No\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
