"""Each user's sign-in to each App. The gateway gets its credentials from here, and nothing else does."""

import asyncio
import json
import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection as Transaction

from quor.accounts.tokens import digest_of
from quor.apps.oauth import Grant, GrantRefused, authorization_url, request_grant
from quor.apps.registry import App, Registry, rule_for
from quor.apps.roster import ConnectedMember, roster
from quor.apps.tables import connections, sign_ins
from quor.cluster import Servers
from quor.errors import Conflict, NotFound
from quor.gateway import Credential, Gateway, Refused, Service, make_credential
from quor.store import Database, Vault, now

_SIGN_IN_LIFE = timedelta(minutes=15)
_REFRESH_AHEAD = timedelta(minutes=2)


class Connection(BaseModel):
    app_id: str
    account: str
    expired: bool
    connected_at: datetime


class NotConnected(Refused):
    def __init__(self, app: App, *, expired: bool = False) -> None:
        state = "connection has expired" if expired else "account is not connected"
        super().__init__(f"The user's {app.definition.title} {state}. They can connect it on the Apps page.")
        self.app_id = app.id


class Connections:
    def __init__(
        self, database: Database, vault: Vault, gateway: Gateway, registry: Registry, servers: Servers
    ) -> None:
        self._database = database
        self._vault = vault
        self._gateway = gateway
        self._registry = registry
        self._servers = servers

    async def of(self, user_id: str) -> dict[str, Connection]:
        rows = await self._database.rows(connections.select().filter_by(user_id=user_id))
        return {row["app_id"]: Connection(**row) for row in rows}

    async def to(
        self, app_id: str, search: str, offset: int, limit: int
    ) -> tuple[list[ConnectedMember], int]:
        return await self._database.read(
            lambda transaction: roster(transaction, app_id, search, offset, limit)
        )

    async def services(self, user_id: str) -> Sequence[Service]:
        apps = await self._registry.enabled()
        working = (
            {name for name, each in (await self.of(user_id)).items() if not each.expired} if apps else ()
        )
        return [
            replace(app.service, connected=app.id in working or not app.definition.personal) for app in apps
        ]

    async def credentials(self, user_id: str, service_id: str) -> Sequence[Credential]:
        app = await self._registry.get(service_id)
        definition, carrier = app.definition, app.definition.carrier
        if definition.personal:
            row = await self._fresh(user_id, app)
            secret = json.loads(self._vault.open(row["sealed_key"]))["access"]
            if definition.token and not row["by_oauth"]:
                carrier = definition.token.carrier or carrier
        elif not (secret := self._registry.secret_of(app)):
            return []
        return [
            make_credential(rule_for(host), secret, how.kind, how.header, how.username)
            for host in definition.places
            for how in [host.carrier or carrier]
        ]

    async def require(self, user_id: str | None, app: App) -> None:
        connection = (await self.of(user_id or "")).get(app.id)
        if not user_id or (app.definition.personal and (not connection or connection.expired)):
            raise NotConnected(app, expired=bool(connection))

    async def begin(self, user_id: str, app: App, callback: str, return_to: str) -> str:
        """Where to send the user's browser."""
        oauth = app.definition.oauth
        if not (oauth and app.client_id):
            raise Conflict(
                f"An admin has not set up signing in to {app.definition.title}. Ask, or use a token."
            )
        state, verifier = secrets.token_urlsafe(32), secrets.token_urlsafe(48)
        row = {"digest": digest_of(state), "sealed_key": self._vault.seal(verifier), "callback": callback}
        row |= {"user_id": user_id, "app_id": app.id, "return_to": return_to}

        def insert(transaction: Transaction) -> None:
            transaction.execute(sign_ins.delete().where(sign_ins.c.expires_at < now()))
            transaction.execute(sign_ins.insert().values(**row, expires_at=now() + _SIGN_IN_LIFE))

        await self._database.write(insert)
        return authorization_url(app, oauth, callback, state, verifier)

    async def finish(self, user_id: str, state: str, code: str) -> tuple[App, Grant, str]:
        """Only for the user who began it, and only once. The last is where they wanted to return to."""
        take = sign_ins.delete().filter_by(digest=digest_of(state), user_id=user_id).returning(sign_ins)
        row = await self._database.write(lambda transaction: transaction.execute(take).first())
        if row is None or row.expires_at < now():
            raise NotFound("That sign-in was not begun here, or is too old. Connect again.")
        app = await self._registry.get(row.app_id)
        fields = {"grant_type": "authorization_code", "code": code, "redirect_uri": row.callback}
        fields["code_verifier"] = self._vault.open(row.sealed_key)
        return (
            app,
            await request_grant(self._gateway, app, self._registry.secret_of(app), fields),
            row.return_to,
        )

    async def save(self, user_id: str, app: App, grant: Grant, *, by_oauth: bool, account: str) -> None:
        row = {"user_id": user_id, "app_id": app.id, "by_oauth": by_oauth, "account": account[:200]}

        def store(transaction: Transaction) -> None:
            transaction.execute(connections.delete().filter_by(user_id=user_id, app_id=app.id))
            transaction.execute(
                connections.insert().values(**row, **self._columns(grant), connected_at=now())
            )

        await self._database.write(store)
        await self._gateway.review_all()

    async def remove(self, user_id: str, app_id: str) -> None:
        if not await self._database.execute(connections.delete().filter_by(user_id=user_id, app_id=app_id)):
            raise NotFound("That App is not connected.")
        await self._gateway.review_all()

    async def renew(self, user_id: str, app: App, *, rejected_at: datetime) -> None:
        """After the App has turned the credential away. Raises `NotConnected` if there is no other."""
        await self._fresh(user_id, app, rejected_at)

    async def expire(self, user_id: str, app: App) -> NotConnected:
        await self._database.execute(
            connections.update().filter_by(user_id=user_id, app_id=app.id).values(expired=True)
        )
        return NotConnected(app, expired=True)

    async def _fresh(self, user_id: str, app: App, rejected_at: datetime | None = None) -> dict[str, Any]:
        # One at a time on any server, and to its end: many services let a refresh token be used only once.
        async def refresh() -> dict[str, Any]:
            async with self._servers.claim(f"refresh {user_id} {app.id}"):
                row, stale = await self._look(user_id, app, rejected_at)
                return await self._refresh(user_id, app, row) if stale else row

        row, stale = await self._look(user_id, app, rejected_at)
        return await asyncio.shield(refresh()) if stale else row

    async def _look(
        self, user_id: str, app: App, rejected_at: datetime | None
    ) -> tuple[dict[str, Any], bool]:
        """Its row, and whether that needs refreshing."""
        rows = await self._database.rows(connections.select().filter_by(user_id=user_id, app_id=app.id))
        if not rows or rows[0]["expired"]:
            raise NotConnected(app, expired=bool(rows))
        row = dict(rows[0])
        held = json.loads(self._vault.open(row["sealed_key"]))
        rejected = rejected_at and held["issued"] <= rejected_at.timestamp()
        ahead = _REFRESH_AHEAD if held["refresh"] else timedelta()
        return row, bool(rejected or (row["expires_at"] and row["expires_at"] - ahead < now()))

    async def _refresh(self, user_id: str, app: App, row: dict[str, Any]) -> dict[str, Any]:
        mine, held = {"user_id": user_id, "app_id": app.id}, json.loads(self._vault.open(row["sealed_key"]))
        if not held["refresh"]:
            raise await self.expire(user_id, app)
        fields = {"grant_type": "refresh_token", "refresh_token": held["refresh"]}
        try:
            grant = await request_grant(self._gateway, app, self._registry.secret_of(app), fields)
        except GrantRefused:
            for latest in await self._database.rows(connections.select().filter_by(**mine)):
                if latest["sealed_key"] != row["sealed_key"]:  # they have connected afresh meanwhile
                    return dict(latest)
            raise await self.expire(user_id, app) from None
        columns = self._columns(grant._replace(refresh=grant.refresh or held["refresh"]))
        # Unless they have connected afresh meanwhile, perhaps to another account.
        same = connections.update().filter_by(**mine, connected_at=row["connected_at"])
        await self._database.execute(same.values(columns))
        return row | columns

    def _columns(self, grant: Grant) -> dict[str, Any]:
        held = json.dumps({"access": grant.access, "refresh": grant.refresh, "issued": now().timestamp()})
        return {"sealed_key": self._vault.seal(held), "expires_at": grant.expires_at, "expired": False}
