"""Puts off the imports that the standard library makes for features that `quor exec` seldom reaches."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# asyncio, dataclasses, logging, pathlib, socket and subprocess import these, and use them only in functions.
# Beside each are the functions that they take from it by name.
SELDOM_USED = {
    "array": (),
    "asyncio.sslproto": (),
    "asyncio.staggered": (),
    "copy": (),
    "inspect": (),
    "linecache": (),
    "locale": (),
    "re": (),  # needed in the end, but not before the sandbox can boot
    "traceback": ("extract_stack",),
    "urllib.parse": ("quote_from_bytes",),
}


class _Postponed(ModuleType):
    """Stands for a module, and imports it when first asked for something.

    `importlib.util.LazyLoader` will not do: an `import` statement is enough to make it load.
    """

    def __init__(self, name: str, functions: tuple[str, ...]) -> None:
        super().__init__(name)
        for function in functions:
            setattr(self, function, partial(self._call, function))

    def __getattr__(self, name: str) -> Any:
        if name == "__path__":  # `from … import` asks whether it is a package, and none of them is
            raise AttributeError(name)
        self.withdraw()
        return getattr(importlib.import_module(self.__name__), name)

    def _call(self, function: str, /, *arguments: object, **options: object) -> object:
        return self.__getattr__(function)(*arguments, **options)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


@contextmanager
def postponing_imports() -> Iterator[None]:
    """Only what is imported inside the block gets a stand-in; later imports get the module itself."""
    postponed = [_Postponed(name, functions) for name, functions in SELDOM_USED.items()]
    for module in postponed:
        sys.modules.setdefault(module.__name__, module)
    try:
        yield
    finally:
        for module in postponed:
            module.withdraw()


def import_asyncio_without_ssl() -> None:
    """It treats ssl as optional, and is a third quicker without. The gateway does its TLS by other means."""
    if "ssl" not in sys.modules:
        sys.modules["ssl"] = None  # type: ignore[assignment]
        importlib.import_module("asyncio")
        del sys.modules["ssl"]
