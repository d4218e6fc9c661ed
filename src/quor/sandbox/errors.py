"""What can go wrong with a sandbox. A command that fails is not an error: it has a `Result`."""

from __future__ import annotations

import errno
import os

from quor.errors import QuorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quor.sandbox.limits import Limit


class SandboxError(QuorError):
    pass


class StartError(SandboxError):
    """Isolation could not be set up, so nothing ran."""


class SandboxStopped(SandboxError):
    """The sandbox is gone, and its processes with it. Files in its storage remain."""


class LimitExceeded(SandboxError):
    def __init__(self, limit: Limit, message: str) -> None:
        super().__init__(message)
        self.limit = limit


class FileError(SandboxError):
    def __init__(self, path: str, code: int) -> None:
        reason = "Not a regular file" if code == errno.ENXIO else os.strerror(code)
        super().__init__(f"{path}: {reason}")
        self.path = path
        self.errno = code
