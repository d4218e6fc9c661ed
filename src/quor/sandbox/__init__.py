"""Isolated processes around one workspace. Needs no server, database or model.

Its names are listed in api.py, which loads when the first is used. That lets `quor exec` start its sandbox
before it imports asyncio.
"""

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quor.sandbox.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        return getattr(importlib.import_module("quor.sandbox.api"), name)
