"""The gateway for `quor exec`. It takes a second to load, so it is opened only when it is needed."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from quor.cli import complain
from quor.events import EventLog
from quor.gateway import Access, NetworkMode, Rule, Subject, open_gateway
from quor.settings import load_settings
from quor.store import open_store


@asynccontextmanager
async def open_access(allow: Sequence[str], mode: NetworkMode, *, private: bool) -> AsyncIterator[Access]:
    """stdin belongs to the command, so nobody can be asked."""
    rules, settings = [Rule.parse(text) for text in allow], load_settings()

    async def describe() -> Subject:
        return Subject(mode=mode)

    async with (
        open_store() as (database, vault),
        open_gateway(
            database, vault, EventLog(database), approval_seconds=0, proxy_resolves=settings.proxy_resolves
        ) as gateway,
    ):
        await vault.require_fit(database)
        access = gateway.access("exec", describe)
        access.flagged, access.in_terminal, access.on_refusal = rules, True, complain
        if private:
            await access.mark_private("it was given files")
        yield access
