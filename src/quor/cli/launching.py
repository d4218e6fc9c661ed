"""Gets `quor exec` going: its sandbox boots while the rest of it is imported."""

from __future__ import annotations

import os
import sys

from quor.cli import complain
from quor.cli.postponing import import_asyncio_without_ssl, postponing_imports
from quor.errors import QuorError
from quor.sandbox.allotment import Allotment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any, NoReturn

    from quor.gateway import NetworkMode
    from quor.sandbox.limits import Limits

NOT_STARTED = 125
BROKEN_PIPE = 141  # as if by SIGPIPE


def exit_with(
    arguments: tuple[str, ...],
    attach: tuple[Path, ...] = (),
    repo: Path | None = None,
    out: Path | None = None,
    allow: tuple[str, ...] = (),
    network: NetworkMode | None = None,
    **limit_options: Any,
) -> NoReturn:
    try:
        with postponing_imports():
            from quor.sandbox.backends.spawning import head_start

            if not (attach or repo or out or allow or network):  # a slip in these is reported before a start
                head_start(_limits(limit_options) if limit_options else Allotment())
            import_asyncio_without_ssl()
            from quor.cli.passthrough import execute

            limits = _limits(limit_options)

        # Nothing is buffered, and taking the interpreter apart would add a tenth to a short command.
        os._exit(execute(arguments, limits, attach, repo, out, allow, network or "off"))
    except BrokenPipeError:
        sys.exit(BROKEN_PIPE)
    except QuorError as error:
        complain(error)
        sys.exit(NOT_STARTED)


def _limits(options: dict[str, Any]) -> Limits:
    from quor.sandbox.limits import Limits

    return Limits(**options)
