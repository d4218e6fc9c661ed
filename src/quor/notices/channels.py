"""How each user is reached outside the app, and sending one notice that way."""

import json
from dataclasses import asdict

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from quor.accounts import User
from quor.gateway import Gateway
from quor.notices.inbox import Channel
from quor.notices.letters import Letter
from quor.notices.mail import Mail, Undelivered
from quor.notices.tables import choices
from quor.notices.webhooks import Webhook
from quor.store import Database, Vault, new_id, now

_CHOICES_PAGE = "/settings/notices"


class NoticeChoices(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    email: bool
    mail_is_set_up: bool
    webhook_host: str | None
    """The rest of its address is a secret."""


class Channels:
    def __init__(self, database: Database, vault: Vault, gateway: Gateway, mail: Mail, origin: str) -> None:
        """`origin` is where users have our page."""
        self.origin = origin
        self._database = database
        self._vault = vault
        self._gateway = gateway
        self._mail = mail

    async def choices(self, user_id: str) -> NoticeChoices:
        email, webhook = await self._chosen(user_id)
        host = webhook.host if webhook else None
        return NoticeChoices(email=email, mail_is_set_up=await self._mail.is_set_up(), webhook_host=host)

    async def set_email(self, user_id: str, wanted: bool) -> None:
        await self._choose(user_id, email=wanted)

    async def set_webhook(self, user_id: str, url: str) -> str:
        """Returns its new signing secret."""
        webhook = Webhook(url.strip())
        await webhook.check(self._gateway, user_id)
        await self._choose(user_id, sealed_key=self._vault.seal(json.dumps(asdict(webhook))))
        return webhook.secret

    async def remove_webhook(self, user_id: str) -> None:
        await self._choose(user_id, sealed_key=None)

    async def send(self, user: User, channel: Channel, letter: Letter) -> None:
        """Does nothing if they have turned that channel off. Raises `Undelivered`."""
        email, webhook = await self._chosen(user.id)
        if channel == "email" and email:
            await self._email(user, letter)
        elif channel == "webhook" and webhook:
            await webhook.post(self._gateway, user.id, letter)

    async def test(self, user: User, channel: Channel) -> None:
        text = "Notices will reach you this way."
        letter = Letter(new_id(), "A test from Quor Sandbox", text, f"{self.origin}/inbox", now())
        if channel == "email":
            await self._email(user, letter)
        elif webhook := (await self._chosen(user.id))[1]:
            await webhook.post(self._gateway, user.id, letter)
        else:
            raise Undelivered("You have no webhook. Add one first.")

    async def _email(self, user: User, letter: Letter) -> None:
        text = letter.as_email(self.origin + _CHOICES_PAGE)
        await self._mail.send(user.email, letter.subject, text, message_id=letter.id)

    async def _chosen(self, user_id: str) -> tuple[bool, Webhook | None]:
        for row in await self._database.rows(choices.select().filter_by(user_id=user_id)):
            sealed = row["sealed_key"]
            return row["email"], Webhook(**json.loads(self._vault.open(sealed))) if sealed else None
        return True, None

    async def _choose(self, user_id: str, **values: object) -> None:
        def store(connection: Connection) -> None:
            if not connection.execute(choices.update().filter_by(user_id=user_id).values(values)).rowcount:
                connection.execute(choices.insert().values({"user_id": user_id, "email": True} | values))

        await self._database.write(store)
