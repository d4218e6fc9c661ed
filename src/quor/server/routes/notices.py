"""The caller's inbox and how they are reached outside the app; for admins, the mail server."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, SecretStr

from quor.notices import InboxNotice, MailServer, NoticeChoices
from quor.server.paging import Offset
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(prefix="/notices", tags=["notices"])
admin_router = Routes(prefix="/admin/mail", tags=["admin"])

_Name = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")]


class Unread(BaseModel):
    count: int


class NoticesRead(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[_Name] | None = Field(default=None, max_length=200)
    link: _Name | None = Field(default=None, description="Those that lead to this page.")


class EmailChoice(BaseModel):
    wanted: bool


class NewWebhook(BaseModel):
    url: SecretStr = Field(max_length=2000)


class SigningSecret(BaseModel):
    secret: str = Field(description="It is shown only this once.")


class NewMailServer(MailServer):
    password: SecretStr | None = Field(
        default=None, max_length=1000, description="Leave it out to keep the one that is saved."
    )


@router.get("")
async def list_notices(
    caller: Caller,
    quor: Quor,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Offset = 0,
) -> list[InboxNotice]:
    """The newest first."""
    return await quor.inbox.recent(caller.id, limit, offset)


@router.get("/unread")
async def count_unread(caller: Caller, quor: Quor) -> Unread:
    return Unread(count=await quor.inbox.unread(caller.id))


@router.post("/read", status_code=204)
async def mark_notices_read(which: NoticesRead, caller: Caller, quor: Quor) -> None:
    """With `{}`, all of them."""
    await quor.inbox.mark_read(caller.id, which.ids, which.link)


@router.get("/choices")
async def notice_choices(caller: Caller, quor: Quor) -> NoticeChoices:
    return await quor.channels.choices(caller.id)


@router.put("/email", status_code=204)
async def choose_email(choice: EmailChoice, caller: Caller, quor: Quor) -> None:
    await quor.channels.set_email(caller.id, choice.wanted)


@router.put("/webhook")
async def set_webhook(webhook: NewWebhook, caller: Caller, quor: Quor) -> SigningSecret:
    """Replaces the caller's webhook, and its secret."""
    return SigningSecret(secret=await quor.channels.set_webhook(caller.id, webhook.url.get_secret_value()))


@router.delete("/webhook", status_code=204)
async def remove_webhook(caller: Caller, quor: Quor) -> None:
    await quor.channels.remove_webhook(caller.id)


@router.post("/webhook/test", status_code=204)
async def test_webhook(caller: Caller, quor: Quor) -> None:
    await quor.channels.test(caller, "webhook")


@admin_router.get("")
async def mail_server(quor: Quor) -> MailServer | None:
    return await quor.mail.server()


@admin_router.put("", status_code=204)
async def set_mail_server(server: NewMailServer, quor: Quor) -> None:
    await quor.mail.set_server(MailServer(**server.model_dump()), server.password)


@admin_router.delete("", status_code=204)
async def remove_mail_server(quor: Quor) -> None:
    await quor.mail.remove_server()


@admin_router.post("/test", status_code=204)
async def test_mail_server(caller: Caller, quor: Quor) -> None:
    """Sends the caller an email."""
    await quor.channels.test(caller, "email")
