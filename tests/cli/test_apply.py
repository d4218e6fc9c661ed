"""A folder is copied, worked on, reviewed and brought back."""

import json
import os
import subprocess

import pytest

from quor.errors import Conflict, QuorError
from quor.sandbox import Inputs
from quor.sessions.applying import apply, patch_for
from quor.workspaces import DirectorySettings, Item
from tests.fakes.model import call, say
from tests.launching import start_quor


def git(folder, *arguments):
    own = ["-c", "user.name=Ada", "-c", "user.email=ada@company.test", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *own, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder


def contents(folder):
    """Of everything but .git, with None for a folder."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_text() if path.is_file() else None for path in paths}


def test_work_is_shown_and_then_applied(quor, model, tmp_path):
    files = {"a.py": "old\n", "b.py": "b\n", "gone/c.py": "c\n", "AGENTS.md": "Indent with tabs."}
    shop = repository(tmp_path / "shop", {**files, ".gitignore": ".env\n*.log\n", ".env": "ours"})
    before = contents(shop)
    work = r"""printf 'new\033[2J\n' > a.py; rm -r gone; echo ls > go.sh; chmod +x go.sh; mkdir work
    touch .env x.log work/n outputs/r.txt .git/post-commit; ln -s a.py alias; seq 999 > long.txt"""
    model.script(call("bash", command=work), say("Done."))
    ran = quor("run", "Change it", "--repo", ".", cwd=shop)
    assert "Indent with tabs." in str(model.requests[0])
    assert ("-old\n+new\n" in ran.stdout, "\x1b" in ran.stdout, "+999" in ran.stdout) == (True, False, False)
    assert "cut short" in ran.stdout
    session = ran.stdout.splitlines()[-1].partition("quor apply ")[2]

    checked = quor("apply", "--check", "--full", cwd=shop / "gone")
    assert (checked.returncode, session in checked.stdout, "+999" in checked.stdout) == (0, True, True)
    left_out = [line.split()[2] for line in checked.stdout.splitlines() if line.startswith("Left out")]
    assert left_out == [".env", ".git", "alias", "outputs/", "work/", "x.log"]
    assert "Add --yes" in quor("apply", session, stdin="y\n").stderr
    assert "No session started from" in quor("apply").stderr
    assert contents(shop) == before

    (shop / "a.py").write_text("mine\n")
    refused = quor("apply", session, "--yes")
    assert (refused.returncode, "'a.py' changed" in refused.stderr) == (1, True)
    assert contents(shop) == before | {"a.py": "mine\n"}

    (shop / "a.py").write_text("old\n")
    (shop / "a.py").chmod(0o600)
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    with start_quor("apply", stdin=terminal, stdout=subprocess.PIPE, text=True, cwd=shop) as asked:
        assert "Apply these changes? [y/N]: Applied 4 files." in asked.communicate()[0]
    os.close(keyboard), os.close(terminal)
    assert set(contents(shop)) == set(before) - {"gone", "gone/c.py"} | {"go.sh", "long.txt"}
    assert ((shop / "a.py").stat().st_mode & 0o777, os.access(shop / "go.sh", os.X_OK)) == (0o600, True)
    assert ((shop / ".env").read_text(), (shop / ".git/post-commit").exists()) == ("ours", False)

    # A further turn takes one change back and builds on another, while the user edits a third.
    (shop / "go.sh").write_text("mine\n")
    model.script(call("bash", command="rm long.txt; echo newer > a.py"), say("Done."))
    again = quor("run", "Go on", "--session", session, "--json")
    assert json.loads(again.stdout.splitlines()[-1])["type"] == "turn_finished"
    assert "Applied 2 files." in quor("apply", "-y", cwd=shop).stdout
    now = contents(shop)
    assert (now["a.py"], now["go.sh"], "long.txt" in now) == ("newer\n", "mine\n", False)


async def test_applying_is_all_or_nothing_and_stays_in_the_folder(job, tmp_path):
    files = {"a": "a", "file": "f", "folder/x": "x", "lib/y": "y", "same": "old", "work/own": "1", "z/z": "z"}
    shop, elsewhere = repository(tmp_path / "shop", files), tmp_path / "elsewhere"
    runtime = (await job.open()).runtime
    job.session = await runtime.sessions.create(None, repository=str(shop))
    workspace = runtime.places.workspace(job.session)
    await Inputs(repository=shop).copy_to(await workspace.sandbox())
    work = """echo -n 2 | tee a lib/y same work/own z/z; chmod +x a; rm -r file folder; mkdir file new
    echo -n 2 | tee file/in folder new/n :odd; mkfifo pipe"""
    await job.use("bash", command=work)
    checkpoints = workspace.checkpoints
    tree = await checkpoints.latest()  # with a path that only a listing that lies could hold
    await checkpoints.save(tree | {"../out": Item("../out", *tree["a"][1:])}, job.session.id, 99)

    (shop / "lib").rename(elsewhere)
    (shop / "lib").symlink_to(elsewhere)
    (shop / "folder/mine").touch()
    (shop / "new").touch()
    (shop / "same").write_text("2")
    patch = await patch_for(job.session, checkpoints)
    assert patch.conflicts == ["folder/mine", "lib/y", "new"]
    with pytest.raises(Conflict, match="'lib/y'"):
        await apply(patch, checkpoints)
    for name in ("lib", "folder/mine", "new"):
        (shop / name).unlink()

    elsewhere.rename(shop / "lib")
    patch = await patch_for(job.session, checkpoints)
    (shop / "z").rename(elsewhere)  # too late to be seen as a conflict
    (shop / "z").symlink_to(elsewhere)
    before = contents(shop)
    with pytest.raises(QuorError, match=r"'z/z' could not be changed.*Nothing was applied"):
        await apply(patch, checkpoints)
    assert (contents(shop), contents(elsewhere)) == (before, {"z": "z"})

    (shop / "z").unlink()
    elsewhere.rename(shop / "z")
    await apply(patch, checkpoints)
    written = ["a", "file/in", "folder", "lib/y", "same", "work/own", "z/z", "new/n", ":odd"]
    assert {name: text for name, text in contents(shop).items() if text} == dict.fromkeys(written, "2")
    assert (os.access(shop / "a", os.X_OK), (shop / "pipe").exists()) == (True, False)
    assert (patch.left_out, (tmp_path / "out").exists()) == ({"../out": "not a path in the folder"}, False)
    assert (await patch_for(job.session, checkpoints)).edits == []


async def test_a_worktree_comes_with_its_history_and_no_credentials(sandbox, tmp_path):
    part = repository(tmp_path / "part", {"p": "p", ".gitignore": ".env"})
    main, tree = repository(tmp_path / "main", {"m": "m"}), tmp_path / "tree"
    git(main, "remote", "add", "origin", "https://ada:hunter2@git.test/shop.git")
    git(main, "config", "http.extraheader", "Authorization: hunter2")
    git(main, "worktree", "add", "-b", "side", tree)
    git(tree, "submodule", "add", part)
    git(tree, "commit", "-m", "Add a part")
    git(tree / "part", "remote", "set-url", "origin", "https://hunter2@git.test/part.git")
    (tree / "part/.env").write_text("hunter2")
    await Inputs(repository=tree).copy_to(sandbox)
    look = "grep -r hunter2 .; git status -sb; for d in . part; do git -C $d log --format=%s; "
    seen = await sandbox.run(f"{look} git -C $d remote get-url origin; done", merge_stderr=True)
    assert seen.stdout.decode().splitlines() == [
        *("## side", "Add a part", "Start", "https://git.test/shop.git"),
        *("Start", "https://git.test/part.git"),
    ]


async def test_a_run_in_a_working_directory_is_set_up_first(job, quor, model):
    runtime = (await job.open()).runtime
    user = await runtime.users.add("ada@company.test", "admin")
    settings = DirectorySettings(setup_script="echo Use metric units. | tee AGENTS.md")
    directory = await runtime.places.directories.create(user.id, "Field notes", settings)
    await runtime.places.directory(directory.id, user.id).recover()
    await runtime.places.directory(directory.id, user.id).stop()
    model.script(say("Hello."), say("Again."))
    first = quor("run", "Hi", "--directory", "field notes")
    assert "The set-up script ran\n  Use metric units." in first.stdout, first.stderr
    assert "Use metric units." in str(model.requests[0])
    second = quor("run", "Hi", "--directory", directory.id)
    assert ("Again." in second.stdout, "set-up" in second.stdout) == (True, False)
    assert [each.owner_id for each in await runtime.sessions.in_directory(directory.id)] == [user.id] * 2
    assert "Pick one of 'Field notes'" in quor("run", "Hi", "--directory", "notes").stderr
