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
    for name in ("reading", "network", "processes", "limits", "toolkit", "git", "pandoc", "libreoffice"):
        assert found[name]["status"] == "ok"
    assert [found[name]["status"] for name in ("certificates", "proxy", "pip")] == ["ok"] * 3
    for name in ("node", "chromium"):  # these are often installed where no sandbox can see them
        assert found[name]["status"] == "ok" or "snap" in found[name]["fix"] or "/usr" in found[name]["fix"]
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


@pytest.mark.parametrize(("allowed", "denied"), [("pass", "pass"), ("open('no')", "open('/usr/a', 'x')")])
async def test_a_missing_wall_or_a_broken_probe_fails(sandbox, allowed, denied):
    assert (await isolation.compare(sandbox, "wall", "", allowed, denied, errno.EROFS)).status == "failed"


@pytest.mark.parametrize(
    ("command", "job", "fix"),
    [("nowhere", "true", "Install it with"), ("sh", "echo needs a snap; false", ".deb")],
)
async def test_an_optional_program_warns_with_its_fix(sandbox, command, job, fix):
    finding = await programs.try_out(sandbox, programs.Program("it", (command,), job, "", "package"))
    assert finding.status == "warning"
    assert fix in finding.fix


async def test_bad_settings_are_named(monkeypatch):
    monkeypatch.setenv("QUOR_HOME", "/dev/null/quor")
    monkeypatch.setenv("QUOR_CONTEXT_WINDOW", "large")
    assert "QUOR_HOME" in deployment.data().fix
    assert "QUOR_CONTEXT_WINDOW" in (await deployment.model()).fix
