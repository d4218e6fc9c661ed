"""One turn: from the user's message to the `turn_finished` event, however it ends."""

import asyncio
import textwrap
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from quor.agent import TOOLS, Agent, Budget, BudgetExceeded, History, brief, close_open_calls, work
from quor.errors import QuorError
from quor.events import Journal, TurnFinished, UserMessage
from quor.models import Model
from quor.sandbox import OUTPUTS, SandboxError
from quor.sessions.records import Session
from quor.sessions.tables import sessions
from quor.store import now
from quor.workspaces import Workspace

_MOST_OUTPUTS_NAMED = 50


class Turn:
    """For the holder of the session's lease."""

    def __init__(self, session: Session, journal: Journal, history: History, workspace: Workspace) -> None:
        self._session = session
        self._journal = journal
        self._history = history
        self._workspace = workspace
        self._row = sessions.update().where(sessions.c.id == session.id)
        journal.on_append = history.apply

    async def begin(self, text: str, attachments: Sequence[str]) -> None:
        if self._history.turn:
            await self._finish(TurnFinished(status="interrupted", reason="Quor stopped in the middle of it."))
        first = not self._history.of(None).messages
        described, briefing = await brief(await self._workspace.sandbox(), attachments, first=first)
        message = UserMessage(text=text, attachments=described, briefing=briefing)
        title = self._session.title or textwrap.shorten(message.text, 80, placeholder="…")

        def mark(connection: Connection) -> None:
            connection.execute(self._row.values(status="running", title=title, updated_at=now()))

        await self._journal.append(message, also=mark)

    async def run(self, model: Model, budget: Budget) -> TurnFinished:
        """Cancelling it interrupts the turn."""
        try:
            await work(Agent(model, self._workspace, self._journal, self._history, budget, TOOLS))
            ending = TurnFinished(status="completed")
        except asyncio.CancelledError:
            ending = TurnFinished(status="interrupted", reason="Stopped. The work so far is kept.")
        except BudgetExceeded as error:
            ending = TurnFinished(status="interrupted", reason=str(error), limit=error.limit)
        except QuorError as error:
            ending = TurnFinished(status="failed", reason=str(error))
        return await self._finish(ending)

    async def _finish(self, ending: TurnFinished) -> TurnFinished:
        await self._journal.settle()
        await close_open_calls(self._journal, self._history)
        facts = {"spend": self._history.spend, "outputs": await self._outputs()}
        ending = TurnFinished.model_validate(ending.model_dump(exclude={"at"}) | facts)

        def mark(connection: Connection) -> None:
            connection.execute(self._row.values(status="idle", updated_at=now()))

        return await self._journal.append(ending, also=mark)

    async def _outputs(self) -> list[str]:
        assert self._history.turn
        since = self._history.turn.at.timestamp() * 1e9 - 1e7
        with suppress(SandboxError):
            entries = await (await self._workspace.sandbox()).files.list(OUTPUTS, recursive=True)
            files = [
                f"{OUTPUTS}/{each.path}"
                for each in entries
                if each.kind == "file" and each.modified_ns > since
            ]
            return files[:_MOST_OUTPUTS_NAMED]
        return []
