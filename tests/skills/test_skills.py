import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quor.errors import Conflict, Forbidden, NotFound, QuorError
from quor.skills import BUILT_IN, from_upload
from quor.skills.front_matter import read_front_matter
from tests.archives import incoming, unzipped, zipped
from tests.fakes.model import call, say
from tests.fakes.web import Reply
from tests.properties import examples


def skill(name, body="Do it well."):
    return f"---\nname: {name}\ndescription: For {name} jobs.\n---\n{body}\n"


async def upload(job, user, files, **options):
    async with from_upload(job.runtime.scratch, incoming(files)) as bundles:
        return await job.runtime.skills.add(user, bundles, **options)


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        ("\ufeff---\r\nname: a\r\ndescription: B.\r\n---\r\n", "a", "B."),
        (
            "---\nname: Brand Voice\ndescription: >\n  One\n  two.\nmetadata:\n  v: 1\n---",
            "brand-voice",
            "One two.",
        ),
        (
            "---\nname: ../../x\ndescription: Use when: it's #1\n  and more\n---\n",
            "x",
            "Use when: it's #1 and more",
        ),
        ("\n---\ndescription: 'Quoted: yes'\n---\n", "folder", "Quoted: yes"),
        ("---\rname:\xa0a\rdescription:\xa0B.\r---\r", "a", "B."),
        ("---\nname: Zu\u0308rich\ndescription: B.\0\n---\n", "zürich", "B."),
    ],
)
def test_front_matter_as_people_write_it(text, name, description):
    assert read_front_matter(text.encode(), "Folder") == (name, description, "")


@examples(300)
@given(st.lists(st.sampled_from([*"\n :-[]{}'\"&*!|>#\\/.é\0", "name", "description", "\\U99999999", "---"])))
def test_any_front_matter_gives_a_safe_name_and_a_description_or_a_problem(pieces):
    read = read_front_matter(f"---\n{''.join(pieces)}\n---\n".encode(), "..")
    assert read.name.replace("-", "").isalnum()
    assert bool(read.description) != bool(read.problem)


async def test_a_broken_skill_alone_is_flagged_and_the_model_gets_the_rest(job):
    await job.open()
    user = await job.runtime.users.add("a@example.com", "admin")
    pack = {
        "pack/skills/good/SKILL.md": skill("good", "A secret method."),
        "pack/skills/good/scripts/run.sh": ("#!/bin/sh\necho ran", 0o100755),
        "pack/skills/good/examples/SKILL.md": skill("inner"),
        "pack/skills/bad/skill.md": "---\nname: bad\ntags: [open\n---\n",
        "__MACOSX/pack/._x": "",
    }
    bad, good = await upload(job, user, {"pack.zip": zipped(pack)})
    assert ("not YAML at line" in bad.problem, bad.active, good.active) == (True, False, True)
    result = await job.use("bash", command="/skills/good/scripts/run.sh; ls /skills; touch /skills/good/x")
    assert ("ran" in result.text, "bad" in result.text, "Read-only" in result.text) == (True, False, True)
    prompt = job.model.requests[0]["messages"][0]["content"]
    assert ("- good: For good jobs." in prompt, "secret method" in prompt) == (True, False)
    built_in = [each.skill for each in await job.runtime.skills.of(user) if each.skill.built_in]
    assert len(built_in) == len([*BUILT_IN.glob("*/SKILL.md")]) > 0
    assert all(f"- {each.name}: " in prompt and each.id.endswith(each.name) for each in built_in)

    await job.runtime.skills.edit(user, bad.id, "SKILL.md", skill("mended"))
    assert "For mended" in (await job.use("read_file", path="/skills/mended/SKILL.md")).text
    with pytest.raises(QuorError, match="no front matter"):
        await job.runtime.skills.edit(user, good.id, "SKILL.md", "Oops")
    with pytest.raises(Conflict, match="changed meanwhile"):
        await job.runtime.skills.edit(user, bad.id, "SKILL.md", skill("stale"), bad.version)
    with pytest.raises(Conflict, match="named good already"):
        await upload(job, user, {"SKILL.md": skill("good", "Another.")})
    with pytest.raises(Conflict, match="named good, mended already"):
        await upload(job, user, {f"{name}/SKILL.md": skill(name, "New.") for name in ("good", "mended")})
    (replaced,) = await upload(job, user, {"SKILL.md": skill("good", "Another.")}, replace=True)
    assert replaced.id == good.id
    await upload(job, user, {"odd/skill.md": skill("odd"), "odd/SKILL.md/x": "File and folder at once."})
    assert (await job.use("bash", command="ls /skills/good")).text == "SKILL.md"
    with pytest.raises(QuorError, match=r"holds no SKILL\.md"):
        await upload(job, user, {"notes.zip": zipped({"a.md": "a"})})


async def test_sharing_reaches_exactly_those_meant(job):
    runtime = (await job.open()).runtime
    skills = runtime.skills
    admin = await runtime.users.add("admin@example.com", "admin")
    author, peer, outsider = [await runtime.users.add(f"{name}@example.com", "member") for name in "abc"]
    sales = await runtime.groups.save(None, "Sales", [author.id, peer.id, "nobody"])
    legal = await runtime.groups.save(None, "Legal", [outsider.id])
    pitch = await skills.write(author, skill("pitch"))

    async def having():
        return [user for user in (admin, author, peer, outsider) if "pitch" in await skills.active(user)]

    assert await having() == [author]
    with pytest.raises(NotFound):
        await skills.share(author, pitch.id, "group", legal.id)
    await skills.share(author, pitch.id, "group", sales.id)
    assert await having() == [author, peer]
    with pytest.raises(Forbidden):
        await skills.edit(peer, pitch.id, "SKILL.md", skill("pitch", "Mine now."))
    await runtime.groups.delete(sales.id)
    assert await having() == [author]
    with pytest.raises(Forbidden, match="Only an admin"):
        await skills.share(author, pitch.id, "organization", None)
    await runtime.organization.change("skill_sharers", lambda _: "everyone")
    await skills.share(author, pitch.id, "organization", None)
    assert await having() == [admin, author, peer, outsider]

    own = await skills.copy(peer, pitch.id)
    assert [(await skills.active(user))["pitch"].skill.id for user in (peer, outsider)] == [own.id, pitch.id]
    with pytest.raises(Conflict):
        await skills.share(peer, own.id, "organization", None)
    with pytest.raises(Forbidden, match="built-in"):
        await skills.edit(author, pitch.id, "SKILL.md", skill("research"))
    house = await skills.copy(admin, "built-in-research")
    await skills.share(admin, house.id, "organization", None)
    assert (await skills.active(outsider))["research"].skill.id == house.id


def test_saved_from_a_session_cloned_from_git_and_picked_for_a_message(web, server, model, tmp_path):
    repository = tmp_path / "repository"
    for name in ("one", "two"):
        (repository / "skills" / name).mkdir(parents=True)
        (repository / "skills" / name / "SKILL.md").write_text(skill(name))
    script = "git init -qb main && git add . && git -c user.name=T -c user.email=t@example.com commit -qm Add"
    subprocess.run(script, shell=True, check=True, cwd=repository)

    def upload_pack(visit):
        options = ["--advertise-refs"] * (visit.method == "GET")
        git = ["git", "upload-pack", "--stateless-rpc", *options, repository]
        body = subprocess.run(git, input=visit.body, capture_output=True).stdout
        start, kind = (
            (b"001e# service=git-upload-pack\n0000", "advertisement") if options else (b"", "result")
        )
        return Reply(start + body, headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})

    for path in ("info/refs", "git-upload-pack"):
        web.pages[f"https://git.test/team/kit/{path}"] = upload_pack
    api, admin = server.start().user(), server.user("admin")

    def clone(url):
        return api.post("/skills/from-git", json={"url": url})

    assert [each["name"] for each in clone("https://git.test/team/kit/tree/main/skills/two").json()] == [
        "two"
    ]
    assert [each["name"] for each in clone("https://git.test/team/kit").json()] == ["one", "two"]
    assert clone("https://git.test/team/kit?token=x").json()[0]["origin"] == "https://git.test/team/kit"
    assert "not found" in clone("https://git.test/team/absent").text
    assert "not a repository's address" in clone("--upload-pack=touch x").text
    admin.ok("PUT", "/admin/policy", json={"deny": ["git.test"]})
    assert "deny list" in clone("https://git.test/team/kit").text

    session = api.session()
    model.script(call("write_file", path="outputs/weekly/SKILL.md", content=skill("weekly", "Step 1.")))
    model.script(say("Written."), say("Following it."))
    assert session.turn()["outputs"] == ["outputs/weekly"]
    (saved,) = api.ok("POST", f"{session.path}/skills", params={"path": "outputs/weekly"})
    assert [*unzipped(api.get(f"/skills/{saved['id']}/archive").content)] == ["weekly/SKILL.md"]
    assert api.post(f"{session.path}/messages", json={"text": "Go", "skills": ["absent"]}).status_code == 404
    api.ok("POST", f"{session.path}/messages", json={"text": "Go", "skills": ["weekly"]})
    session.until("turn_finished")
    assert "Step 1." in model.requests[-1]["messages"][-1]["content"]


def test_the_command_adds_for_everyone(quor, model, tmp_path):
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit/SKILL.md").write_text(skill("kit", "Count twice."))
    assert quor("skills", "add", "kit").stdout == "Added kit\n"
    model.script(say("Counted."))
    assert quor("run", "Count", "--skill", "kit").returncode == 0
    assert "Count twice." in model.requests[0]["messages"][-1]["content"]
    assert quor("skills", "remove", "kit").returncode == 0
    names = [each["name"] for each in json.loads(quor("skills", "list", "--json").stdout)]
    assert ("kit" in names, "documents" in names) == (False, True)


async def test_a_name_is_contested_only_by_what_is_shared_and_never_bars_an_edit(job):
    runtime = (await job.open()).runtime
    skills = runtime.skills
    admin = await runtime.users.add("admin@example.com", "admin")
    author = await runtime.users.add("a@example.com", "member")
    sales = await runtime.groups.save(None, "Sales", [author.id])
    theirs, everyones = [await skills.write(each, skill("pitch")) for each in (author, admin)]
    await skills.share(author, theirs.id, "group", sales.id)
    await skills.share(admin, everyones.id, "organization", None)
    await skills.edit(author, theirs.id, "SKILL.md", skill("pitch", "Better."))
    assert b"Better." in await (await skills.active(author))["pitch"].read("SKILL.md")

    await runtime.groups.delete(sales.id)
    await skills.share(admin, everyones.id, "private", None)
    await skills.share(admin, everyones.id, "organization", None)
