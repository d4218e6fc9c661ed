"""A stand-in for the public web: a company proxy on loopback that plays every site itself.

    web.pages["https://news.test/a"] = "Hello"    # or bytes, a Reply, or a function of the Visit

With `env` set, Quor sends all that is not loopback here and looks no name up, so nothing leaves the machine.
`origin` also answers directly, as a private service on 127.0.0.1; with TLS too, for that address and for
*.company.test.
"""

import socket
import ssl
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme


@dataclass(frozen=True)
class Visit:
    method: str
    url: str
    headers: dict
    body: bytes


@dataclass(frozen=True)
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """A page that speaks for itself: `speak(reader, writer)` has the connection until it returns."""

    speak: object


class Web:
    def __init__(self, folder):
        self.pages = {}
        self.visits = []
        self.tunnels = []  # each HOST:PORT that CONNECT named
        self.untrusted = set()  # hosts whose certificate comes from an unknown authority
        self.authorization = None  # the Proxy-Authorization that it insists on, as a proxy
        self.authority = trustme.CA()
        self._bundle = folder / "company-ca.pem"
        self.authority.cert_pem.write_to_path(self._bundle)

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.web = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.port = self._server.server_port
        self.origin = f"http://127.0.0.1:{self.port}"
        self.env = {
            **dict.fromkeys(("http_proxy", "https_proxy"), self.origin),
            "no_proxy": "127.0.0.1",
            "QUOR_PROXY_RESOLVES": "true",
            "SSL_CERT_FILE": str(self._bundle),
        }
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def urls(self):
        return [visit.url for visit in self.visits]

    def context_for(self, host, *others):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority = trustme.CA() if host in self.untrusted else self.authority
        authority.issue_cert(host, *others).configure_cert(context)
        return context


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    scheme = "http"

    def handle(self):
        try:
            if self.request.recv(1, socket.MSG_PEEK) == b"\x16":
                self.secure("127.0.0.1", "*.company.test")
            super().handle()
        except OSError:
            self.close_connection = True

    def finish(self):
        super().finish()
        self.request.close()

    def log_message(self, *_):
        pass

    def secure(self, *names):
        self.rfile.close()
        self.request = self.server.web.context_for(*names).wrap_socket(self.request, server_side=True)
        self.scheme = "https"
        self.setup()

    def turned_away(self):
        wanted = self.server.web.authorization
        if refused := wanted not in (None, self.headers["Proxy-Authorization"]):
            self.send_error(407)
        return refused

    def do_CONNECT(self):
        if self.turned_away():
            return
        self.server.web.tunnels.append(self.path)
        host, _, port = self.path.rpartition(":")
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.close_connection = False
        if port != "80":
            self.secure(host)

    def answer(self):
        if "://" in self.path[:8] and self.turned_away():
            return
        web = self.server.web
        url = self.path if "://" in self.path[:8] else f"{self.scheme}://{self.headers['Host']}{self.path}"
        headers = {name.lower(): value for name, value in self.headers.items()}
        web.visits.append(visit := Visit(self.command, url, headers, self.read_body()))
        page = web.pages.get(
            url, web.pages.get(url.partition("?")[0], web.pages.get("*", Reply("Not found", 404)))
        )
        reply = page(visit) if callable(page) else page
        if isinstance(reply, Raw):
            self.close_connection = True
            reply.speak(self.rfile, self.wfile)
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "text/plain",
            **reply.headers,
            "Content-Length": len(body),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline() or b"0", 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer
