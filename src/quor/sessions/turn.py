"""One turn: from the user's message to the `turn_finished` event, however it ends.

A turn can also be left open, to wait for an answer or for a restart. Whoever holds the session's lease
next builds a `Turn` from the log and runs it again.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection

from quor.agent import (
    AwaitingUser,
    BudgetExceeded,
    History,
    brief,
    close_open_calls,
    work,
)
from quor.errors import DISK_FULL, Conflict, Forbidden, NotFound, QuorError, is_disk_full
from quor.events import (
    Attachment,
    Event,
    Journal,
    QuestionAnswered,
    TurnFinished,
    UserMessage,
    WorkspaceMoved,
)
from quor.gateway import AwaitingApproval
from quor.gateway.approvals import all_pending, expire_for_calls
from quor.sandbox import SandboxError
from quor.sessions import endings, preparation, queue, states
from quor.sessions.equipment import Equipment, paragraphs
from quor.sessions.places import Scene
from quor.sessions.queue import QueuedMessage
from quor.sessions.repositories import Remote
from quor.store import Outage
from quor.telemetry import metrics
from quor.usage import OverBudget
from quor.workspaces import Checkpoint

logger = logging.getLogger(__name__)

_STOPPED = "Stopped. The work so far is kept."
_CALLED_OFF = "Stopped before it began."
_NO_SANDBOX = (SandboxError, Conflict, Forbidden, NotFound)  # it broke, or may no longer be started


class Turn:
    def __init__(self, scene: Scene, journal: Journal, history: History, equipment: Equipment) -> None:
        self.history = history
        self.workspace = scene.workspace
        self.access = scene.access
        self.awaited: tuple[str, ...] = ()
        """The approvals that it was last left open for."""
        self.failure: QuorError | None = None
        self._scene = scene
        self._session = scene.session
        self._journal = journal
        self._equipment = equipment
        self._task: asyncio.Task[None] | None = None
        self.interrupted = scene.session.stopping
        self._parking = False
        self._unsaved = ""
        journal.on_append = self._on_append

    async def begin(
        self,
        text: str,
        attachments: Sequence[str] = (),
        queued: QueuedMessage | None = None,
        skills: Sequence[str] = (),
        apps: Sequence[str] = (),
    ) -> None:
        """The message answers the open question, if there is one, and otherwise starts a turn."""
        question = self.history.of(None).question if self.history.turn else None
        if self.history.turn and not question:
            await self._finish(TurnFinished(status="interrupted", reason="Quor stopped in the middle of it."))
            self.interrupted = False
        described: list[Attachment] | None = None
        briefing = ""
        with suppress(*_NO_SANDBOX):  # the message is logged all the same, and `run` reports the failure
            first = not self.history.of(None).messages
            described, briefing = await brief(await self.workspace.sandbox(), attachments, first=first)
        sender, shared = await self._equipment.sender(self._scene), self._scene.terms.shared
        whose = f"This message is from {sender.name} ({sender.email})." if sender and shared else ""
        picked = await self._equipment.describe_picked(self._scene, skills, apps)
        briefing = paragraphs(whose, briefing, picked)
        said: dict[str, Any] = {"text": text, "attachments": described or [], "briefing": briefing}
        event: UserMessage | QuestionAnswered = (
            QuestionAnswered(call_id=question.call_id, **said)
            if question
            else UserMessage(
                message_id=queued.id if queued else None,
                sender_id=self._session.sender_id,
                sender_name=sender.name if sender else "",
                skills=list(skills),
                apps=list(apps),
                **said,
            )
        )

        def mark(connection: Connection) -> None:
            if queued:
                queue.take(connection, queued)
                if described is None:  # the model has not heard of them, so they go with the next try
                    queue.keep_uploads_back(connection, queued.id)
            states.open_turn(connection, self._session.id, queue.title_from(event.text))

        await self._journal.append(event, also=mark)

    async def run(self) -> TurnFinished | None:
        """Returns None if the turn was left open. Cancelling it leaves it open too, as a crash would."""
        self.awaited = ()
        self._task = asyncio.create_task(self._work())
        if self.interrupted or self._parking:
            self._task.cancel()
        try:
            await self._task
            ending = TurnFinished(status="completed")
        except asyncio.CancelledError:
            if (this := asyncio.current_task()) and this.cancelling():
                raise
            if not self.interrupted:
                return None
            ending = TurnFinished(status="interrupted", reason=_STOPPED)
        except AwaitingUser as pause:
            await self._journal.append(pause.request, also=self._mark_waiting)
            return None
        except AwaitingApproval as pause:
            self.awaited = pause.ids
            await self._journal.transact(self._mark_blocked)
            return None
        except (BudgetExceeded, OverBudget) as error:
            self.access.record("limit", "blocked", str(error))
            ending = TurnFinished(status="interrupted", reason=str(error), limit=error.limit)
        except Outage:
            raise  # it stays open, and a worker takes it up again from the log
        except QuorError as error:
            self.failure = error
            ending = TurnFinished(status="failed", reason=str(error))
        except Exception as error:  # left open, it would fail again at every restart
            logger.exception("The turn of session %s failed", self._session.id)
            reason = f"Quor failed unexpectedly ({type(error).__name__}). See its log. The work is kept."
            ending = TurnFinished(status="failed", reason=reason)
        return await self._finish(ending)

    async def call_off(self, queued: QueuedMessage | None) -> None:
        """Logs the message and its turn's end, without entering the workspace or keeping others out of it."""
        if queued and not self.history.turn:  # after a crash, only the end may be missing
            sender = await self._equipment.sender(self._scene)
            message = UserMessage(
                message_id=queued.id,
                sender_name=sender.name if sender else "",
                **queued.model_dump(include={"sender_id", "text", "skills", "apps"}),
            )

            def take(connection: Connection) -> None:
                queue.take(connection, queued)
                queue.keep_uploads_back(connection, queued.id)

            await self._journal.append(message, also=take)
        close = partial(states.close_turn, session_id=self._session.id, attention=None)
        if self.history.turn:
            await self._journal.append(TurnFinished(status="interrupted", reason=_CALLED_OFF), also=close)
            metrics.TURNS.labels("interrupted").inc()
        else:
            await self._journal.transact(close)

    def interrupt(self) -> None:
        if not self.interrupted:
            self.interrupted = True
            if self._task:
                self._task.cancel()

    def park(self) -> None:
        """Leaves the turn open at the first moment when no command is running."""
        self._parking = True
        running = [call for call in self.history.calls_in_flight() if call.part.tool_name != "delegate"]
        if self._task and not running and not self._task.cancelling():
            self._task.cancel()

    def _on_append(self, event: Event) -> None:
        self.history.apply(event)
        if self._parking:
            self.park()

    async def _work(self) -> None:
        self._scene.terms.require_allowed()
        if fresh := not self.history.of(None).steps:
            await self._prepare()
        await self._tell_of_move()
        agent = await self._equipment.agent_for(self._scene, self._journal, self.history)
        review = self._equipment.review
        if fresh and self._scene.terms.shared:
            await review.pass_over(agent)
        await work(agent)
        while await review.wants_repair(agent):
            await work(agent)

    async def _prepare(self) -> None:
        """Clones the repository or sets up the directory, and saves the tree that undo goes back to."""
        assert self.history.turn
        remote = Remote.of(self._session)
        if remote and not (await self.access.situation()).private:
            await self.access.mark_private("it was given a repository")
        for step in [remote.cloning] if remote else preparation.steps_for(self._scene.directory):
            await preparation.prepare(await self.workspace.sandbox(), self._journal, step)
        await self.workspace.sandbox()
        await self._checkpoint(self.history.turn.seq)

    async def _tell_of_move(self) -> None:
        await self.workspace.sandbox()  # a move is recorded as the sandbox starts
        move, told = await self.workspace.last_move(), self.history.knows_moves_until
        if move and told and move.at > told:
            await self._journal.append(WorkspaceMoved(moved_at=move.at, saved_at=move.saved_at))

    async def _finish(self, ending: TurnFinished) -> TurnFinished:
        assert self.history.turn
        await self._journal.settle()
        await close_open_calls(self._journal, self.history)
        outputs = []
        with suppress(*_NO_SANDBOX):
            outputs = await endings.outputs_since(await self.workspace.sandbox(), self.history.turn.at)
        summary = endings.summarise(self.history, outputs) if ending.limit else ""
        facts = {
            "spend": self.history.spend,
            "outputs": outputs,
            "summary": summary,
            "blocked": list(self.access.blocked),
        }
        self.access.blocked.clear()
        outcome = None if ending.status == "interrupted" else ending.status
        attention: states.Attention | None = "limit" if ending.limit else outcome

        def mark(connection: Connection) -> None:
            expire_for_calls(connection, self._session.id)
            states.close_turn(connection, self._session.id, attention)

        if not self.interrupted:
            await self._checkpoint()
        unsaved, self._unsaved = self._unsaved, ""
        facts["unsaved"] = "" if unsaved == ending.reason else unsaved  # as when no sandbox could start
        ending = TurnFinished.model_validate(ending.model_dump(exclude={"at"}) | facts)
        ending = await self._journal.append(ending, also=mark)
        metrics.TURNS.labels(ending.status).inc()
        logger.info("Turn finished", extra={"fields": {"status": ending.status}})
        if self.interrupted:  # the user is told first: a large workspace takes a while
            await self._checkpoint()
        return ending

    async def _checkpoint(self, seq: int | None = None) -> None:
        """A workspace that cannot be saved can still be worked in, and cleared up."""
        saved, seq, patiently = self.workspace.checkpoints, seq or self.history.seq, self._journal.save
        try:  # step by step, so that waiting for the database repeats only the step that needs it
            tree = await patiently(self.workspace.read)
            checkpoint = Checkpoint(seq, await patiently(partial(saved.keep, tree)))
            await self._journal.transact(lambda db: saved.record(db, self._session.id, checkpoint))
        except (*_NO_SANDBOX, OSError) as error:
            logger.warning("Session %s could not be checkpointed: %s", self._session.id, error)
            self._unsaved = DISK_FULL if is_disk_full(error) else str(error)

    def _mark_waiting(self, connection: Connection) -> None:
        states.await_answer(connection, self._session.id)

    def _mark_blocked(self, connection: Connection) -> None:
        if all_pending(connection, self.awaited):  # otherwise it stays running, and is taken up again at once
            states.await_approval(connection, self._session.id)
