"""Brings a database's tables up to a revision, and first keeps a copy for the release before."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, inspect

_VERSIONS = Path(__file__).with_name("migrations") / "versions"
_COPIES_KEPT = 3
_ALONE = threading.Lock()  # Alembic keeps its connection in globals, and `quor eval` opens databases at once


def known_revisions() -> list[str]:
    """The newest first. A migration's file is named by its revision."""
    return sorted((path.name.partition("_")[0] for path in _VERSIONS.glob("[0-9]*.py")), reverse=True)


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def migrate(connection: Connection, revision: str) -> None:
    from alembic import command  # a quarter of a second, which only an upgrade needs
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", "quor.store:migrations")
    config.attributes["connection"] = connection
    with _ALONE:
        command.upgrade(config, revision)


def keep_copy(database: Path, revision: str) -> None:
    """Named by its revision, so that an upgrade which fails at every start pushes no older copy out."""
    folder = database.parent / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    partial = folder / "partial"
    partial.unlink(missing_ok=True)
    partial.touch(0o600)
    try:
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
        partial.replace(folder / f"quor-{revision}.db")
    finally:
        partial.unlink(missing_ok=True)
    for old in sorted(folder.glob("quor-*.db"), key=lambda path: path.stat().st_mtime_ns)[:-_COPIES_KEPT]:
        old.unlink()
