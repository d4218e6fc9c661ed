"""The HTTP API and the page. Routes are thin: the work is done in the packages below."""

from quor.server.app import create_app
from quor.server.serving import serve

__all__ = ["create_app", "serve"]
