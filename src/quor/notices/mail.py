"""The deployment's mail server, and sending one email through it."""

import asyncio
import smtplib
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr
from sqlalchemy import Connection

from quor.accounts import Email
from quor.errors import QuorError
from quor.notices.tables import mail_servers
from quor.store import Database, Vault, new_id, now
from quor.trust import host_bundle

_SECONDS = 20
_SENDING = ThreadPoolExecutor(4, "mail")  # a server that hangs must not take the threads that resolve names


class Undelivered(QuorError):
    def __init__(self, message: str, *, final: bool = False) -> None:
        """`final` says that trying again is of no use."""
        super().__init__(message)
        self.final = final


class MailServer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)

    host: str = Field(pattern=r"^[A-Za-z0-9:][A-Za-z0-9._:-]*$", max_length=253)
    port: int = Field(default=587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    """With `starttls` and `tls` the certificate is verified. `none` is for a relay that needs no login."""
    username: str = Field(default="", pattern=r"^[ -~]*$", max_length=254)
    sender: Email


class Mail:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault

    async def is_set_up(self) -> bool:
        return await self.server() is not None

    async def server(self) -> MailServer | None:
        return next((MailServer(**row) for row in await self._database.rows(mail_servers.select())), None)

    async def set_server(self, server: MailServer, password: SecretStr | None) -> None:
        """With no password, the saved one is kept, but never for another server or login."""
        if server.username and server.security == "none":
            raise QuorError("A password is sent only over TLS. Choose STARTTLS or TLS, or give no login.")
        if password and not password.get_secret_value().isascii():
            raise QuorError("The password can hold only ASCII characters.")
        fresh = self._vault.seal(password.get_secret_value()) if password and server.username else None

        def store(connection: Connection) -> None:
            same = mail_servers.select().filter_by(**server.model_dump(include={"host", "port", "username"}))
            sealed = fresh or next((row.sealed_key for row in connection.execute(same)), None)
            if server.username and not sealed:
                raise QuorError(f"Enter the password for {server.username} at {server.host}.")
            connection.execute(mail_servers.delete())
            connection.execute(mail_servers.insert().values(**server.model_dump(), sealed_key=sealed))

        await self._database.write(store)

    async def remove_server(self) -> None:
        await self._database.execute(mail_servers.delete())

    async def send(self, to: str, subject: str, text: str, *, message_id: str = "") -> None:
        """Plain text, at once, and kept nowhere, so it may hold a secret link. Raises `Undelivered`."""
        rows = await self._database.rows(mail_servers.select())
        if not rows:
            raise Undelivered("Email is not set up. An admin can do that in Settings.", final=True)
        server, sealed = MailServer(**rows[0]), rows[0]["sealed_key"]
        message = _compose(server.sender, to, subject, text, message_id or new_id())
        password = self._vault.open(sealed) if sealed else ""
        await asyncio.wrap_future(_SENDING.submit(_submit, server, password, message))


def _compose(sender: str, to: str, subject: str, text: str, message_id: str) -> EmailMessage:
    message = EmailMessage()
    # Given in parts, so that no character of an address can start a second one.
    for header, name, address in (("From", "Quor Sandbox", sender), ("To", "", to)):
        username, _, domain = address.rpartition("@")
        try:
            domain = domain.encode("idna").decode()
            if not domain.replace("-", "").replace(".", "").isalnum():
                raise ValueError(domain)
            message[header] = Address(name, username, domain)
        except ValueError:
            raise Undelivered(f"Email cannot be sent with the address {address}.", final=True) from None
    # The email package would decode what looks like an encoded word, line breaks and all.
    message["Subject"] = " ".join(subject.split()).replace("=?", "= ?")
    message["Date"] = format_datetime(now())
    message["Message-ID"] = f"<{message_id}@{message['From'].addresses[0].domain}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text, cte="quoted-printable")
    return message


def _submit(server: MailServer, password: str, message: EmailMessage) -> None:
    tls, where = ssl.create_default_context(cafile=host_bundle()), f"{server.host}:{server.port}"
    try:
        with closing(
            smtplib.SMTP_SSL(server.host, server.port, timeout=_SECONDS, context=tls)
            if server.security == "tls"
            else smtplib.SMTP(server.host, server.port, timeout=_SECONDS)
        ) as smtp:
            if server.security == "starttls":
                smtp.starttls(context=tls)
            if server.username:
                smtp.login(server.username, password)
            smtp.send_message(message)
            with suppress(OSError):  # it has been accepted, and must not be sent again
                smtp.quit()
    except smtplib.SMTPAuthenticationError:
        raise Undelivered(f"{where} did not accept the login. An admin can correct it.") from None
    except smtplib.SMTPRecipientsRefused as error:
        code, said = next(iter(error.recipients.values()))
        raise _refusal(f"{where} refused the recipient", code, said, password) from None
    except smtplib.SMTPResponseException as error:
        raise _refusal(f"{where} refused the email", error.smtp_code, error.smtp_error, password) from None
    except ssl.SSLCertVerificationError as error:
        reason = error.verify_message.rstrip(".")
        raise Undelivered(
            f"The certificate of {where} is not trusted ({reason}). "
            "An admin can name a private authority in SSL_CERT_FILE."
        ) from None
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise Undelivered(
            f"Email could not be sent through {where} ({reason}). An admin can check its port and security."
        ) from None


def _refusal(what: str, code: int, said: bytes | str, password: str) -> Undelivered:
    words = " ".join((said.decode(errors="replace") if isinstance(said, bytes) else said).split())
    words = words.replace(password, "…") if password else words
    return Undelivered(f"{what}: {code} {words[:200]}", final=code >= 500)
