from sqlalchemy import JSON, Boolean, Column, ForeignKey, String, Table

from quor.store import Moment, metadata

# A row for each App that an admin has added or touched.
apps = Table(
    "apps",
    metadata,
    Column("id", String, primary_key=True),
    Column("enabled", Boolean, nullable=False),
    Column("definition", JSON(none_as_null=True)),  # null for one in the catalogue
    Column("client_id", String, nullable=False),
    Column("sealed_key", String),  # OAuth's client secret, or the secret that everyone shares
    Column("policies", JSON, nullable=False),
    Column("version", String, nullable=False),
)

connections = Table(
    "app_connections",
    metadata,
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    Column("app_id", String, ForeignKey("apps.id", ondelete="CASCADE"), primary_key=True),
    Column("by_oauth", Boolean, nullable=False),
    Column("sealed_key", String, nullable=False),
    Column("expires_at", Moment),
    Column("account", String, nullable=False),
    Column("expired", Boolean, nullable=False),
    Column("connected_at", Moment, nullable=False),
)

sign_ins = Table(
    "app_sign_ins",
    metadata,
    Column("digest", String, primary_key=True),  # of OAuth's `state`
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
    Column("app_id", String, ForeignKey("apps.id", ondelete="CASCADE"), nullable=False),
    Column("sealed_key", String, nullable=False),  # PKCE's verifier
    Column("callback", String, nullable=False),
    Column("return_to", String, nullable=False),
    Column("expires_at", Moment, nullable=False),
)
