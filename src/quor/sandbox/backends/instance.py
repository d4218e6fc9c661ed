"""What a backend hands back for one sandbox."""

import socket
from typing import Protocol

from quor.sandbox.errors import StartError
from quor.sandbox.limits import Limit, Load, RunningProcess, Usage


class Instance(Protocol):
    stream: socket.socket
    """Leads to the guest's stdin and stdout. It ends at once if the guest could not start."""
    rlimits: dict[str, int]
    """Limits that the guest is to set on itself before it runs anything: `processes`, `file_size`."""
    enforcement: str
    can_be_slowed: bool

    def attach(self) -> None:
        """Called once, when the guest has first answered, and before any sample."""

    async def restock(self) -> None:
        """The view's `skills` and `library` may have changed. Returns when the inside shows that."""

    async def sample(self, thorough: bool) -> Usage:
        """Measures, and kills processes over a limit that the kernel does not hold them to.

        `thorough` asks for a fresh figure for storage, unless that would take long.
        Raises `ProcessLookupError` once the guest is dead.
        """

    def load(self, exact: bool) -> Load:
        """Only measures. Unless `exact`, memory that processes share may count more than once."""

    def processes(self, exact: bool) -> list[RunningProcess]: ...

    def kill(self, pid: int) -> None: ...

    def slow_to(self, cores: float | None) -> None:
        """Does nothing unless it `can_be_slowed`."""

    def limits_reached(self) -> list[Limit]:
        """The limits reached since the last call. Works until `stop`, even if the guest is dead."""

    async def stop(self) -> None:
        """Returns when no process is left. Called exactly once, whether or not the guest ever answered."""

    def explain_failure(self, error: Exception) -> StartError:
        """After `stop`: why the guest never answered, and the fix."""
