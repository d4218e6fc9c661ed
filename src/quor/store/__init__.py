"""The database and its migrations. Each package declares its own tables on `metadata`."""

from quor.store.database import Database, StoreError
from quor.store.schema import Moment, metadata, new_id, now

__all__ = ["Database", "Moment", "StoreError", "metadata", "new_id", "now"]
