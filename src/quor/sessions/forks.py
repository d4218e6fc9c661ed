"""A new session that begins as another stood at one of its turns, in a workspace of its own."""

from sqlalchemy import Connection

from quor.errors import Conflict
from quor.events import copy_log
from quor.gateway import Gateway
from quor.sessions.records import Session
from quor.sessions.tables import sessions
from quor.sessions.timeline import Timeline
from quor.store import Database, new_id, now
from quor.workspaces import Workspaces


class Forks:
    def __init__(self, database: Database, workspaces: Workspaces, gateway: Gateway) -> None:
        self._database = database
        self._workspaces = workspaces
        self._gateway = gateway

    async def fork(
        self,
        session: Session,
        timeline: Timeline,
        turn_seq: int | None,
        *,
        model: str | None,
        before: bool,
        user_id: str | None = None,
    ) -> Session:
        """From the end of that turn or, to try it another way, from just `before` it. Its files are put in
        place when its sandbox first starts. In a shared space it stays there, and is `user_id`'s."""
        turn = timeline.turn(turn_seq)
        if not (before or turn.end):
            raise Conflict("That turn has not ended. Wait for it, or fork from before it.")
        last = turn.start.seq - 1 if before or not turn.end else turn.end.seq
        timeline.require_files(turn, before=before)
        taken = [each for each in (*timeline.expired, *timeline.taken) if each.seq <= last]
        if before and (start := next((each for each in timeline.taken if each.seq == turn.start.seq), None)):
            taken.append(start._replace(seq=0))  # it belongs to no turn, and is only where the files begin
        created = now()
        fork = session.model_copy(
            update={"id": new_id(), "workspace_id": new_id(), "directory_id": None, "forked_from": session.id}
            | {"title": f"{session.title[:190]} (fork)", "model": model or session.model, "status": "idle"}
            | {"attention": None, "stopping": False, "created_at": created, "updated_at": now()}
        )
        if session.space_id:
            fork.owner_id = fork.sender_id = user_id
        fork.schedule_id = None
        workspace = self._workspaces.get(fork.workspace_id)

        def insert(connection: Connection) -> None:
            connection.execute(sessions.insert().values(fork.model_dump()))
            copy_log(connection, session.id, fork.id, last)
            for checkpoint in taken:
                workspace.checkpoints.record(connection, fork.id, checkpoint)

        try:
            await workspace.checkpoints.copy_contents(timeline.checkpoints, {each.manifest for each in taken})
            if await self._gateway.is_private(session.workspace_id):
                await self._gateway.mark_private(fork.workspace_id)
            await self._database.write(insert)
        except Exception:
            await workspace.delete()
            raise
        return fork
