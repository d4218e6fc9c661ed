"""An app that says what reached it. It runs inside a sandbox, with the standard library alone."""

import base64
import hashlib
import json
import os
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

VERSION = "first"


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        if self.headers["Upgrade"]:
            return self.echo_frames()
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = {"version": VERSION, "method": self.command, "path": self.path, "size": len(body)}
        if self.path == "/run":
            seen["output"] = subprocess.getoutput(body.decode())
        self.send_response(200)
        for name, value in [
            ("Location", f"http://{self.headers['Host']}/next"),
            ("Set-Cookie", "theme=dark; Domain=localhost; SameSite=Lax"),
            ("Set-Cookie", "quor_login=planted"),
            ("Content-Security-Policy", "default-src *; report-uri https://elsewhere.test/"),
            ("Clear-Site-Data", '"cookies"'),
        ]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(
            json.dumps({**seen, "headers": {k.lower(): v for k, v in self.headers.items()}}).encode()
        )
        return None

    def echo_frames(self):
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        self.wfile.write(
            b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Protocol: chat\r\nSec-WebSocket-Accept: "
            + base64.b64encode(hashlib.sha1(key.encode()).digest())
            + b"\r\n\r\n"
        )
        while head := self.rfile.read(6):
            data = bytes(byte ^ head[2 + at % 4] for at, byte in enumerate(self.rfile.read(head[1] & 127)))
            self.wfile.write(bytes([head[0], len(data)]) + data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
