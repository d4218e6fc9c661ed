"""Builds a deployment's parts and connects them. Commands start here."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from quor.agent import Budget
from quor.errors import QuorError
from quor.events import EventLog
from quor.folders import data_folder
from quor.sessions import Leases, Sessions
from quor.settings import Settings
from quor.store import Database
from quor.workspaces import Workspaces


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    log: EventLog
    sessions: Sessions
    leases: Leases
    workspaces: Workspaces
    budget: Budget


@asynccontextmanager
async def open_runtime(settings: Settings) -> AsyncIterator[Runtime]:
    home = data_folder()
    async with AsyncExitStack() as stack:
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = await asyncio.to_thread(Database, home / "quor.db")
            stack.callback(database.close)
            log = EventLog(database)
            leases = Leases(database, log, home / "workers")
        except OSError as error:
            raise QuorError(
                f"{home} cannot be used: {error.strerror}. Mend that, or set QUOR_HOME."
            ) from None
        stack.callback(leases.close)
        workspaces = Workspaces(home / "workspaces", settings.sandbox_limits())
        stack.push_async_callback(workspaces.close)
        budget = Budget(settings.max_steps, settings.max_tokens, settings.max_cost)
        yield Runtime(settings, log, Sessions(database), leases, workspaces, budget)
