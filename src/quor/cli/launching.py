"""Gets `quor exec` going: its sandbox boots while the rest of it is imported."""

import importlib
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from quor.cli import complain
from quor.errors import QuorError
from quor.sandbox.backends.spawning import head_start
from quor.sandbox.limits import Limits

if TYPE_CHECKING:
    from quor.gateway import NetworkMode

NOT_STARTED = 125


def exit_with(
    arguments: tuple[str, ...],
    attach: tuple[Path, ...] = (),
    repo: Path | None = None,
    out: Path | None = None,
    allow: tuple[str, ...] = (),
    network: "NetworkMode | None" = None,
    **limit_options: Any,
) -> NoReturn:
    try:
        limits = Limits(**limit_options)
        if not (attach or repo or out or allow or network):  # a slip in these is reported before a start
            head_start(limits)
        _import_asyncio_without_ssl()
        from quor.cli.passthrough import execute

        # Nothing is buffered, and taking the interpreter apart would add a tenth to a short command.
        os._exit(execute(arguments, limits, attach, repo, out, allow, network or "off"))
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except QuorError as error:
        complain(error)
        sys.exit(NOT_STARTED)


def _import_asyncio_without_ssl() -> None:
    """It treats ssl as optional, and is a third quicker without. The gateway does its TLS by other means."""
    if "ssl" not in sys.modules:
        sys.modules["ssl"] = None  # type: ignore[assignment]
        importlib.import_module("asyncio")
        del sys.modules["ssl"]
