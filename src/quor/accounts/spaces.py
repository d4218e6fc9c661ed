"""Spaces: who is in each, in which role, and what its sessions are given."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from quor.accounts.space_tables import space_members, spaces
from quor.accounts.tables import users
from quor.accounts.users import User
from quor.errors import Conflict, Forbidden, NotFound, QuorError, TooLarge
from quor.store import Database, new_id, now

PERSONAL = "personal"  # in place of an id, for the caller's own
MOST_MEMBERS, MOST_SPACES = 1000, 200


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


SpaceRole = Literal["owner", "editor", "viewer"]
SpaceName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$")
]
_Chosen = Annotated[
    list[Annotated[str, Field(max_length=200), AfterValidator(_storable)]], Field(max_length=500)
]


class SpaceSettings(BaseModel):
    """Each list only narrows what the sender of a turn has anyway. Null leaves them all of it."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    instructions: Annotated[str, Field(max_length=20_000), AfterValidator(_storable)] = ""
    """The model is given them in every turn."""
    model: str | None = None
    """For new sessions."""
    skills: _Chosen | None = None
    """By name."""
    apps: _Chosen | None = None
    sources: _Chosen | None = None
    """Of knowledge."""


class Space(SpaceSettings):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: str
    """`personal` for the caller's own."""
    name: str
    role: SpaceRole
    """The caller's."""
    members: int


class SpaceMember(BaseModel):
    id: str
    name: str
    email: str
    active: bool
    role: SpaceRole


class Narrowed(User):
    """A user at work in a space that has chosen some knowledge sources. They read no others there."""

    sources: list[str]


def role_in(connection: Connection, space_id: str, user_id: str | None) -> SpaceRole | None:
    role: SpaceRole | None = connection.scalar(
        select(space_members.c.role).filter_by(space_id=space_id, user_id=user_id)
    )
    return role


def settings_of(connection: Connection, space_id: str | None) -> SpaceSettings:
    """A personal space goes by its user's id."""
    row = connection.execute(spaces.select().filter_by(id=space_id)).first()
    return SpaceSettings(**row._mapping) if row else SpaceSettings()


def viewers_cannot() -> Forbidden:
    return Forbidden("You are a viewer in this space. Ask one of its owners to make you an editor.")


class Spaces:
    """To somebody who is not in it, an admin included, a space answers as if it did not exist."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, user: User) -> list[Space]:
        """The personal one, and then the rest by name."""
        return await self._database.read(
            lambda connection: [_personal(connection, user), *_joined(connection, user)]
        )

    async def get(self, user: User, space_id: str) -> Space:
        return await self._database.read(lambda connection: _one(connection, user, space_id))

    async def create(self, user: User, name: str) -> Space:
        def insert(connection: Connection) -> Space:
            connection.execute(spaces.insert().values(_blank(space_id := new_id(), name)))
            _join(connection, space_id, user.id, "owner")
            return _one(connection, user, space_id)

        return await self._database.write(insert)

    async def change(self, user: User, space_id: str, values: dict[str, Any]) -> Space:
        def change(connection: Connection) -> Space:
            key = space_id
            if space_id != PERSONAL:
                _owned(connection, user, space_id)
            elif not connection.scalar(select(spaces.c.id).filter_by(id=(key := user.id))):
                connection.execute(spaces.insert().values(_blank(key, "")))
            if values:
                connection.execute(spaces.update().filter_by(id=key).values(values))
            return _one(connection, user, space_id)

        return await self._database.write(change)

    async def members(self, user: User, space_id: str) -> list[SpaceMember]:
        """By name."""

        def read(connection: Connection) -> list[SpaceMember]:
            if _one(connection, user, space_id).id == PERSONAL:
                return [SpaceMember(id=user.id, name=user.name, email=user.email, active=True, role="owner")]
            query = _members(space_id).order_by(func.lower(users.c.name), users.c.email)
            return [SpaceMember(**row) for row in connection.execute(query).mappings()]

        return await self._database.read(read)

    async def add(self, user: User, space_id: str, email: str, role: SpaceRole) -> SpaceMember:
        def add(connection: Connection) -> SpaceMember:
            if _owned(connection, user, space_id).members >= MOST_MEMBERS:
                raise TooLarge(f"A space can have {MOST_MEMBERS:,} members. Remove one first.")
            user_id = connection.scalar(select(users.c.id).filter_by(email=email, active=True))
            if user_id is None:
                raise QuorError("Nobody here has that address. Check it, or ask an admin to invite them.")
            if role_in(connection, space_id, user_id):
                raise Conflict("They are in this space already. Change their role in the list.")
            _join(connection, space_id, user_id, role)
            return _member(connection, space_id, user_id)

        return await self._database.write(add)

    async def set_role(
        self, user: User, space_id: str, member_id: str, role: SpaceRole | None
    ) -> SpaceMember:
        """With no role they are out, which anybody may do to themselves. Returns them as they were."""

        def change(connection: Connection) -> SpaceMember:
            leaving = role is None and member_id == user.id and space_id != PERSONAL
            (_one if leaving else _owned)(connection, user, space_id)
            member = _member(connection, space_id, member_id)
            row = (space_members.c.space_id == space_id) & (space_members.c.user_id == member_id)
            act = space_members.update().values(role=role) if role else space_members.delete()
            connection.execute(act.where(row))
            if member.role == "owner" and member.active and not connection.scalar(select(_led(space_id))):
                raise Conflict("A space needs an owner. Make somebody else one first, or delete the space.")
            return member

        return await self._database.write(change)


def remove_space(connection: Connection, user: User, space_id: str) -> None:
    _owned(connection, user, space_id)
    connection.execute(spaces.delete().filter_by(id=space_id))


def _blank(space_id: str, name: str) -> dict[str, object]:
    return {"id": space_id, "name": name, "instructions": "", "created_at": now()}


def _personal(connection: Connection, user: User) -> Space:
    settings = settings_of(connection, user.id).model_dump()
    return Space(id=PERSONAL, name="Personal", role="owner", members=1, **settings)


def _led(space_id: str | ColumnElement[str]) -> ColumnElement[bool]:
    owner = space_members.alias()
    return exists().where(
        owner.c.space_id == space_id, owner.c.role == "owner", users.c.id == owner.c.user_id, users.c.active
    )


def _joined(connection: Connection, user: User, *conditions: ColumnElement[bool]) -> list[Space]:
    others = space_members.alias()
    count = select(func.count()).where(others.c.space_id == spaces.c.id).scalar_subquery()
    query = select(spaces, space_members.c.role, count.label("members"), _led(spaces.c.id).label("led"))
    query = query.join(space_members).where(space_members.c.user_id == user.id, *conditions)
    rows = connection.execute(query.order_by(func.lower(spaces.c.name), spaces.c.created_at)).mappings()
    # Admins cannot see into a space, so when its owners have all been deactivated, its editors stand in.
    return [
        Space(**{**row, "role": "owner" if row["role"] == "editor" and not row["led"] else row["role"]})
        for row in rows
    ]


def _one(connection: Connection, user: User, space_id: str) -> Space:
    if space_id == PERSONAL:
        return _personal(connection, user)
    for space in _joined(connection, user, spaces.c.id == space_id):
        return space
    raise NotFound("There is no such space. If you should be in it, ask one of its owners to add you.")


def _owned(connection: Connection, user: User, space_id: str) -> Space:
    space = _one(connection, user, space_id)
    if space.id == PERSONAL:
        raise Conflict("Your personal space is yours alone, for good. Create a shared one instead.")
    if space.role != "owner":
        raise Forbidden("Only an owner of this space can do that.")
    return space


def _join(connection: Connection, space_id: str, user_id: str, role: SpaceRole) -> None:
    joined = select(func.count()).where(space_members.c.user_id == user_id)
    if connection.execute(joined).scalar_one() >= MOST_SPACES:
        raise TooLarge(f"One person can be in {MOST_SPACES} spaces, and has to leave one to join another.")
    connection.execute(space_members.insert().values(space_id=space_id, user_id=user_id, role=role))


def _members(space_id: str) -> Select[Any]:
    query = select(users.c.id, users.c.name, users.c.email, users.c.active, space_members.c.role)
    return query.join(space_members).where(space_members.c.space_id == space_id)


def _member(connection: Connection, space_id: str, user_id: str) -> SpaceMember:
    for row in connection.execute(_members(space_id).where(users.c.id == user_id)).mappings():
        return SpaceMember(**row)
    raise NotFound("They are not in this space.")
