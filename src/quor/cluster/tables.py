from sqlalchemy import Boolean, Column, Float, String, Table

from quor.store import Moment, metadata

servers = Table(
    "servers",
    metadata,
    Column("id", String, primary_key=True),  # it is alive for as long as its row is here
    Column("home", String, nullable=False),  # the same for those that share a QUOR_HOME
    Column("url", String),  # where the others reach it; null for a command, which serves nobody
    Column("draining", Boolean, nullable=False),
    Column("lease", Float, nullable=False),  # seconds
    Column("renewed_at", Float, nullable=False),  # seconds since 1970, by the database's clock
)

claims = Table(
    "claims",
    metadata,
    Column("name", String, primary_key=True),
    Column("server_id", String, nullable=False),
)

placements = Table(
    "placements",
    metadata,
    Column("workspace_id", String, primary_key=True),
    Column("server_id", String, index=True),  # its holder, if that is alive
    Column("home", String),  # which has its current tree
    Column("sandbox", String, nullable=False),  # its status, as the holder last told it
    Column("user_id", String, index=True),  # whom that sandbox acts for
    Column("stop_wanted", Boolean, nullable=False),
    Column("deleted", Boolean, nullable=False),  # the row stays, for a server that was away at the time
    Column("moved_at", Moment),  # when its tree was last made anew in another home
    Column("saved_at", Moment),  # when the checkpoint that it was made from was taken
)
