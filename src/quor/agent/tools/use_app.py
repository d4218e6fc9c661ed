import json
import mimetypes
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pydantic import Field, PrivateAttr

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool, ToolError
from quor.agent.tools.find_actions import enabled_app, offer_to_connect
from quor.apps import AppError, NotConnected, OutcomeUnknown, ToolAnswer, find_action
from quor.apps.encoding import BadArguments
from quor.events import Source
from quor.gateway import Caller
from quor.guest.places import HOME
from quor.sandbox import SandboxError

_COPIES = f"{HOME}/.quor/apps"
_DOUBT = "The same request was cut short earlier, so it may have been carried out already."


class UseApp(Tool):
    """Perform one of an App's actions, as the user. Get its actions and their arguments from find_actions
    first. Several calls in one reply run at the same time."""

    name = "use_app"
    concurrent = True
    after_crash = (
        "Interrupted: Quor was restarted while this request was on its way. It may or may not have been "
        "carried out, and has not been sent again. If it changes anything, find out with a read, and tell "
        "the user."
    )

    app: str = Field(max_length=100)
    action: str = Field(max_length=200)
    arguments: dict[str, Any] | None = None
    save_as: str | None = None
    """A path in the workspace for the answer: for a file, or for data that your code will work on."""

    _title: str = PrivateAttr()
    _send: Callable[[], Awaitable[ToolAnswer]] | NotConnected = PrivateAttr()

    def describe(self) -> tuple[str, str] | None:
        return (f"Write {self.save_as}", f"The answer to {self.action}") if self.save_as else None

    async def admit(self, agent: Agent, caller: Caller) -> None:
        await super().admit(agent, caller)
        app, sandbox = await enabled_app(agent, self.app), await agent.workspace.sandbox()
        self._title = app.definition.title
        try:
            action, arguments = find_action(app, self.action), self.arguments or {}
            doubt = _DOUBT * (action.effect != "read" and any(map(self._is_same, agent.history.cut_short)))
            self._send = await agent.apps.admit(agent.access, sandbox, app, action, arguments, caller, doubt)
        except NotConnected as error:
            self._send = error
        except BadArguments as error:
            raise ToolError(str(error)) from None

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        try:
            if isinstance(self._send, NotConnected):
                raise self._send
            answer = await self._send()
        except NotConnected as error:
            return offer_to_connect(error)
        except OutcomeUnknown as error:
            return Outcome(str(error), cut_short=True)
        except AppError as error:
            raise ToolError(str(error)) from None
        try:
            text = await self._show(agent, call_id, answer.body)
            if answer.file:
                path = f"{_COPIES}/{call_id}-file{mimetypes.guess_extension(answer.file[0]) or ''}"
                await (await agent.workspace.sandbox()).files.write(path, answer.file[1])
                text += f"\n[A file came with it, and is saved as {path}. Look at it with read_file.]"
        except SandboxError as error:  # as a bare error, it would invite the model to send it again
            start = answer.body[:2000].decode(errors="replace")
            text = f"It was carried out, but its answer could not be saved. {error}\nIt begins: {start}"
        text += "\n[There are more pages.]" * answer.more_pages
        return Outcome(text, failed=answer.failed, sources=[Source(kind="app", name=self._title)])

    def _is_same(self, earlier: dict[str, Any]) -> bool:
        same_action = (
            str(earlier.get("app")).lower() == self.app.lower() and earlier.get("action") == self.action
        )
        return same_action and (earlier.get("arguments") or {}) == (self.arguments or {})

    async def _show(self, agent: Agent, call_id: str, body: bytes) -> str:
        binary, text = b"\0" in body[:8192] or body.startswith(b"%PDF"), body.decode(errors="replace")
        with suppress(ValueError, RecursionError):
            text = json.dumps(json.loads(body), ensure_ascii=False, separators=(",", ":"))
        text = text.encode(errors="replace").decode()  # JSON can hold half an emoji, and the log cannot
        room = 2000 if self.save_as else agent.result_size
        if not (self.save_as or binary or len(text) > room):
            return text or "Done."
        path = self.save_as or f"{_COPIES}/{call_id}"
        await (await agent.workspace.sandbox()).files.write(path, body)
        if binary or len(text) <= room:
            return f"Saved {len(body):,} bytes as {path}.\n{text * (not binary)}".strip()
        return f"{text[:room]}\n[Cut here. All {len(body):,} bytes are in {path}: read them with code.]"
