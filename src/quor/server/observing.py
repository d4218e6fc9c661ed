"""Gives each request an id, and counts and logs it by its route's template, never by its address."""

import logging
import re
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quor.store import new_id
from quor.telemetry import metrics
from quor.telemetry.logs import add_context, begin_context

logger = logging.getLogger("quor.requests")

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_PROBES = {"/api/health", "/api/ready", "/api/admin/metrics"}
_ID = re.compile(r"[\w-]{8,64}", re.ASCII)
_OPENINGS = {"websocket.accept": 101, "websocket.close": 403}


class Observing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("x-request-id", "")
        begin_context(request=(request_id := given if _ID.fullmatch(given) else new_id()))
        began, answered = time.monotonic(), False

        async def observed(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Request-ID"] = request_id
            if not answered:
                answered = True
                _record(scope, message.get("status") or _OPENINGS.get(message["type"], 0), began)
            await send(message)

        try:
            await self._app(scope, receive, observed)
        except Exception:
            if not answered:
                _record(scope, 500, began)
            raise


def _record(scope: Scope, status: int, began: float) -> None:
    seconds, route = time.monotonic() - began, _template(scope)
    method = scope.get("method", "GET") if scope.get("method", "GET") in _METHODS else "other"
    metrics.REQUESTS.labels(method, route, status).inc()
    metrics.REQUEST_SECONDS.labels(method, route).observe(seconds)
    if _ID.fullmatch(session := scope.get("path_params", {}).get("session_id", "")):
        add_context(session=session)
    level = logging.DEBUG if route in _PROBES else logging.INFO
    fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000)}
    logger.log(level, "Request", extra={"fields": fields})


def _template(scope: Scope) -> str:
    """The page, previews and addresses that lead nowhere have none."""
    route = scope.get("route")
    return getattr(route, "path_format", "") if hasattr(route, "endpoint") else "other"
