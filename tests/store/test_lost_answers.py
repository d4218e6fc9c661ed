"""A write can be committed though its answer is lost. The files that it names must then be there."""

import pytest

from quor.schedules import Plan
from quor.store import Database, Outage
from tests.archives import incoming


async def test_files_outlast_a_commit_whose_answer_was_lost(job, monkeypatch):
    runtime, write = (await job.open()).runtime, Database.write
    user = await runtime.users.add("a@example.com", "admin")
    skill = await runtime.skills.write(user, "---\nname: pitch\ndescription: Sell.\n---")
    schedule = await runtime.schedules.create(user, Plan(name="Report", prompt="Do it", cron="@daily"))

    async def unanswered(database, work, **options):
        await write(database, work, **options)
        raise Outage("The connection was lost.")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "write", unanswered)
        with pytest.raises(Outage):
            await runtime.skills.edit(user, skill.id, "notes.md", "kept")
        with pytest.raises(Outage):
            await runtime.schedules.files.add(schedule.id, *await anext(incoming({"a.txt": "kept"})))

    (file,), sandbox = await runtime.schedules.files.of(schedule.id), await job.workspace.sandbox()
    await runtime.schedules.files.put_in(sandbox, file)
    assert await sandbox.files.read(file.path) == b"kept"
    assert await (await runtime.skills.get(user, skill.id)).read("notes.md") == b"kept"
