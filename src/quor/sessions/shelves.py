"""What a session's sandbox can read of its user's Skills and Library."""

from collections.abc import Sequence

from quor.accounts import Users
from quor.gateway import Access
from quor.guest.places import LIBRARY, SKILLS
from quor.library import Library
from quor.sandbox import View
from quor.skills import Skills
from quor.store.blobs import BlobError
from quor.workspaces import Workspace
from quor.workspaces.shelf import stock

_NAMED_FILES = 60
_DESCRIBED_CHARACTERS = 30_000
_PICKED_CHARACTERS = 40_000
_INCOMPLETE = (
    "Quor's storage is out of reach, so some Skills' and Library files are missing for this turn. If you "
    "need one, tell the user."
)


class Shelves:
    def __init__(self, users: Users, skills: Skills, library: Library) -> None:
        self._users = users
        self._skills = skills
        self._library = library

    async def stock(
        self, owner_id: str | None, workspace: Workspace, access: Access, only: Sequence[str] | None
    ) -> str:
        """Brings both folders up to date, and returns what the model is told of them. `only` names Skills."""
        user = await self._users.behind(owner_id)
        skills = {
            name: each
            for name, each in (await self._skills.active(user)).items()
            if only is None or name in only
        }
        library = await self._library.contents(user.id) if user else {}
        if library:
            await access.mark_private("it can read the Library")
        files = {path: file for each in skills.values() for path, file in each.contents.items()}
        async with workspace.stocking:
            whole = await stock(workspace.shelves / "skills", files)
            whole &= await stock(workspace.shelves / "library", library)
            if sandbox := workspace.awake:
                await sandbox.restock()
        described = {name: each.skill.description for name, each in skills.items()}
        told = _describe_skills(described) + _describe_library([path for path in library if library[path]])
        return told if whole else f"{told}\n\n{_INCOMPLETE}"

    @staticmethod
    def show(workspace: Workspace, view: View) -> View:
        return view._replace(skills=workspace.shelves / "skills", library=workspace.shelves / "library")

    async def brief(self, owner_id: str | None, picked: Sequence[str]) -> str:
        """The instructions of the Skills that the user picked, so that the model need not fetch them."""
        skills = await self._skills.active(await self._users.behind(owner_id)) if picked else {}
        parts = []
        for name in picked:
            if name not in skills:
                parts.append(f"The user picked the Skill {name}, which is no longer there. Tell them.")
                continue
            try:
                text = (await skills[name].read("SKILL.md")).decode(errors="replace")
            except BlobError:
                parts.append(f"The user picked the Skill {name}. Follow {SKILLS}/{name}/SKILL.md.")
                continue
            if len(text) > _PICKED_CHARACTERS:
                text = f"{text[:_PICKED_CHARACTERS]}\n[Read the rest in {SKILLS}/{name}/SKILL.md.]"
            parts.append(
                f"The user picked this Skill, whose files are in {SKILLS}/{name}/. Follow it.\n\n{text}"
            )
        return "\n\n".join(parts)


def _describe_skills(descriptions: dict[str, str]) -> str:
    if not descriptions:
        return ""
    room = _DESCRIBED_CHARACTERS // len(descriptions)
    lines = [f"- {name}: {text[:room]}" for name, text in descriptions.items()]
    return (
        f"# Skills\nA Skill is a tested method, often with scripts. Before work that one of these fits, read "
        f"`{SKILLS}/NAME/SKILL.md` and follow it; paths in it start at its folder, which is read-only. Read "
        "all that apply in one step, and tell a subagent which to read.\n" + "\n".join(lines)
    )


def _describe_library(paths: list[str]) -> str:
    if not paths:
        return ""
    more = f", and {len(paths) - _NAMED_FILES:,} more" if len(paths) > _NAMED_FILES else ""
    named = ", ".join(map(repr, sorted(paths, key=lambda path: path.count("/"))[:_NAMED_FILES]))
    return (
        f"\n\n# Library\nThe user keeps files for reuse, such as templates, in `{LIBRARY}`, which is "
        f"read-only: {named}{more}."
    )
