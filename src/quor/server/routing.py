"""A module's routes, which are only listed until `api.py` says where they go and who may call them."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter


class Routes(APIRouter):
    """FastAPI would work each out where it is declared and again where it is included, a second each time."""

    def __init__(self, prefix: str = "", tags: list[str] | None = None) -> None:
        super().__init__(prefix=prefix, tags=[*(tags or ())])
        self._declared: list[tuple[Callable[..., None], str, Callable[..., Any], dict[str, Any]]] = []

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self._declared.append((APIRouter.add_api_route, path, endpoint, options))

    def add_api_websocket_route(
        self, path: str, endpoint: Callable[..., Any], name: str | None = None, **options: Any
    ) -> None:
        self._declared.append((APIRouter.add_api_websocket_route, path, endpoint, {"name": name, **options}))

    def placed(self, prefix: str, **shared: Any) -> APIRouter:
        """Takes the options of a router."""
        router = APIRouter(prefix=prefix + self.prefix, tags=self.tags, **shared)
        for add, path, endpoint, options in self._declared:
            add(router, path, endpoint, **options)
        return router
