"""Migrating takes half a second, so a new SQLite file starts as a copy of one that went through it all."""

import fcntl
import tempfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from quor.store.sqlite import SQLite

_migrate = SQLite.migrate


@cache
def empty_database():
    with tempfile.TemporaryDirectory() as folder:
        with closing(SQLite(path := Path(folder, "quor.db"))) as driver:
            _migrate(driver, None)
        return path.read_bytes()


def migrate_from_copy(driver, revision):
    """Takes the place of `SQLite.migrate`, which still runs, and meets whatever kept the copy out."""
    if revision is None:
        with suppress(OSError), open(driver._path.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with open(driver._path, "xb") as file:
                file.write(empty_database())
    _migrate(driver, revision)
