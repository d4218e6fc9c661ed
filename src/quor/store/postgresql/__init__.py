"""PostgreSQL, through psycopg, which is imported only when QUOR_DATABASE_URL is set."""

from quor.store.postgresql.driver import PostgreSQL

__all__ = ["PostgreSQL"]
