"""Serves an app that is only files."""

import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from quor.deliverables.inside import app_folder


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *_: Any) -> None:
        pass  # a browser that hangs up


def serve_files(app: Path) -> int:
    """In the background; returns the port. `app` is a folder, or a lone page."""
    lone = app.is_file()  # a folder may be one that a build has yet to make
    root, front = (app.parent, app) if lone else (app, app / "index.html")

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            wanted = Path(super().translate_path(path))
            parts = unquote(path.partition("?")[0]).split("/")
            if any(part.startswith(".") for part in parts):
                return ""
            navigating = "text/html" in self.headers.get("Accept", "") and not wanted.suffix
            if wanted == root or (navigating and not wanted.exists()):  # a route that the page itself draws
                return str(front)
            if not lone:
                return super().translate_path(path) if wanted.is_file() or app_folder.is_app(wanted) else ""
            return str(wanted) if wanted in app_folder.files_of(app) else ""

        def guess_type(self, path: Any) -> str:
            kind = super().guess_type(path)
            return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind

        def send_header(self, keyword: str, value: str) -> None:
            if keyword != "Last-Modified":  # in whole seconds, so a quick second edit would not show
                super().send_header(keyword, value)

        def log_message(self, *_: Any) -> None:
            pass

    server = _Server(("127.0.0.1", 0), lambda *given: Handler(*given, directory=str(root)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
