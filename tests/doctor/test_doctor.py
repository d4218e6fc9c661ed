import errno
import json
import os

import pytest

from quor.doctor import deployment, isolation, programs


def checks(done):
    return {check["name"]: check for check in json.loads(done.stdout)["checks"]}


def test_a_sound_machine_passes(quor, model, mirror):
    done = quor("doctor", "--json")
    assert done.returncode == 0, done.stdout
    found = checks(done)
    for name in ("reading", "secrets", "network", "processes", "limits"):
        assert found[name]["status"] == "ok"
    for name in ("toolkit", "node", "git", "pandoc", "libreoffice", "fonts"):
        assert found[name]["status"] == "ok", found[name]
    assert [found[name]["status"] for name in ("certificates", "proxy", "pip")] == ["ok"] * 3
    chromium = found["chromium"]  # often installed where no sandbox can see it
    assert chromium["status"] == "ok" or "snap" in chromium["fix"] or "/usr" in chromium["fix"]
    assert os.environ["QUOR_MODEL"] in found["model"]["detail"]


@pytest.mark.parametrize("built", [True, False])
def test_refused_namespaces_are_explained_before_any_download(quor, model, web, tmp_path, monkeypatch, built):
    (tmp_path / "bwrap").write_text(
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1"
    )
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    if not built:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    done = quor("doctor", "--json")
    assert done.returncode == 1
    assert "namespaces" in checks(done)["sandbox"]["detail"]
    assert checks(done)["model"]["status"] == "ok"
    assert quor("exec", "--", "true").returncode == 125
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("allowed", "denied"),
    [("pass", "pass"), ("pass", "variable('HOME')"), ("open('no')", "open('/usr/a', 'x')")],
)
async def test_a_missing_wall_or_a_broken_probe_fails(sandbox, allowed, denied):
    assert (
        await isolation.compare(sandbox, "wall", "", allowed, denied, errno.EROFS, errno.ENOENT)
    ).status == "failed"


@pytest.mark.parametrize(
    ("command", "job", "fix"),
    [("nowhere", "true", "Install it with"), ("sh", "echo needs a snap; false", ".deb")],
)
async def test_an_optional_program_warns_with_its_fix(sandbox, command, job, fix):
    finding = await programs.try_out(sandbox, programs.Program("it", (command,), job, "", "package"))
    assert finding.status == "warning"
    assert fix in finding.fix


@pytest.mark.parametrize(
    ("name", "stand_in", "detail"),
    [
        ("libreoffice", "echo pdf > Writer.pdf", "it lacks Calc Impress"),
        ("fonts", "case $1 in Carlito | *1f4ca) ;; *) echo found ;; esac", "no font for Carlito, emoji"),
    ],
)
async def test_the_missing_parts_of_a_program_are_named(sandbox, name, stand_in, detail):
    program = next(each for each in programs.PROGRAMS if each.name == name)
    path = f"~/.local/bin/{program.commands[0]}"
    await sandbox.run(f"mkdir -p ~/.local/bin; cat > {path}; chmod +x {path}", stdin=stand_in.encode())
    finding = await programs.try_out(sandbox, program)
    assert finding.status == "warning"
    assert finding.detail.endswith(detail)


async def test_bad_settings_are_named(monkeypatch):
    monkeypatch.setenv("QUOR_HOME", "/dev/null/quor")
    monkeypatch.setenv("QUOR_CONTEXT_WINDOW", "large")
    assert "QUOR_HOME" in deployment.data().fix
    assert "QUOR_CONTEXT_WINDOW" in (await deployment.model()).fix
