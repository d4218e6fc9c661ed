import asyncio
import random

import pytest

from quor.errors import Conflict
from quor.events import Notice
from quor.store import Obstructed
from quor.workspaces import DirectorySettings, Item, changes_between, take_back
from quor.workspaces import workspace as workspace_module
from quor.workspaces.checkpoints import Checkpoints
from tests.fakes.desk import DESK, Desk
from tests.fakes.model import call, hang, say
from tests.gateway.rig import until
from tests.workspaces.test_checkpoints import DESCRIBE, grow


async def run(job, script, session=None):
    sandbox = await job.runtime.places.workspace(session or job.session).sandbox()
    return (await sandbox.run(script)).text


async def work(job, script, text="Do the job"):
    await job.turn(call("bash", command=script), say(f"Did: {text}"), text=text)
    assert job.ending.status == "completed", job.ending.reason


async def remembered(job):
    await job.turn(say("Nothing."), text="What now?")
    return str(job.model.requests[-1]["messages"][1:])


async def in_directory(job, **settings):
    runtime = (await job.open()).runtime
    user = await runtime.users.add("a@example.com", "admin")
    directory = await runtime.places.directories.create(user.id, "Q2 Plans!", DirectorySettings(**settings))
    await runtime.places.directory(directory.id, user.id).recover()
    job.session, other = [await runtime.sessions.create(None, user, directory_id=directory.id) for _ in "ab"]
    return directory, other


async def test_files_and_conversation_go_back_and_forth_together(job):
    await work(job, "echo one > a; mkdir d; echo kept > d/b; echo v1 > outputs/r.txt", "First")
    await work(job, "rm -r d; echo two > a; chmod +x a; ln -s a link; echo v2 > outputs/r.txt", "Second")
    await work(job, "echo three > c", "Third")
    undoing, session, last = job.runtime.undoing, job.session, await run(job, DESCRIBE)
    timeline = await undoing.timeline(session)
    second = timeline.turns[1]
    changes = await timeline.changes(second)
    assert [change.path for change in changes] == ["a", "d", "d/b", "link", "outputs/r.txt"]
    assert (await timeline.compare(changes, "a")).model_dump() == {
        "before": "one\n",
        "after": "two\n",
        "modes": (0o644, 0o755),
    }
    assert [(each.number, each.request) for each in await timeline.versions("outputs/r.txt")] == [
        (1, "First"),
        (2, "Second"),
    ]

    await undoing.undo(session, None, None)
    assert (await undoing.plan(session, second.start.seq)).turns == 1
    await undoing.undo(session, second.start.seq, None)
    assert await run(job, "cat a d/b; ls; test -x a || echo plain") == "one\nkept\na\nd\noutputs\nplain\n"
    for _ in range(2):
        await undoing.redo(session, None)
    assert await run(job, DESCRIBE) == last
    with pytest.raises(Conflict, match="no undo"):
        await undoing.redo(session, None)
    await undoing.undo(session, second.start.seq, None)
    told = await remembered(job)
    assert [word in told for word in ("First", "Second", "Third")] == [True, False, False]
    with pytest.raises(Conflict, match="no undo"):
        await undoing.redo(session, None)


@pytest.mark.parametrize("seed", range(3))
async def test_a_turn_that_replaces_one_random_tree_with_another_is_undone_exactly(job, seed):
    sandbox, chance = await (await job.open()).workspace.sandbox(), random.Random(seed)
    for folder in ("tree", "/tmp/other"):
        await sandbox.files.make_folder(folder)
        await grow(sandbox, folder, chance)
    before = (await sandbox.run(DESCRIBE)).stdout
    await work(job, "chmod -R u+w tree; rm -rf tree; cp -a /tmp/other tree")
    after = (await sandbox.run(DESCRIBE)).stdout
    await job.runtime.undoing.undo(job.session, None, "refuse")
    assert (await sandbox.run(DESCRIBE)).stdout == before != after
    await job.runtime.undoing.redo(job.session, "refuse")
    assert (await sandbox.run(DESCRIBE)).stdout == after


@pytest.mark.parametrize("overwrite", [False, True])
def test_taking_back_always_gives_a_tree_and_names_whatever_later_work_it_loses(overwrite):
    chance = random.Random(1)

    def tree(prefix=""):
        found = {}
        for name in chance.sample("ab", chance.randint(0, 2)):
            folder = len(prefix) < 4 and chance.random() < 0.5
            path = prefix + name
            found[path] = Item(
                path, "folder" if folder else "file", 0o755, 0, 0, "" if folder else chance.choice("xy")
            )
            found |= tree(f"{path}/") if folder else {}
        return found

    for _ in range(3000):
        before, after, now = tree(), tree(), tree()
        changes = changes_between(before, after)
        assert take_back(after, changes, overwrite=overwrite) == (before, [])
        result, conflicts = take_back(now, changes, overwrite=overwrite)
        assert all(result[path.rpartition("/")[0]].kind == "folder" for path in result if "/" in path)
        later = [
            each.path for each in changes_between(after, now) if each.after and each.after.kind == "file"
        ]
        assert all(result.get(path) == now[path] or (overwrite and path in conflicts) for path in later)


async def test_in_a_shared_directory_later_edits_are_never_lost_in_silence(job):
    directory, other = await in_directory(job)
    undoing, mine = job.runtime.undoing, job.session
    await work(job, "mkdir d; echo mine | tee shared d/own")
    job.session = other
    await work(job, "echo theirs | tee shared d/new")
    with pytest.raises(Conflict, match="changed again: shared"):
        await undoing.undo(mine, None, None)
    assert (await undoing.plan(mine, None)).conflicts == ["shared"]
    assert (await undoing.undo(mine, None, "keep")).kept == ["shared"]
    assert await run(job, "cat shared d/*") == "theirs\ntheirs\n"
    await undoing.redo(mine, None)
    assert (await undoing.undo(mine, None, "overwrite")).overwritten == ["shared"]
    assert await run(job, "ls . d") == ".:\nd\noutputs\n\nd:\nnew\n"
    await undoing.redo(mine, None)
    assert await run(job, f"cat {directory.path}/shared") == "theirs\n"
    assert directory.path == "/home/quor/q2-plans"


async def test_an_undo_can_be_taken_back_though_an_event_came_while_it_was_being_prepared(job, monkeypatch):
    await work(job, "echo one > a")
    read = Checkpoints.read

    async def interrupted(self, sandbox):
        monkeypatch.setattr(Checkpoints, "read", read)
        await job.runtime.log.journal(job.session.id).append(Notice(text="Meanwhile"))
        return await read(self, sandbox)

    monkeypatch.setattr(Checkpoints, "read", interrupted)
    await job.runtime.undoing.undo(job.session, None, None)
    await job.runtime.undoing.redo(job.session, None)
    assert await run(job, "cat a") == "one\n"


async def test_an_undo_that_a_crash_cuts_short_is_finished_at_the_next_start(job, monkeypatch):
    await work(job, "echo one > a")
    await work(job, "echo two > a; touch b")
    await run(job, "echo later > mine")

    async def crash(*_):
        raise KeyError

    with monkeypatch.context() as patch:
        patch.setattr(workspace_module, "rewrite", crash)
        with pytest.raises(KeyError):
            await job.runtime.undoing.undo(job.session, None, None)
    assert await run(job, "cat a mine; ls") == "one\nlater\na\nmine\noutputs\n"


async def test_what_was_done_outside_is_listed_and_the_model_is_told(web, job):
    Desk(web)
    apps = (await job.open(network_mode="open")).runtime.apps
    user = await job.runtime.users.add("a@example.com", "admin")
    await apps.registry.add(DESK)
    await apps.registry.change("desk", policies={"comment": "allow"})
    await apps.connect_by_token(user.id, "desk", "personal-token-0")
    comment = call("use_app", app="desk", action="comment", arguments={"id": 7, "text": "On it"})
    posts = "curl -s http://read.test/a; curl -sd x http://site.test/a"
    await job.results(call("bash", command=posts), call("use_app", app="desk", action="me"), comment)
    undone = await job.runtime.undoing.undo(job.session, None, None)
    assert undone.outside == ["A request to site.test:80/a that may have changed something", "Desk: Comment"]
    assert "Desk: Comment" in await remembered(job)
    assert await job.gateway.is_private(job.session.workspace_id)


async def test_a_fork_has_its_own_copy_from_any_turn_and_outlasts_its_source(job):
    await work(job, "echo one > a", "First")
    await work(job, "echo two > a", "Second")
    await job.access.mark_private("it was given files")
    runtime, source = job.runtime, job.session
    timeline = await runtime.undoing.timeline(source)
    first, second = (turn.start.seq for turn in timeline.turns)
    early, again, late = [
        await runtime.forks.fork(source, timeline, seq, model=None, before=before)
        for seq, before in ((first, False), (second, True), (None, False))
    ]
    await runtime.worker.delete(source.id)
    assert [await run(job, "cat a", each) for each in (early, again, late)] == ["one\n", "one\n", "two\n"]
    assert {event.session_id for event in await runtime.log.read(late.id)} == {late.id}
    assert await job.gateway.is_private(early.workspace_id)
    await runtime.undoing.undo(late, None, None)
    assert await run(job, "cat a", late) == "one\n"
    job.session = early
    told = await remembered(job)
    assert ("First" in told, "Second" in told) == (True, False)


async def test_a_checkpoint_that_waits_for_the_database_reads_the_tree_once(job, monkeypatch):
    await job.open()
    read, record, reads, obstacles = Checkpoints.read, Checkpoints.record, [], [Obstructed("Locked.")] * 3

    def obstructed(*given):
        if obstacles:
            raise obstacles.pop()
        record(*given)

    monkeypatch.setattr("quor.events.log._OBSTRUCTED_SECONDS", 0)
    monkeypatch.setattr(Checkpoints, "record", obstructed)
    monkeypatch.setattr(Checkpoints, "read", lambda *given: reads.append(given) or read(*given))
    job.model.script(say("Done."))
    async with job.runtime.worker.hold(job.session.id, patient=True) as turn:
        await turn.begin("Do the job")
        await turn.run()
    assert (obstacles, len(reads), len(await job.workspace.checkpoints.of(job.session.id))) == ([], 2, 2)


async def test_an_interrupted_turns_changes_are_there_as_soon_as_it_has_ended(job, monkeypatch):
    await job.open()
    read, reading = Checkpoints.read, []

    async def asked_before_it_is_taken(checkpoints, *given):
        if turn.interrupted:
            reading.append(asyncio.create_task(job.runtime.undoing.timeline(job.session)))
            await asyncio.wait(reading, timeout=0.3)
        return await read(checkpoints, *given)

    monkeypatch.setattr(Checkpoints, "read", asked_before_it_is_taken)
    job.model.script(call("bash", command="echo one > a"), hang("Thinking"))
    async with job.runtime.worker.hold(job.session.id) as turn:
        await turn.begin("Do the job")
        running = asyncio.create_task(turn.run())
        await until(lambda: job.model.requests[1:])
        turn.interrupt()
        await running
    timeline = await reading[0]
    assert [change.path for change in await timeline.changes(timeline.turn(None))] == ["a"]
