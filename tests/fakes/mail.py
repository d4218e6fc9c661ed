"""A real SMTP server on loopback, which keeps what it accepts."""

import asyncio
import email
import email.policy
import threading

from aiosmtpd.smtp import SMTP, AuthResult

PASSWORD = "canary-mail-password"


class MailBox:
    """With a TLS context it insists on a login, after STARTTLS or, with `at_once`, inside TLS."""

    def __init__(self, tls=None, *, at_once=False):
        self.messages = []
        self.refusals = []  # replies for the next messages, such as "451 Try later"
        self._tls, self._at_once = tls, at_once

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        tls = self._tls if self._at_once else None
        listening = self._loop.create_server(self._connection, "127.0.0.1", 0, ssl=tls)
        self._server = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.settings = {
            "host": "127.0.0.1",
            "port": self._server.sockets[0].getsockname()[1],
            "security": "none" if not self._tls else "tls" if self._at_once else "starttls",
            "sender": "quor@example.com",
            **({"username": "quor", "password": PASSWORD} if self._tls else {}),
        }
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    def to(self, address):
        return [message for message in self.messages if message.recipients == [address]]

    def _connection(self):
        def authenticate(server, session, envelope, mechanism, given):
            return AuthResult(
                success=(given.login, given.password) == (b"quor", PASSWORD.encode()), handled=False
            )

        upgrade = None if self._at_once else self._tls
        return SMTP(
            self,
            hostname="mail.test",
            loop=self._loop,
            tls_context=upgrade,
            require_starttls=bool(upgrade),
            auth_require_tls=not self._at_once,
            authenticator=authenticate,
        )

    async def handle_DATA(self, server, session, envelope):
        if self._tls and not session.authenticated:
            return "530 Log in first"
        if self.refusals:
            return self.refusals.pop(0)
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        message.recipients = envelope.rcpt_tos
        self.messages.append(message)
        return "250 OK"
