"""Members and admins, as an admin manages them."""

from pydantic import BaseModel, Field

from quor.accounts import Email, Password, Role, User
from quor.server.routing import Routes
from quor.server.state import Quor

router = Routes(prefix="/admin/users", tags=["admin"])


class NewUser(BaseModel):
    email: Email
    name: str = Field(default="", max_length=100)
    password: Password
    role: Role = "member"


class UserChange(BaseModel):
    role: Role | None = None
    password: Password | None = None


@router.get("")
async def list_users(quor: Quor) -> list[User]:
    return await quor.users.all()


@router.post("")
async def add_user(new: NewUser, quor: Quor) -> User:
    return await quor.users.add(new.email, new.role, name=new.name, password=new.password)


@router.patch("/{user_id}", status_code=204)
async def change_user(user_id: str, change: UserChange, quor: Quor) -> None:
    if change.role:
        await quor.users.set_role(user_id, change.role)
    if change.password:
        await quor.users.set_password(user_id, change.password)
