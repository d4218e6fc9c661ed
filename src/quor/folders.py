"""Where a deployment keeps things. Apart from the settings, so that `quor exec` starts without them."""

import os
from pathlib import Path


def data_folder() -> Path:
    """Everything that must be backed up: the database, blobs and workspaces."""
    default = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "quor"
    return Path(os.environ.get("QUOR_HOME") or default).expanduser().absolute()


def cache_folder() -> Path:
    """What can be built or downloaded again. Deployments of one user share it."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "quor"
