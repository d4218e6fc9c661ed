"""What a sandbox can be given beyond its workspace: a way out, and more or less of the host to see."""

from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from quor.sandbox.connection import Stream
    from quor.sandbox.sandbox import Sandbox


class Egress(NamedTuple):
    serve: Callable[["Stream", "Sandbox"], Awaitable[None]]
    """Called for each connection to the proxy port inside, with its bytes, which are untrusted."""
    environment: Mapping[str, str] = {}
    """For every command, beside the variables that point at the proxy."""
    files: Mapping[str, bytes] = {}
    """Written to /run/quor, by name, before any command runs."""


class View(NamedTuple):
    folders: tuple[tuple[str, Path], ...] = ()
    """Each host folder is shown read-only, at /mnt and its name."""
    hidden_programs: tuple[str, ...] = ()
    skills: Path | None = None
    """Shown read-only at /skills."""
    library: Path | None = None
    """Shown read-only at /library."""
