"""The API and the page, inside the layers that every request passes."""

from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI

from quor.previews.origins import Origins
from quor.server.api import api_routes
from quor.server.forwarding import Forwarding
from quor.server.guard import Guard
from quor.server.observing import Observing
from quor.server.page import Page
from quor.server.previews.door import Door
from quor.server.problems import explain_errors
from quor.server.stalling import StalledSenders
from quor.server.state import State


def create_app(state: State | None, names: Collection[str] = (), public_origin: str | None = None) -> FastAPI:
    """With no state it can still describe itself, for generating the front end's types."""
    app = FastAPI(
        title="Quor Sandbox",
        version=version("quor-sandbox"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # these pages load their code from a CDN
        redoc_url=None,
        redirect_slashes=False,  # a redirect would name the host that a proxy hides
    )
    app.state.quor = state
    app.router.routes += api_routes()
    app.mount("/", Page())
    origins = Origins(state.runtime.settings.preview_domain if state else None)
    explain_errors(app)
    app.add_middleware(Guard, names=names, public_origin=public_origin, previews=origins)
    if state:
        app.add_middleware(Door, state=state, origins=origins)
    if state and state.peers:
        app.add_middleware(Forwarding, peers=state.peers)
    app.add_middleware(StalledSenders)
    app.add_middleware(Observing)
    return app
