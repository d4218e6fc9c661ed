"""The one place that chooses a backend. `quor exec` waits for its imports, so it takes next to none."""

from __future__ import annotations

import importlib
import os

from quor.sandbox.errors import StartError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quor.sandbox.backends.backend import Backend

NAMES = ("bubblewrap", "container", "kubernetes")


def backend_name() -> str:
    name = os.environ.get("QUOR_BACKEND") or "auto"
    if name == "auto":
        return "bubblewrap"
    if name not in NAMES:
        raise StartError(f"QUOR_BACKEND is {name!r}. Set it to auto, {', '.join(NAMES[:-1])} or {NAMES[-1]}.")
    return name


def backend() -> Backend:
    chosen: Backend = importlib.import_module(f"quor.sandbox.backends.{backend_name()}").BACKEND
    return chosen
