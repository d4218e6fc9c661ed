"""Who has connected an App, for an admin. It holds no credential."""

from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from quor.accounts.tables import users
from quor.apps.tables import connections


class ConnectedMember(BaseModel):
    user_id: str
    email: str
    account: str = Field(description="What the App calls them, if it says.")
    expired: bool
    connected_at: datetime


def roster(
    transaction: Connection, app_id: str, search: str, offset: int, limit: int
) -> tuple[list[ConnectedMember], int]:
    shown = [connections.c[name] for name in ("user_id", "account", "expired", "connected_at")]
    query = select(*shown, users.c.email).join(users).where(connections.c.app_id == app_id)
    query = query.where(users.c.email.icontains(search, autoescape=True))
    rows = transaction.execute(query.order_by(users.c.email).offset(offset).limit(limit)).mappings().all()
    total = transaction.scalar(select(func.count()).select_from(query.subquery())) or 0
    return [ConnectedMember(**row) for row in rows], total
