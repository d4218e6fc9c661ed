"""Ends the work of those who have been deactivated, or for whom Sandbox has been turned off.

Every process looks for itself, so it does not matter where the change was made, or by what: a switch, a
group's members, or a claim at sign-in.
"""

import time

from sqlalchemy import ColumnElement, func, select

from quor.accounts import may_use
from quor.accounts.tables import users
from quor.previews import Shares
from quor.sessions.queue import withdraw
from quor.sessions.tables import queued_messages, sessions
from quor.sessions.worker import Worker
from quor.store import Database
from quor.tasks import repeat
from quor.workspaces import Workspaces
from quor.workspaces.standing import my_sandboxes

_SECONDS = 1
_PATIENCE = 15  # seconds for an interrupted turn to end and be checkpointed


def _barred(sender_id: ColumnElement[str]) -> ColumnElement[bool]:
    """What has no sender came from the server's terminal, and is the operator's if there is one."""
    operator = select(users.c.id).where(users.c.operator).limit(1).scalar_subquery()
    user_id = func.coalesce(sender_id, operator)
    return user_id.is_not(None) & ~may_use(user_id)


_AT_WORK = select(sessions.c.id).where(
    sessions.c.status.in_(("running", "blocked", "waiting")), _barred(sessions.c.sender_id)
)
_IN_LINE = _barred(queued_messages.c.sender_id)
_ANY_IN_LINE = select(queued_messages.c.id).where(_IN_LINE).limit(1)
_UNBOUND = users.c.id.in_(select(my_sandboxes.c.user_id).where(my_sandboxes.c.binding != "bound"))
_WITHOUT_SANDBOXES = select(users.c.id).where(~may_use(users.c.id) | _UNBOUND)


class Eviction:
    def __init__(self, database: Database, workspaces: Workspaces, worker: Worker, shares: Shares) -> None:
        self._database = database
        self._workspaces = workspaces
        self._worker = worker
        self._shares = shares
        self._deadlines: dict[str, float] = {}

    async def enforce(self) -> None:
        """Runs until it is cancelled."""
        await repeat("Ending the work of those who have lost access", self._look, _SECONDS)

    async def _look(self) -> None:
        await self._end_turns()
        await self._stop_sandboxes()
        await self._shares.stop_paused()

    async def _end_turns(self) -> None:
        if await self._database.value(_ANY_IN_LINE):
            for session_id in await self._database.write(lambda connection: withdraw(connection, _IN_LINE)):
                self._worker.notice(session_id)
        for row in await self._database.rows(_AT_WORK):
            await self._worker.interrupt(row["id"])

    async def _stop_sandboxes(self) -> None:
        """Turns go first, so that each ends in a checkpoint."""
        awake = self._workspaces.awake_by_user()
        query = _WITHOUT_SANDBOXES.where(users.c.id.in_(list(awake)))
        barred = [row["id"] for row in await self._database.rows(query)] if awake else []
        self._deadlines = {each: self._deadlines.get(each, time.monotonic() + _PATIENCE) for each in barred}
        for user_id, deadline in self._deadlines.items():
            theirs = [workspace.id for workspace in awake[user_id]]
            rows = await self._database.rows(select(sessions.c.id).where(sessions.c.workspace_id.in_(theirs)))
            if time.monotonic() > deadline or not any(self._worker.is_working_on(row["id"]) for row in rows):
                await self._workspaces.stop_all_of(user_id)
