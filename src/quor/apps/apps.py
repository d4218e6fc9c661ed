"""The one door to Apps: connecting, testing and calling them."""

import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

from quor.apps.calling import AppError, Call, error_in
from quor.apps.connections import Connections
from quor.apps.definition import Action
from quor.apps.encoding import BadArguments, completed, dig, encode, files_in
from quor.apps.oauth import Grant
from quor.apps.registry import App, Registry, checked_secret, rule_for
from quor.errors import Conflict
from quor.gateway import Access, Caller, Fetched, Gateway, Subject, deliver, make_credential, prepare
from quor.store import Database, Vault, new_id

ReadFile = Callable[[str], Awaitable[bytes]]


class Apps:
    def __init__(self, database: Database, vault: Vault, gateway: Gateway) -> None:
        self.registry = Registry(database, vault)
        self.connections = gateway.services = Connections(database, vault, gateway, self.registry)
        self._gateway = gateway

    def access_for(self, user_id: str | None) -> Access:
        """For work outside any session, such as a sync. Nobody can be asked, so what would ask is refused."""

        async def describe() -> Subject:
            return Subject(user_id=user_id, app_user_id=user_id)

        return self._gateway.access(new_id(), describe)

    async def prepare(
        self,
        access: Access,
        app: App,
        action: Action,
        arguments: Mapping[str, Any],
        *,
        caller: Caller | None = None,
        read_file: ReadFile | None = None,
        doubt: str = "",
    ) -> Call:
        """Raises `NotConnected`, `BadArguments`, `Refused`, or `AwaitingApproval`. Nothing has been sent."""
        user_id = (await access.subject()).app_user_id
        await self.connections.require(user_id, app)
        assert user_id
        values = completed(action, arguments)
        files = {path: await read_file(path) for path in files_in(action, values)} if read_file else {}
        request = encode(app.definition, action, values, files)
        outgoing = await prepare(access, *request, caller=caller, doubt=doubt)
        return Call(app, action, user_id, access, outgoing, self.connections)

    async def call(self, access: Access, app_id: str, name: str, /, **arguments: Any) -> Fetched:
        """For our own code. It waits out a rate limit of up to five minutes."""
        app = await self.registry.get(app_id)
        return await (await self.prepare(access, app, find_action(app, name), arguments)).send(patience=300)

    async def connect_by_token(self, user_id: str, app_id: str, token: str) -> None:
        app = await self.registry.get(app_id)
        if not app.definition.token:
            raise Conflict(f"{app.definition.title} takes no token. Sign in to it instead.")
        await self._connect(user_id, app, Grant(checked_secret(token.strip())), by_oauth=False)

    async def connect_by_code(self, user_id: str, state: str, code: str) -> tuple[App, str]:
        """Also returns where the user wanted to go afterwards."""
        app, grant, return_to = await self.connections.finish(user_id, state, code)
        await self._connect(user_id, app, grant, by_oauth=True)
        return app, return_to

    async def test(self, user_id: str, app: App) -> str:
        """Makes a real request as that user, and says in words what came of it."""
        identity = app.definition.identity
        if not identity:
            raise Conflict(
                f"{app.definition.title} has no read that needs no arguments. Try it in a session."
            )
        account = _account(app, await self.call(self.access_for(user_id), app.id, identity.action))
        return f"{app.definition.title} answered" + (f", for {account}." if account else ".")

    async def _connect(self, user_id: str, app: App, grant: Grant, *, by_oauth: bool) -> None:
        """It is tried before it is saved, so a mistyped token does not replace one that works."""
        definition, account = app.definition, ""
        if definition.identity:
            action, access = find_action(app, definition.identity.action), self.access_for(None)
            request = encode(definition, action, completed(action, {}), {})
            outgoing = await prepare(access, *request, configured=not app.built_in)
            own = None if by_oauth else definition.token and definition.token.carrier
            how = own or definition.carrier
            outgoing.permit.credentials = [
                make_credential(rule_for(host), grant.access, how.kind, how.header, how.username)
                for host in definition.hosts
            ]
            answer = await deliver(access, outgoing)
            if (error := error_in(definition, answer)) is not None:
                raise AppError(
                    f"{definition.title} did not accept it ({answer.status}): {error[:300]}", answer.status
                )
            account = _account(app, answer)
        await self.connections.save(user_id, app, grant, by_oauth=by_oauth, account=account)
        self._gateway.note_change(user_id, f"App {app.id}: connected")


def find_action(app: App, name: str) -> Action:
    action = app.definition.action(name)
    if not (action and action.offered):
        raise BadArguments(
            f"{app.definition.title} has no action {name[:100]}. Look it up with find_actions."
        )
    return action


def _account(app: App, answer: Fetched) -> str:
    with suppress(ValueError, RecursionError):
        if app.definition.identity and (label := app.definition.identity.label):
            return str(dig(json.loads(answer.body), label) or "")[:200]
    return ""
