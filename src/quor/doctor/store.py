"""Checks the two things that the database is no use without: its keys and its blobs."""

from quor.doctor.finding import Finding
from quor.errors import QuorError
from quor.folders import data_folder
from quor.store import open_store
from quor.store.blobs.opening import chosen_store, require_usable


async def keys() -> Finding:
    try:
        async with open_store() as (database, vault):
            await vault.require_fit(database, thorough=True)
    except (QuorError, OSError) as error:
        return Finding("keys", "failed", str(error))
    return Finding("keys", "ok", f"{vault.source} opens every saved secret")


async def blobs() -> Finding:
    try:
        async with open_store() as (database, _):
            await require_usable(database, store := chosen_store(database, data_folder()))
    except (QuorError, OSError) as error:
        return Finding("blobs", "failed", str(error))
    return Finding("blobs", "ok", store.place)
