"""In a shared space, a session passes from one person to the next, and people leave."""

import asyncio
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from quor.accounts import User
from quor.accounts.spaces import remove_space
from quor.errors import Conflict
from quor.gateway.approvals import expire_all
from quor.sessions import states
from quor.sessions.leases import Leases
from quor.sessions.places import Places
from quor.sessions.queue import withdraw
from quor.sessions.records import Session, read_session
from quor.sessions.tables import attachments, queued_messages, sessions
from quor.sessions.worker import Worker
from quor.store import Database
from quor.workspaces import Workspaces

_TAKEN = "Somebody else's turn is under way in this session. Wait for it to end, or stop it."


class Handovers:
    def __init__(
        self, database: Database, leases: Leases, workspaces: Workspaces, places: Places, worker: Worker
    ) -> None:
        self._database = database
        self._leases = leases
        self._workspaces = workspaces
        self._places = places
        self._worker = worker

    async def take(self, session: Session, user: User) -> Session:
        """Makes its sandbox theirs, to change files or open a terminal between turns."""
        if session.acts_for(user):
            return session
        if session.status != "idle":
            raise Conflict(_TAKEN)
        async with self._leases.hold(session.id, patience=10):
            session = await self._database.read(lambda connection: read_session(connection, session.id, user))
            if not session.acts_for(user):
                if session.status != "idle":
                    raise Conflict(_TAKEN)
                session = await self._places.hand_over(session, user.id)
        self._worker.notice(session.id)
        return session

    async def dismiss(self, space_id: str, user_id: str) -> None:
        """For somebody who may no longer work there: what they queued goes, and what they started ends."""
        in_space = select(sessions.c.id).filter_by(space_id=space_id)

        def remove(connection: Connection) -> tuple[list[str], Sequence[Row[Any]]]:
            queued = queued_messages.c
            changed = withdraw(connection, queued.sender_id == user_id, queued.session_id.in_(in_space))
            unsent = attachments.delete().filter_by(sender_id=user_id, message_id=None)
            connection.execute(unsent.where(attachments.c.session_id.in_(in_space)))
            theirs = sessions.select().filter_by(space_id=space_id, sender_id=user_id)
            found = connection.execute(theirs.where(sessions.c.status != states.DELETED)).all()
            for session in found:
                expire_all(connection, session.id)
            return changed, found

        changed, theirs = await self._database.write(remove)
        for session_id in changed:
            self._worker.notice(session_id)
        for session in theirs:
            if session.turn_open:
                await self._worker.interrupt(session.id)
        workspaces = [self._workspaces.get(session.workspace_id) for session in theirs]
        await asyncio.gather(*(each.stop() for each in workspaces if each.user_id == user_id))
        await self._workspaces.stop_elsewhere(user_id, [each.id for each in workspaces])

    async def delete_space(self, user: User, space_id: str) -> None:
        """With its sessions, which the worker clears away: at once for users, and whole after a crash."""

        def delete(connection: Connection) -> list[str]:
            remove_space(connection, user, space_id)
            return states.delete(connection, sessions.c.space_id == space_id)

        for session_id in await self._database.write(delete):
            self._worker.notice(session_id)
