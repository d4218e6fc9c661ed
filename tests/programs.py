"""Outside programs that tests run, which `scripts/setup services` installs."""

import os
import shutil
from pathlib import Path

import pytest

# Read now, since tests move the cache and the home folder.
_SERVICES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "quor" / "services"
_PATH = os.environ.get("PATH")
# These are taken only at their pinned versions: a system's PostgreSQL may well lack pgvector.
_FOLDERS = {
    **dict.fromkeys(("postgres", "initdb", "psql", "pgbench"), "postgresql"),
    "weed": "seaweedfs",
    "etcd": "etcd",
    "etcdctl": "etcd",
    "kube-apiserver": "kubernetes",
    "kube-controller-manager": "kubernetes",
    "kube-scheduler": "kubernetes",
    "helm": "helm",
    "nginx": "nginx",
}


def find(name):
    if name not in _FOLDERS:
        return (found := shutil.which(name, path=_PATH)) and Path(found)
    folder = _SERVICES / _FOLDERS[name]
    program = folder / "bin" / name
    return program if (folder / "installed").exists() and program.exists() else None


def require(name):
    """The program's path. Without it, the test or module is skipped, and scripts/test says why."""
    if program := find(name):
        return program
    source = "conda-forge, with micromamba" if name in _FOLDERS else "the system's packages"
    reason = f"{name} is not installed. `scripts/setup services` gets it from {source}."
    return pytest.skip(reason, allow_module_level=True)
