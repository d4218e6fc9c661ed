"""Opens the store in a deployment's data folder."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from quor.folders import data_folder
from quor.store.database import Database, StoreError
from quor.store.vault import Vault


def require_sqlite() -> None:
    if os.environ.get("QUOR_DATABASE_URL"):  # ignored, it would put data where its owner does not expect it
        raise StoreError("This release keeps its data in SQLite alone. Unset QUOR_DATABASE_URL.")


@asynccontextmanager
async def open_store() -> AsyncIterator[tuple[Database, Vault]]:
    require_sqlite()
    home = data_folder()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = await asyncio.to_thread(Database, home / "quor.db")
    except OSError as error:
        raise StoreError(f"{home} cannot be used: {error.strerror}. Mend that, or set QUOR_HOME.") from None
    with closing(database):
        yield database, Vault(home / "secret.keys")
