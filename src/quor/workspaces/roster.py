"""Every member's My Sandbox, a page at a time."""

from sqlalchemy import Connection, case, func, select

from quor.accounts.tables import users
from quor.workspaces.directories import directories
from quor.workspaces.standing import MySandboxStatus, Standing, my_sandboxes

_STATUS = case(
    (my_sandboxes.c.binding != "bound", my_sandboxes.c.binding),
    (my_sandboxes.c.stopped, "stopped"),
    else_="running",
)


class Listed(Standing):
    email: str
    name: str
    directories: int


def roster(
    connection: Connection, search: str, status: MySandboxStatus | None, offset: int, limit: int
) -> tuple[list[Listed], int]:
    """By email, with how many match in all."""
    count = select(func.count()).where(directories.c.owner_id == users.c.id).scalar_subquery()
    query = select(users.c.id, users.c.email, users.c.name, my_sandboxes, count.label("directories"))
    query = query.select_from(users).outerjoin(my_sandboxes)
    if search:
        named = users.c.name.icontains(search, autoescape=True)
        query = query.where(named | users.c.email.icontains(search, autoescape=True))
    if status:
        query = query.where(_STATUS.in_([status]))
    rows = connection.execute(query.order_by(users.c.email).offset(offset).limit(limit)).mappings()
    listed = [
        Listed(**{name: value for name, value in row.items() if value is not None} | {"user_id": row["id"]})
        for row in rows
    ]
    return listed, connection.scalar(select(func.count()).select_from(query.subquery())) or 0
