"""Who a sandbox's processes are on the host."""

import functools
import os
from pathlib import Path

# Ids that neither distributions nor systemd hand out.
_FIRST_ID, _IDS = 0x7000_0000, 0x0F00_0000


@functools.cache
def is_host_root() -> bool:
    """False for the root of a rootless container, who is an ordinary user to the kernel."""
    ids = Path("/proc/self/uid_map")
    return os.geteuid() == 0 and (not ids.exists() or ids.read_text().split()[:2] == ["0", "0"])


def new_user_id() -> int:
    """Under root each workspace gets an id of its own, so that no two share files, signals or rlimits."""
    return _FIRST_ID + int.from_bytes(os.urandom(4)) % _IDS


def is_sandbox_user(user: int) -> bool:
    return _FIRST_ID <= user < _FIRST_ID + _IDS
