"""What ties a database to the two things that it is no use without. Each table has one row."""

from sqlalchemy import Boolean, Column, Integer, String, Table

from quor.store.schema import metadata

blob_store = Table(
    "blob_store",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("mark", String, nullable=False),  # the store holds it too, so a copy at a new address is known
    Column("place", String, nullable=False),
    Column("settled", Boolean, nullable=False),  # the store has been given the mark
)

key_check = Table(
    "key_check",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("sealed_key", String, nullable=False),  # so that wrong keys show before any secret is saved
)
