"""One session's way through the gateway: it gathers facts, has them judged, asks, and keeps the record."""

from __future__ import annotations

import asyncio
import hashlib
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING

from quor.errors import QuorError
from quor.gateway.addresses import Destination
from quor.gateway.approvals import Ask
from quor.gateway.asking import Asking, Caller, nobody_there
from quor.gateway.audit import AuditEntry, Kind, Outcome
from quor.gateway.branches import concerns_a_branch, grant_for
from quor.gateway.cards import Headers, ask_about, ask_about_tool, ask_about_use, in_words
from quor.gateway.credentials import Credential
from quor.gateway.decision import Situation, Verdict, decide, judge_use
from quor.gateway.errors import Refused, Revoked
from quor.gateway.examining import examined, needs_examining
from quor.gateway.policy import NetworkMode
from quor.gateway.rules import Request, Rule
from quor.gateway.services import Use, service_for, strictest
from quor.store import now
from quor.telemetry import metrics

if TYPE_CHECKING:
    from quor.gateway.gateway import Gateway

# Another process may change the facts, so no byte leaves on facts older than this.
FRESH_SECONDS = 0.25
_CLOCKS_AGREE = timedelta(minutes=5)  # an older mark is known to every server, whichever of them dated it
_FINAL = re.compile("deny list|rejected|(unattended: )?app ")  # --allow does not override these
_UNRECORDED = "audit log failing", "It cannot be recorded. Tell an admin."
_WATCH_SECONDS = 1  # how soon a silent connection is closed after such a change
_REFUSALS_A_SECOND = 50  # a loop of refused requests must not fill the audit log


@dataclass(frozen=True)
class Subject:
    """Whose requests these are. A throwaway sandbox has no session, workspace or user."""

    session_id: str | None = None
    workspace_id: str | None = None
    user_id: str | None = None
    mode: NetworkMode | None = None
    attended: bool = False
    leaves_asks: bool = False
    """Unattended, it still never waits; but what it is refused stays as a question, to be answered later."""
    asks_for_tools: bool = False
    app_user_id: str | None = None
    """Whose Apps it may use."""
    mcp_servers: Sequence[str] | None = None
    """Those of them that it may use; None is all."""
    apps: Sequence[str] | None = None
    """Likewise, of Apps of every kind."""


@dataclass(frozen=True)
class Contents:
    headers: Headers
    body: bytes = b""
    whole: bool = True


@dataclass(eq=False)
class Permit:
    request: Request
    verdict: Verdict
    entry: AuditEntry
    once: str | None = None
    """Why the user was asked, if they allowed this request alone. A new reason to ask revokes it."""
    configured: bool = False
    credentials: Sequence[Credential] = ()
    """All that belong to the host, whether or not one is added to this request."""
    revoked: bool = False
    guarded_host: bool = False
    """An App's, to which the sandbox may bring no credential even when we add none."""


class Access:
    def __init__(self, gateway: Gateway, describe: Callable[[], Awaitable[Subject]]) -> None:
        self.gateway = gateway
        self.flagged: Sequence[Rule] = ()
        self.in_terminal = False
        """Refusals then name the flag that would have allowed the request."""
        self.nobody_to_ask = False
        self.secret_paths = False
        """They are then left out of the audit log."""
        self.on_refusal: Callable[[str], None] = lambda message: None
        self.blocked: dict[str, None] = {}
        """Destinations refused since it was last cleared, in order."""
        self._describe = describe
        self._subject = Subject()
        self._situation = Situation()
        self._credentials: Sequence[Credential] = ()
        self._private = False
        self._loaded_at = -FRESH_SECONDS
        self._loading = asyncio.Lock()
        self._asking = Asking(gateway.approvals)
        self._refusing = asyncio.Lock()
        self._open: dict[Permit, Callable[[], None]] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def situation(self, *, reload: bool = False) -> Situation:
        """Loading it also revokes the open connections that it no longer allows."""
        oldest = time.monotonic() - (0 if reload else FRESH_SECONDS)
        if self._loaded_at <= oldest:
            async with self._loading:
                if self._loaded_at <= oldest:
                    began, self._subject = time.monotonic(), await self._describe()
                    situation, self._credentials = await self.gateway.situation_of(self._subject)
                    private = situation.private or self._private
                    self._situation = replace(situation, flagged=tuple(self.flagged), private=private)
                    self._loaded_at = began
                    for permit in self._open:
                        self._review(permit)
        return self._situation

    async def subject(self) -> Subject:
        await self.situation()
        return self._subject

    async def mark_private(self, cause: str) -> None:
        """For good. When it returns, no process sends anything more on the strength of the earlier state."""
        if self._private:
            return
        self._subject = await self._describe()
        if self._subject.workspace_id:
            if not (since := await self.gateway.mark_private(self._subject.workspace_id)):
                self.record("privacy", "noted", f"marked private: {cause}")
            if not since or now() - since < _CLOCKS_AGREE:
                await asyncio.sleep(FRESH_SECONDS)  # by then every process has had to load the facts again
        self._private = True
        await self.situation(reload=True)

    async def admit(
        self,
        request: Request,
        contents: Callable[[], Awaitable[Contents]],
        caller: Caller | Callable[[], bool],
        *,
        configured: bool = False,
        doubt: str = "",
    ) -> Permit:
        """Raises `Refused`, or `AwaitingApproval` for a tool call. For a connection, `caller` says whether
        the program has hung up. `contents` is called only if it is needed. With `doubt`, which says why, the
        user is asked even about what is allowed."""
        situation = await self.situation()
        if request.method and (app := service_for(request, situation.apps)) and needs_examining(request, app):
            shown = await contents()
            request = examined(request, app, shown.body, shown.whole)
        if concerns_a_branch(request):
            shown = await contents()
            request = replace(request, grant=grant_for(request, shown.headers, shown.body, shown.whole))
        verdict, once = decide(request, situation, configured=configured), None
        if verdict.action == "ask" or (doubt and verdict.action == "allow"):
            if not self._can_ask:
                raise await self.refuse(request, f"unattended: {verdict.rule}", nobody_there(verdict, doubt))
            shown = await contents()
            ask = ask_about(
                request, shown.headers, shown.body, shown.whole, situation, to_app=bool(verdict.use)
            )
            if verdict.use:
                ask = ask_about_use(
                    verdict.use, in_words(verdict.use, shown.body) + ask.detail, ask.fingerprint, doubt
                )
            if why_not := await self._obtain(ask, caller, request):
                raise await self.refuse(request, *why_not)
            asked = verdict
            verdict = decide(request, await self.situation(reload=True), configured=configured)
            if verdict == asked:
                rule = f"{asked.rule}, approved once" if asked.use else "approved once"
                verdict, once = replace(verdict, action="allow", rule=rule), asked.rule
        if verdict.action != "allow":
            raise await self.refuse(
                request, verdict.rule, verdict.remedy or "The policy has just changed. Try again."
            )
        if await self.gateway.audit.is_failing():
            raise await self.refuse(request, *_UNRECORDED)
        credentials = [each for each in self._credentials if each.rule.names(request.destination)]
        if verdict.use and self.gateway.services and (user_id := self._subject.app_user_id):
            credentials = [*await self.gateway.services.credentials(user_id, verdict.use.service.id)]
        if verdict.private_data or any(
            each.private_data and each.rule.covers(request) for each in credentials
        ):
            await self.mark_private(f"it used {request.destination}")
        entry = self.record("network", "allowed", verdict.rule, request, verdict.use)
        guarded = bool(situation.apps_at(request.destination))
        return Permit(request, verdict, entry, once, configured, credentials, guarded_host=guarded)

    async def admit_action(
        self, app_id: str, name: str, detail: str, caller: Caller, doubt: str = ""
    ) -> None:
        """For an MCP server's tool; `detail` is the exact call. Raises as `admit` does."""
        situation = await self.situation()
        uses = (Use(app, (each,)) for app in situation.apps if app.id == app_id for each in app.actions)
        use = next((use for use in uses if use.actions[0].name == name), None)
        if use is None:
            raise Refused(f"{app_id} no longer has {name}, or an admin has disabled it.")
        verdict, why_not = judge_use(use, situation), None
        if verdict.action == "deny":
            why_not = verdict.rule, verdict.remedy
        elif verdict.action == "ask" or doubt:
            why_not = f"unattended: {verdict.rule}", nobody_there(verdict, doubt)
            if self._can_ask:
                fingerprint = hashlib.sha256(f"{verdict.rule} {detail}".encode(errors="replace")).hexdigest()
                why_not = await self._obtain(ask_about_use(use, detail, fingerprint, doubt), caller, None)
        if not why_not and await self.gateway.audit.is_failing():
            why_not = _UNRECORDED
        if why_not:
            self.record("network", "blocked", why_not[0])
            raise Refused(f"It did not run. {why_not[1]}")
        self.record("network", "allowed", verdict.rule, use=use)
        await self.mark_private(f"it used {use.service.title}")

    async def admit_tool(self, name: str, title: str, detail: str, caller: Caller) -> None:
        """For a session that asks before each command and write. Raises as `admit` does."""
        situation = await self.situation()
        if not self._subject.asks_for_tools or f"tool {name}" in situation.grants:
            return
        if self.nobody_to_ask:
            self.record("approval", "blocked", f"no terminal to ask in: {name}")
            raise Refused(
                "It needs approval, and there is no terminal to ask in. `--permissions auto` allows it."
            )
        if why_not := await self._obtain(ask_about_tool(name, title, detail), caller, None):
            raise Refused(f"It did not run. {why_not[1]}")

    @contextmanager
    def holding(self, permit: Permit, on_revoked: Callable[[], None]) -> Iterator[None]:
        """While the block runs the permit can be revoked. Afterwards its sizes are recorded."""
        self._open[permit] = on_revoked
        self._review(permit)
        self._watcher = self._watcher or asyncio.create_task(self._watch())
        try:
            yield
        finally:
            del self._open[permit]
            if self._watcher and not self._open:
                self._watcher.cancel()
                self._watcher = None
            self.gateway.audit.record(permit.entry)

    async def confirm(self, permit: Permit) -> None:
        """Called after bytes have been read from inside, and before they are sent on."""
        await self.situation()
        if permit.revoked:
            raise Revoked(permit.request.destination)

    async def refuse(self, request: Request, rule: str, remedy: str) -> Refused:
        """Records it, and returns the error to raise."""
        self.record("network", "blocked", rule, request)
        return await self.refusal(request, remedy, flag_helps=not _FINAL.match(rule))

    async def refusal(self, request: Request, remedy: str, *, flag_helps: bool = True) -> Refused:
        message = (
            f"Quor blocked a request to {request.destination}. {remedy}{self.flag_for(request) * flag_helps}"
        )
        if str(request.destination) not in self.blocked and len(self.blocked) < 50:
            self.blocked[str(request.destination)] = None
            self.on_refusal(message)
        await self.pace()
        return Refused(message)

    async def refuse_malformed(self, reason: str, destination: Destination | None) -> None:
        await self.situation()
        self.record("network", "blocked", f"malformed: {reason}", destination and Request(destination))
        await self.pace()

    def flag_for(self, request: Request) -> str:
        return f" On the command line, `--allow {request.destination}` allows it." if self.in_terminal else ""

    async def pace(self) -> None:
        async with self._refusing:
            await asyncio.sleep(1 / _REFUSALS_A_SECOND)

    def record(
        self, kind: Kind, outcome: Outcome, rule: str, request: Request | None = None, use: Use | None = None
    ) -> AuditEntry:
        subject = self._subject
        entry = AuditEntry(
            kind=kind, outcome=outcome, rule=rule, user_id=subject.user_id, session_id=subject.session_id
        )
        if request:  # without the query, which is where secrets tend to be
            entry.destination, entry.method = str(request.destination), request.method or "CONNECT"
            entry.path = request.path[:500] if request.method and not self.secret_paths else ""
        if use:
            entry.app_id = use.service.id
            entry.action = strictest(use.actions).name[:500] if use.actions else ""
        metrics.DECISIONS.labels(kind, outcome).inc()
        return self.gateway.audit.record(entry)

    @property
    def _can_ask(self) -> bool:
        return (self._subject.attended or self._subject.leaves_asks) and not self.nobody_to_ask

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            with suppress(QuorError):  # `confirm` meets the same error, before any byte leaves
                await self.situation()

    def _review(self, permit: Permit) -> None:
        verdict = decide(permit.request, self._situation, configured=permit.configured)
        if verdict.action != "allow" and verdict.rule != permit.once and not permit.revoked:
            permit.revoked = True
            self._open[permit]()
            self.record("network", "blocked", "closed: no longer allowed", permit.request)

    async def _obtain(
        self, ask: Ask, caller: Caller | Callable[[], bool], request: Request | None
    ) -> tuple[str, str] | None:
        session_id, seconds = self._subject.session_id, self.gateway.approval_seconds
        assert session_id
        if not self._subject.attended:  # asked as a connection is, so that the question outlasts the turn
            caller, seconds = (lambda: False), 0
        ask = replace(ask, sender_id=self._subject.user_id)
        return await self._asking.obtain(
            session_id, ask, caller, seconds, lambda: self.record("approval", "asked", ask.title, request)
        )
