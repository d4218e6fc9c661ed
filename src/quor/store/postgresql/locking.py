"""One write at a time among all servers, by a lock that ends with its transaction.

So a server that freezes while it holds the lock would stop them all. PostgreSQL ends a write that sits idle,
but not one that stalls halfway through sending a statement or reading its rows. Those who wait end both.
"""

import logging
import time
import zlib

from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from quor.store.driver import BUSY_SECONDS

logger = logging.getLogger(__name__)

_STALLED_SECONDS = 4
_EVERYTHING, _LANES = 0x71756F72, 0x71756F73  # "quor"; advisory locks belong to one database
_PATIENT = "quor (a long write)"
# Its other connections too, or each would get the lock in turn and stall again.
_EVICT = f"""
WITH writers AS (
    SELECT a.*, l.granted FROM pg_locks l JOIN pg_stat_activity a USING (pid)
    WHERE l.locktype = 'advisory' AND l.classid = {_EVERYTHING} AND a.datname = current_database()
        AND a.application_name <> '{_PATIENT}' AND a.usename = current_user
)
SELECT application_name, pg_terminate_backend(pid) FROM writers WHERE application_name IN (
    SELECT application_name FROM writers
    WHERE granted AND wait_event_type = 'Client' AND state_change < now() - interval '{_STALLED_SECONDS} s'
)"""


def begin_write(connection: Connection, lane: str | None, *, long: bool) -> None:
    """READ COMMITTED, so that its statements see the write that it waited for."""
    lock = f"pg_advisory_xact_lock({_EVERYTHING}, 0)"
    if lane is not None:
        number = zlib.crc32(lane.encode()) >> 1
        lock = f"pg_advisory_xact_lock_shared({_EVERYTHING}, 0), pg_advisory_xact_lock({_LANES}, {number})"
    patience = f"idle_in_transaction_session_timeout = '{_STALLED_SECONDS + 2}s'"
    if long:
        patience = f"application_name = '{_PATIENT}'"
    begin = (
        "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; "
        f"SET LOCAL {patience}; SET LOCAL lock_timeout = '1s'; SELECT {lock}; "
        f"SET LOCAL lock_timeout = '{BUSY_SECONDS}s'"
    )
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql(begin)
            return
        except OperationalError as error:
            if not isinstance(error.orig, LockNotAvailable) or (time.monotonic() > deadline and not long):
                raise
        connection.exec_driver_sql("ROLLBACK")
        for name in set(connection.exec_driver_sql(_EVICT).scalars()):
            logger.warning("A write by %r had stalled, so it was undone.", name)
