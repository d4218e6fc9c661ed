"""A connection that hears a channel, and is made again whenever it is lost."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql

from quor.store.driver import Listener
from quor.store.postgresql.address import Address

logger = logging.getLogger(__name__)

_PING_SECONDS = 5
# So that PostgreSQL does not keep messages for ever for a server that is frozen.
_LISTEN = sql.SQL("SET idle_session_timeout = '60s'; SET tcp_user_timeout = '60s'; LISTEN {}")
_Line = psycopg.AsyncConnection[Any]


@asynccontextmanager
async def listening(address: Address, channel: str, listener: Listener) -> AsyncIterator[None]:
    async def dial() -> _Line:
        made = await psycopg.AsyncConnection.connect(**address.options)
        try:
            await made.execute(_LISTEN.format(sql.Identifier(channel)))
        except BaseException:
            await made.close()
            raise
        return made

    try:
        line = await dial()
    except psycopg.Error as error:
        raise address.explain(error) from None

    async def keep_hearing() -> None:
        nonlocal line
        tell = asyncio.get_running_loop().call_soon  # a listener's fault is logged, and does not end this
        while True:
            try:
                while True:
                    async for notice in line.notifies(timeout=_PING_SECONDS):
                        tell(listener, notice.payload)
                    await line.execute("SELECT 1")
            except psycopg.Error as error:
                logger.warning("No news comes from other servers for now. %s", address.explain(error))
                await line.close()
            while line.closed:
                await asyncio.sleep(0.5)
                with suppress(psycopg.Error):
                    line = await dial()
            tell(listener, None)

    task = asyncio.create_task(keep_hearing())
    try:
        yield
    finally:
        task.cancel()
        try:
            await asyncio.wait([task])
        finally:
            await line.close()
