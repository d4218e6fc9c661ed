"""What users do to their schedules, and what becomes of those of a user who has left."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from quor.accounts import User
from quor.cron import Timing
from quor.errors import Conflict, NotFound, TooLarge
from quor.gateway import Approval, Gateway
from quor.notices import retract
from quor.previews import Shares
from quor.schedules import firing, grants
from quor.schedules.endings import conclude, pause
from quor.schedules.files import Files
from quor.schedules.readiness import Readiness
from quor.schedules.records import MOST_GRANTS, Plan, Run, Schedule, lock, missing
from quor.schedules.tables import files, runs, schedules
from quor.sessions import states
from quor.sessions.tables import sessions
from quor.store import Database, new_id, now

MOST_SCHEDULES = 100


class Schedules:
    noun = "schedule"

    def __init__(
        self, database: Database, gateway: Gateway, shares: Shares, files: Files, readiness: Readiness
    ) -> None:
        self.files = files
        self.readiness = readiness
        self._database = database
        self._gateway = gateway
        self._shares = shares

    async def of(self, owner: User, offset: int = 0, limit: int = 500) -> list[tuple[Schedule, Run | None]]:
        """By name, each with its latest run that was not skipped."""
        mine = schedules.select().filter_by(owner_id=owner.id)
        mine = mine.order_by(func.lower(schedules.c.name), schedules.c.id).offset(offset).limit(limit)
        latest = select(runs.c.id).where(runs.c.schedule_id == schedules.c.id, runs.c.status != "skipped")
        last = latest.order_by(runs.c.due_at.desc()).limit(1).scalar_subquery().label("last")
        rows = await self._database.rows(mine.add_columns(last))
        found = await self._database.rows(runs.select().where(runs.c.id.in_([row["last"] for row in rows])))
        by_id = {row["id"]: Run(**row) for row in found}
        return [(Schedule(**row), by_id.get(row["last"])) for row in rows]

    async def get(self, owner: User, schedule_id: str) -> Schedule:
        """Somebody else's is not found."""
        for row in await self._database.rows(schedules.select().filter_by(id=schedule_id, owner_id=owner.id)):
            return Schedule(**row)
        raise missing()

    async def runs(self, schedule: Schedule, offset: int, limit: int) -> list[Run]:
        query = runs.select().filter_by(schedule_id=schedule.id).order_by(runs.c.due_at.desc())
        return [Run(**row) for row in await self._database.rows(query.offset(offset).limit(limit))]

    async def create(self, owner: User, plan: Plan, held: Collection[str] = ()) -> Schedule:
        """It starts paused, so that its files can be added first. `held` are grants given in a session."""
        row = await self._checked(owner, plan, held) | {"id": new_id(), "owner_id": owner.id}
        row |= {"next_run_at": None, "pause_reason": "", "failures": 0, "problem": "", "created_at": now()}

        def insert(connection: Connection) -> None:
            count = select(func.count()).where(schedules.c.owner_id == owner.id)
            if connection.execute(count).scalar_one() >= MOST_SCHEDULES:
                raise TooLarge(f"You can have {MOST_SCHEDULES} schedules. Delete one first.")
            connection.execute(schedules.insert().values(row))

        await self._database.write(insert)
        schedule = Schedule.model_validate(row)
        self._note(schedule, f"created, allowing {_listed(schedule.grants)}")
        return schedule

    async def change(self, owner: User, schedule: Schedule, plan: Plan) -> None:
        """A run that has begun keeps what it was given."""
        values = await self._checked(owner, plan, schedule.grants)

        def update(connection: Connection) -> Schedule:
            before = lock(connection, schedule.id)
            if before.next_run_at and (values["cron"], plan.timezone) != (before.cron, before.timezone):
                values["next_run_at"] = Timing(plan.cron, plan.timezone).next(now())
            connection.execute(schedules.update().filter_by(id=schedule.id).values(values))
            return lock(connection, schedule.id)

        changed = await self._database.write(update)
        self._note(schedule, f"changed, allowing {_listed(changed.grants)}")

    async def grant(self, schedule: Schedule, approval: Approval) -> None:
        """Allows it for the run that asked, and for the later ones."""
        asker = select(sessions.c.schedule_id).filter_by(id=approval.session_id, owner_id=schedule.owner_id)
        if not (rows := await self._database.rows(asker)):
            raise NotFound("There is no such approval.")
        if rows[0]["schedule_id"] != schedule.id:
            raise Conflict("No run of this schedule asked for that. Answer it in its own session.")
        if len(schedule.grants) >= MOST_GRANTS:
            raise TooLarge(f"A schedule can have {MOST_GRANTS} grants. Remove one, or allow this once.")
        await self._gateway.decide(approval, "session", "", schedule.owner_id)

        def add(connection: Connection) -> None:
            wider = sorted({*lock(connection, schedule.id).grants, approval.scope})
            connection.execute(schedules.update().filter_by(id=schedule.id).values(grants=wider))

        if grants.is_lasting(approval.scope):
            await self._database.write(add)
            self._note(schedule, f"now allows {approval.scope}")

    async def run_now(self, schedule: Schedule) -> Run:
        return await self._database.write(lambda connection: firing.fire_now(connection, schedule.id))

    async def pause(self, schedule: Schedule) -> None:
        await self._database.execute(schedules.update().filter_by(id=schedule.id).values(next_run_at=None))

    async def resume(self, schedule: Schedule) -> None:
        """The times that passed while it was paused are not made up for."""
        following = Timing(schedule.cron, schedule.timezone).next(now())
        paused = schedules.update().filter_by(id=schedule.id, next_run_at=None)
        await self._database.execute(paused.values(next_run_at=following, pause_reason="", failures=0))

    async def delete(self, schedule: Schedule) -> None:
        """With its runs' sessions, which the workers stop and clear away."""

        def delete(connection: Connection) -> list[str]:
            lock(connection, schedule.id)
            states.delete(connection, sessions.c.schedule_id == schedule.id)
            retract(connection, schedule.link)
            file_ids = list(connection.scalars(select(files.c.id).filter_by(schedule_id=schedule.id)))
            connection.execute(schedules.delete().filter_by(id=schedule.id))
            return file_ids

        await self.files.discard(await self._database.write(delete))
        self._note(schedule, "deleted")

    async def count_held(self, user_id: str) -> int:
        return int(await self._database.value(select(func.count()).where(schedules.c.owner_id == user_id)))

    async def pause_held(self, user_id: str) -> None:
        active = schedules.update().where(
            schedules.c.owner_id == user_id, schedules.c.next_run_at.is_not(None)
        )
        await self._database.execute(
            active.values(next_run_at=None, pause_reason="Its owner was deactivated.")
        )

    async def hand_over(self, user_id: str, heir: User) -> int:
        """The heir gets the prompt, timing and files, paused. Grants, the working directory and past runs
        were the other's own, and stay behind."""

        def move(connection: Connection) -> int:
            theirs = connection.scalars(select(schedules.c.id).filter_by(owner_id=user_id)).all()
            for schedule in (lock(connection, each) for each in theirs):
                past = runs.c.schedule_id == schedule.id
                unfinished = runs.select().where(past, runs.c.status.in_(("waiting", "needs_approval")))
                for row in connection.execute(unfinished).mappings().all():
                    conclude(connection, Run(**row), "stopped", "")
                connection.execute(runs.delete().where(past))
                connection.execute(
                    sessions.update().filter_by(schedule_id=schedule.id).values(schedule_id=None)
                )
                fresh: dict[str, object] = {
                    "owner_id": heir.id,
                    "grants": [],
                    "directory_id": None,
                    "problem": "",
                }
                connection.execute(
                    schedules.update().filter_by(id=schedule.id).values(**fresh, check_at=now())
                )
                lost = [*schedule.grants, *["its working directory"] * bool(schedule.directory_id)]
                reason = "An admin handed it over to you. Read it before you resume it: it will act as you."
                reason += f" These did not come with it: {'; '.join(lost)}." if lost else ""
                pause(connection, lock(connection, schedule.id), reason)
            return len(theirs)

        return await self._database.write(move)

    async def _checked(self, owner: User, plan: Plan, held: Collection[str]) -> dict[str, object]:
        timing = Timing(plan.cron, plan.timezone)
        timing.next(now())
        await self.readiness.require_parts(owner.id, plan)
        if plan.share_id and (await self._shares.get(owner, plan.share_id)).owner_id != owner.id:
            raise NotFound("A schedule can republish only an app that you have shared yourself.")
        allowed = await grants.checked(plan.grants, held, self.readiness.apps, self._gateway)
        chosen = plan.model_dump(include=set(Plan.model_fields))
        return chosen | {"cron": timing.cron, "grants": allowed, "check_at": now()}

    def _note(self, schedule: Schedule, what: str) -> None:
        self._gateway.note_change(schedule.owner_id, f"schedule {schedule.name}: {what}")


def _listed(scopes: list[str]) -> str:
    return "; ".join(scopes) or "nothing more"
