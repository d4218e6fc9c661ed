"""Checks PostgreSQL, without migrating it."""

import os
from contextlib import closing

from sqlalchemy import Connection

from quor.doctor.finding import Finding
from quor.errors import QuorError
from quor.knowledge import pgvector
from quor.store.database import connect


def database() -> Finding | None:
    """None for SQLite, which is only a file in the data folder."""
    if not (url := os.environ.get("QUOR_DATABASE_URL")):
        return None
    try:
        with closing(connect(url)) as driver:
            return driver.transact("read", _describe)
    except QuorError as error:
        return Finding("database", "failed", str(error))


def _describe(connection: Connection) -> Finding:
    name = f"PostgreSQL {connection.exec_driver_sql('SHOW server_version').scalar()}"
    if pgvector.installed(connection):
        return Finding("database", "ok", f"{name}, with pgvector")
    return Finding("database", "warning", f"{name}. {pgvector.MISSING}", pgvector.FIX)
