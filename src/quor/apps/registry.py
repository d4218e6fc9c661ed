"""Which Apps there are, and what an admin has set for each."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from quor.apps.definition import Action, Definition, Host
from quor.apps.tables import apps, connections
from quor.errors import Conflict, NotFound, QuorError
from quor.gateway import Rule, Ruling, services
from quor.gateway.addresses import split_url
from quor.gateway.masking import SHORTEST
from quor.store import Database, Vault, new_id

OTHERWISE = "*"  # among the policies, the one for requests that match no action


@dataclass(frozen=True)
class App:
    definition: Definition
    built_in: bool
    enabled: bool = False
    client_id: str = ""
    sealed_secret: str | None = None
    policies: Mapping[str, Ruling] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.definition.id

    @functools.cached_property
    def service(self) -> services.Service:
        definition = self.definition
        return services.Service(
            id=definition.id,
            title=definition.title,
            hosts=tuple(Rule(*split_url(host.url)[1]) for host in definition.places),
            claims=tuple(rule_for(host) for host in definition.places if not host.actions_only),
            actions=tuple(each for action in definition.actions for each in self._for_gateway(action)),
            otherwise=self.policies.get(OTHERWISE, "ask"),
            named_by_admin=not self.built_in,
            tools_only=bool(definition.mcp),
            credential_fields=tuple(definition.credential_fields),
        )

    def _for_gateway(self, action: Action) -> list[services.Action]:
        facts = action.name, action.summary, self.policies.get(action.name, action.default_policy)
        if self.definition.mcp:
            return [services.Action(*facts, action.effect == "destructive")]
        urls = [url.partition("?")[0] for url in self.definition.urls_of(action)]
        return [
            services.Action(
                *facts,
                destructive=action.effect == "destructive",
                place=Rule(*split_url(url)[1], methods=frozenset(action.methods)),
                path="/" + url.split("/", 3)[3],
                language="git"
                if action.encoding == "git"
                else "graphql"
                if action.encoding == "graphql"
                else None,
                operation=action.operation,
                base64_field=action.base64_field,
                takes_file=action.encoding in ("file", "upload", "email", "git"),
            )
            for url in urls
        ]


def rule_for(host: Host) -> Rule:
    _, destination, target = split_url(host.url)
    return Rule(*destination, path=target.partition("?")[0].rstrip("/"))


@functools.cache
def catalogue() -> dict[str, Definition]:
    files = sorted(Path(__file__).with_name("catalogue").glob("*.toml"))
    return {file.stem: Definition(id=file.stem, **tomllib.loads(file.read_text())) for file in files}


class Registry:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault
        self._loaded: dict[tuple[str, str | None], App] = {}

    async def all(self) -> list[App]:
        touched = {app.id: app for app in await self._stored()}
        untouched = {name: App(definition, built_in=True) for name, definition in catalogue().items()}
        return sorted((untouched | touched).values(), key=lambda app: app.definition.title.casefold())

    async def enabled(self) -> list[App]:
        return [app for app in await self._stored() if app.enabled]

    async def get(self, app_id: str, *, enabled: bool = True) -> App:
        found = await (self.enabled() if enabled else self.all())
        if app := next((app for app in found if app.id == app_id), None):
            return app
        raise NotFound(f"There is no App named {app_id[:50]}, or an admin has not enabled it.")

    async def add(self, definition: Definition, *, client_id: str = "", secret: str | None = None) -> App:
        """Enabled at once. `secret` is OAuth's client secret or, with no sign-in, the one that all share."""
        row = _fresh(definition.id) | {
            "definition": definition.model_dump(mode="json", exclude_defaults=True)
        }
        row |= {"enabled": True, "client_id": client_id, "sealed_key": self._seal(definition, secret)}

        def insert(connection: Connection) -> None:
            if definition.id in catalogue() or connection.scalar(
                select(apps.c.id).filter_by(id=definition.id)
            ):
                raise Conflict(f"There is an App named {definition.id} already. Choose another name.")
            connection.execute(apps.insert().values(row))

        await self._database.write(insert)
        return await self.get(definition.id)

    async def change(
        self,
        app_id: str,
        *,
        enabled: bool | None = None,
        client_id: str | None = None,
        secret: str | None = None,
        policies: Mapping[str, Ruling] | None = None,
        definition: Definition | None = None,
    ) -> App:
        """What is None stays. An empty secret removes it. `policies` are merged with those set before."""
        app = await self.get(app_id, enabled=False)
        known = {action.name for action in app.definition.actions} | {OTHERWISE}
        if unknown := set(policies or ()) - known:
            raise QuorError(f"{app.definition.title} has no action {unknown.pop()[:100]}.")
        if policies and policies.get(OTHERWISE) == "allow":
            raise QuorError("A request that matches no action can ask, or be denied. It cannot be allowed.")
        values: dict[str, Any] = {"enabled": enabled, "client_id": client_id and client_id.strip()}
        values = {name: value for name, value in values.items() if value is not None}
        if secret is not None:
            values["sealed_key"] = self._seal(definition or app.definition, secret)
        if definition and not app.built_in:
            values["definition"] = definition.model_dump(mode="json", exclude_defaults=True)

        def update(connection: Connection) -> None:
            before = connection.scalar(select(apps.c.policies).filter_by(id=app_id))
            if before is None:
                connection.execute(apps.insert().values(_fresh(app_id)))
            merged = {**(before or {}), **(policies or {})}
            connection.execute(
                apps.update().filter_by(id=app_id).values(**values, policies=merged, version=new_id())
            )
            if values.get("client_id", app.client_id) != app.client_id:  # their tokens are another client's
                connection.execute(
                    connections.update().filter_by(app_id=app_id, by_oauth=True).values(expired=True)
                )

        await self._database.write(update)
        return await self.get(app_id, enabled=False)

    async def remove(self, app_id: str) -> None:
        """With every user's connection. One from the catalogue goes back to how it came."""
        await self.get(app_id, enabled=False)
        await self._database.execute(apps.delete().filter_by(id=app_id))

    def secret_of(self, app: App) -> str:
        return self._vault.open(app.sealed_secret) if app.sealed_secret else ""

    def _seal(self, definition: Definition, secret: str | None) -> str | None:
        if not (secret := (secret or "").strip()):
            return None
        if not definition.takes_secrets:
            raise QuorError("A secret is sent only to an https:// address, and never enters a sandbox.")
        return self._vault.seal(checked_secret(secret))

    async def _stored(self) -> list[App]:
        """The gateway asks several times a second, so a definition is read again only when it has changed."""
        loaded = {}
        for row in await self._database.rows(select(apps.c.id, apps.c.version, apps.c.sealed_key)):
            key = row["version"], row["sealed_key"]
            if app := self._loaded.get(key) or await self._load(row["id"]):
                loaded[key] = app
        self._loaded = loaded
        return list(loaded.values())

    async def _load(self, app_id: str) -> App | None:
        for row in await self._database.rows(apps.select().filter_by(id=app_id)):
            own = row["definition"]
            if definition := Definition(**own) if own else catalogue().get(app_id):
                return App(
                    definition, not own, row["enabled"], row["client_id"], row["sealed_key"], row["policies"]
                )
        return None


def checked_secret(secret: str) -> str:
    if not (SHORTEST <= len(secret) <= 8192 and secret.isascii() and secret.isprintable()):
        raise QuorError(f"A token or a secret is one line of at least {SHORTEST} characters. Copy it again.")
    return secret


def _fresh(app_id: str) -> dict[str, Any]:
    return {"id": app_id, "enabled": False, "client_id": "", "policies": {}, "version": new_id()}
