"""Keeps Skills, and settles which of them a user's sessions have."""

import asyncio
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select, true

from quor.accounts import User, groups_of
from quor.accounts.tables import groups, users
from quor.errors import Conflict, Forbidden, NotFound, QuorError, TooLarge
from quor.organization import Organization
from quor.skills.bundles import INSTRUCTIONS, Bundle, built_in_bundles, check_size
from quor.skills.records import Scope, Skill, SkillFile, may_edit, skills, usable_by
from quor.store import Blobs, Database, StoreError, new_id, now, sweep_blobs
from quor.workspaces import Contents, Member, Scratch, Shelved, at_most, clean_path, text_member

_MOST_OWNED = 500  # each is linked into a sandbox when it starts


class Stored(NamedTuple):
    skill: Skill
    files: list[SkillFile]
    blobs: Blobs

    @property
    def members(self) -> list[Member]:
        stream, modified = self.blobs.stream, (self.skill.updated_at or now()).timestamp()
        return [
            Member(file.path, functools.partial(stream, file.digest), file.size, modified, file.executable)
            for file in self.files
        ]

    @property
    def contents(self) -> Contents:
        return {
            f"{self.skill.name}/{file.path}": Shelved.of(self.blobs, file.digest, file.executable)
            for file in self.files
        }

    async def read(self, path: str) -> bytes:
        for file in self.files:
            if file.path == path:
                return b"".join([chunk async for chunk in self.blobs.stream(file.digest)])
        raise NotFound(f"The Skill has no file {path}.")


class Skills:
    """In every method, a user of None is whoever runs commands on the server's machine."""

    def __init__(self, database: Database, blobs: Blobs, scratch: Scratch) -> None:
        self._database = database
        self._organization = Organization(database)
        self._blobs = blobs
        self._scratch = scratch
        self._built_in: list[Stored] = []
        self._loading = asyncio.Lock()

    async def of(self, user: User | None) -> list[Stored]:
        """By name. Where names clash, a user's own comes first, then a group's, then the organization's."""
        user_id = user.id if user else None
        off = (await self._organization.choices()).skills_off
        shipped = [each for each in await self.shipped() if each.skill.id not in off]
        found = [*await self.matching(user, usable_by(user_id)), *shipped]

        def rank(each: Stored) -> tuple[str, bool, bool, bool]:
            skill = each.skill
            return skill.name, skill.built_in, skill.owner_id != user_id, skill.scope != "group"

        taken: set[str] = set()
        ranked = []
        for each in sorted(found, key=rank):
            active = not each.skill.problem and each.skill.name not in taken
            taken.update([each.skill.name] * active)
            ranked.append(each._replace(skill=each.skill.model_copy(update={"active": active})))
        return ranked

    async def active(self, user: User | None) -> dict[str, Stored]:
        return {each.skill.name: each for each in await self.of(user) if each.skill.active}

    async def pick(self, user: User | None, names: Sequence[str]) -> list[Stored]:
        active = await self.active(user)
        if (unknown := next((name for name in names if name not in active), None)) is not None:
            raise NotFound(f"There is no Skill named {unknown}. Use one of: {', '.join(list(active)[:30])}.")
        return [active[name] for name in dict.fromkeys(names)]

    async def get(self, user: User | None, skill_id: str) -> Stored:
        if found := next((each for each in await self.of(user) if each.skill.id == skill_id), None):
            return found
        raise NotFound("There is no such Skill.")

    async def add(
        self, user: User | None, bundles: Sequence[Bundle], origin: str = "", *, replace: bool = False
    ) -> list[Skill]:
        """All or none. One with broken front matter is kept, and flagged. A replaced one stays as shared."""
        await sweep_blobs(self._blobs, {row["version"] for row in await self._database.rows(_VERSIONS)})
        owner_id = user.id if user else None
        origin = origin.strip().partition("?")[0]  # all who get the Skill see it, and a query may be a key
        rows: list[dict[str, Any]] = []

        def insert(connection: Connection) -> list[str]:
            dropped, clashes = [], []
            for row in rows:
                twin = select(skills).where(skills.c.owner_id == owner_id, skills.c.name == row["name"])
                if (old := connection.execute(twin).first()) is None:
                    scope = "private" if user else "organization"
                    connection.execute(
                        skills.insert().values(id=new_id(), owner_id=owner_id, scope=scope, **row)
                    )
                elif replace or old.files == row["files"]:
                    connection.execute(skills.update().filter_by(id=old.id).values(row))
                    dropped.append(old.version)
                else:
                    clashes.append(row["name"])
            if len(clashes) > 1:
                raise Conflict(f"You have Skills named {', '.join(clashes)} already. Replace or rename them.")
            if clashes:
                raise Conflict(f"You have a Skill named {clashes[0]} already. Replace it, or rename one.")
            owned = select(func.count()).where(skills.c.owner_id == owner_id)
            if connection.execute(owned).scalar_one() > _MOST_OWNED:
                raise TooLarge(f"You can have {_MOST_OWNED} Skills. Delete some first.")
            return dropped

        try:
            for bundle in bundles:
                row = await self._keep(bundle) | {"origin": origin}
                if any(row["name"] == other["name"] for other in rows):
                    problem = f"Another Skill that came with it is named {row['name']} too. Rename this one."
                    row |= {"name": f"{row['name']}-{len(rows) + 1}", "problem": problem}
                rows.append(row)
            replaced = await self._database.write(insert)
        except StoreError:
            raise  # it may have been committed; if not, a sweep takes its blobs
        except QuorError:
            await self._discard([row["version"] for row in rows])
            raise
        await self._discard(replaced)
        versions = {row["version"] for row in rows}
        return [each.skill for each in await self.of(user) if each.skill.version in versions]

    async def write(self, user: User | None, text: str) -> Skill:
        bundle = Bundle("new-skill", [text_member(INSTRUCTIONS, text)])
        if problem := (await bundle.front_matter()).problem:
            raise QuorError(problem)
        return (await self.add(user, [bundle]))[0]

    async def copy(self, user: User | None, skill_id: str) -> Skill:
        """The user's own copy, which their sessions then have in place of the original."""
        original = await self.get(user, skill_id)
        bundle = Bundle(original.skill.name, original.members)
        return (await self.add(user, [bundle], original.skill.origin))[0]

    async def edit(
        self, user: User | None, skill_id: str, path: str, text: str | None, version: str | None = None
    ) -> Skill:
        """Writes one file or, with no text, removes it. With a `version`, only if the Skill is still that."""
        stored, path = await self._editable(user, skill_id), clean_path(path)
        skill, members = stored.skill, {member.path: member for member in stored.members}
        if any(f"{path}/".startswith(f"{other}/") != f"{other}/".startswith(f"{path}/") for other in members):
            raise Conflict(f"{path} would be both a file and a folder. Choose another name.")
        before = members.pop(path, None)
        if text is not None:
            members[path] = text_member(path, text)._replace(executable=bool(before and before.executable))
        elif path == INSTRUCTIONS:
            raise QuorError(f"A Skill needs its {INSTRUCTIONS}. Delete the whole Skill instead.")
        check_size(list(members.values()))
        row = await self._keep(Bundle(skill.name, list(members.values())))

        def update(connection: Connection) -> None:
            if row["problem"] and not skill.problem:  # it would vanish from every session that has it
                raise QuorError(row["problem"])
            if row["name"] != skill.name:
                self._check_name(connection, user, skill.model_copy(update={"name": row["name"]}))
            unchanged = skills.update().filter_by(id=skill.id, version=version or skill.version)
            if not connection.execute(unchanged.values(row)).rowcount:
                raise Conflict("The Skill was changed meanwhile. Copy your text, and open it again.")

        try:
            await self._database.write(update)
        except StoreError:
            raise  # as in `add`
        except QuorError:
            await self._discard([row["version"]])
            raise
        await self._discard([skill.version])
        return (await self.get(user, skill_id)).skill

    async def share(self, user: User | None, skill_id: str, scope: Scope, group_id: str | None) -> None:
        change = {"scope": scope, "group_id": group_id if scope == "group" else None}
        before = (await self._editable(user, skill_id)).skill
        skill, widens = before.model_copy(update=change), scope == "organization" != before.scope
        restricted = (await self._organization.choices()).skill_sharers == "admins"
        if widens and restricted and user and user.role != "admin":
            raise Forbidden(
                "Only an admin can share a Skill with everyone. Share it with a group, and ask for that."
            )
        await self.shipped()

        def update(connection: Connection) -> None:
            open_to = groups.c.id.in_(groups_of(user.id)) if user and user.role != "admin" else true()
            if scope == "group" and not connection.scalar(
                groups.select().where(open_to).filter_by(id=group_id)
            ):
                raise NotFound("There is no such group among yours. Pick one from the list.")
            self._check_name(connection, user, skill)
            connection.execute(skills.update().filter_by(id=skill_id).values(change))

        await self._database.write(update)

    async def delete(self, user: User | None, skill_id: str) -> None:
        await self._editable(user, skill_id)
        removal = skills.delete().filter_by(id=skill_id).returning(skills.c.version)
        await self._discard(await self._database.write(lambda connection: [*connection.scalars(removal)]))

    def _check_name(self, connection: Connection, user: User | None, skill: Skill) -> None:
        """Sharing must not put one member's instructions in the place of those that others rely on."""
        rivals = skills.c.owner_id == skill.owner_id
        if skill.scope != "private":
            rivals |= skills.c.scope == "organization"
            if skill.group_id:  # null would match those whose group has been deleted
                rivals |= skills.c.group_id == skill.group_id
            if user and user.role != "admin" and any(e.skill.name == skill.name for e in self._built_in):
                raise Forbidden(f"Only an admin can share a Skill in place of the built-in {skill.name}.")
        twin = select(skills.c.id).where(rivals, skills.c.name == skill.name, skills.c.id != skill.id)
        if connection.scalar(twin):
            raise Conflict(f"There is a Skill named {skill.name} already. Give this one another name.")

    async def _editable(self, user: User | None, skill_id: str) -> Stored:
        stored = await self.get(user, skill_id)
        if not stored.skill.editable:
            raise Forbidden("This Skill is not yours to change. Make a copy of it, and change that.")
        return stored

    async def matching(self, user: User | None, condition: ColumnElement[bool]) -> list[Stored]:
        query = select(skills, users.c.name.label("author")).outerjoin(users).where(condition)
        found = []
        for row in await self._database.rows(query.order_by(skills.c.id)):
            skill = Skill.model_validate({**row, "author": row["author"] or ""})
            skill.editable = may_edit(user, skill)
            files = [SkillFile(**file) for file in row["files"]]
            found.append(Stored(skill, files, self._blobs / skill.version))
        return found

    async def shipped(self) -> list[Stored]:
        async with self._loading:
            if not self._built_in:
                blobs, shipped = Blobs(self._scratch.folder / "built-in"), []
                for bundle in built_in_bundles():
                    head = (await bundle.front_matter())._asdict()
                    skill = Skill(id=f"built-in-{bundle.folder}", built_in=True, **head)
                    shipped.append(Stored(skill, [await _put(blobs, each) for each in bundle.members], blobs))
                self._built_in = shipped
        return self._built_in

    async def _keep(self, bundle: Bundle) -> dict[str, Any]:
        """Stores the files as a new version, and returns the columns that describe it."""
        version = new_id()
        blobs = self._blobs / version
        members = sorted(bundle.members, key=lambda member: member.path)
        try:
            files = [(await _put(blobs, member)).model_dump() for member in members]
            head = (await bundle.front_matter())._asdict()
        except QuorError:
            await self._discard([version])
            raise
        return {**head, "version": version, "files": files, "updated_at": now()}

    async def _discard(self, versions: Sequence[str]) -> None:
        for version in versions:
            await (self._blobs / version).delete_all()


_VERSIONS = select(skills.c.version)


async def _put(blobs: Blobs, member: Member) -> SkillFile:
    assert member.content
    grew = f"{member.path} grew while it was being read. Try again."
    digest = await blobs.put(at_most(member.content(), member.size, grew))
    return SkillFile(path=member.path, size=member.size, digest=digest, executable=member.executable)
