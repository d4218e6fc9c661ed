"""pip, uv and npm install from mirrors that are on a private address and want a password."""

import base64
import io
import json
import os
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from quor.gateway.registries import discover_registries
from tests.fakes.web import Reply

PASSWORD = "mirror-pass-91"
WHEEL = "tiny-1.0-py3-none-any.whl"


def wheel():
    files = {
        "tiny.py": "print('tiny wheel')",
        "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
        "tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "tiny-1.0.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def tarball():
    files = {
        "package.json": '{"name": "@team/tiny", "version": "1.0.0"}',
        "index.js": "console.log('tiny tarball')",
    }
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


def stock(web, origin, login=None):
    version = {"name": "@team/tiny", "version": "1.0.0", "dist": {"tarball": f"{origin}/npm/tiny.tgz"}}
    listing = {"name": "@team/tiny", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    pages = {
        "/pypi/simple/tiny/": Reply(
            f'<a href="../../files/{WHEEL}">{WHEEL}</a>', headers={"Content-Type": "text/html"}
        ),
        f"/pypi/files/{WHEEL}": wheel(),
        "/npm/@team%2ftiny": json.dumps(listing),
        "/npm/tiny.tgz": tarball(),
    }

    def serve(visit):
        if visit.headers.get("authorization") != (
            login and f"Basic {base64.b64encode(login.encode()).decode()}"
        ):
            return Reply("Who are you?", 401)
        return pages.get(visit.url.removeprefix(origin).replace("%2F", "%2f"), Reply("Not found", 404))

    web.pages["*"] = serve


async def install_all(rig, pip="", npm=""):
    if (await rig.run("command -v uv")).status:
        await (await rig.job.files()).write("/tmp/uv", Path(sys.executable).with_name("uv").read_bytes())
    text = await rig.output(f"""
        PATH=$PATH:/tmp; [ ! -e /tmp/uv ] || chmod +x /tmp/uv
        pip install -q --no-cache-dir --target by-pip {pip} tiny && python by-pip/tiny.py
        uv pip install -q --no-cache --python python --target by-uv {pip} tiny && python by-uv/tiny.py
        npm install --silent {npm} @team/tiny && node -e 'require("@team/tiny")'
    """)
    assert text.splitlines() == ["tiny wheel", "tiny wheel", "tiny tarball"]


@pytest.fixture
def mirror(rig, web, monkeypatch, tmp_path):
    """The host's pip and npm are set to use it, and have no other settings."""
    for name in list(os.environ):
        if name.lower().startswith(("pip_", "npm_config_")):
            monkeypatch.delenv(name)
    place = f"mirror.company.test:{web.port}"
    (tmp_path / "npmrc").write_text(f"registry=https://builder:{PASSWORD}@{place}/npm/")
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
    monkeypatch.setenv("npm_config_globalconfig", os.devnull)
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"https://builder:{PASSWORD}@{place}/pypi/simple")
    monkeypatch.setattr("quor.gateway.gateway.discover_registries", discover_registries)
    stock(web, f"https://{place}", f"builder:{PASSWORD}")
    return f"https://{place}"


async def test_packages_come_from_the_hosts_mirrors_and_nothing_else_passes(rig, mirror, web):
    await rig.open(mode="packages")
    await install_all(rig)
    assert PASSWORD not in await rig.output("env; pip config list; npm config list")
    assert not await rig.refusals()
    assert not await rig.gateway.is_private(rig.job.session.workspace_id)
    visits = len(web.visits)
    await rig.run(f"curl -s -T by-pip/tiny.py {mirror}/npm/x; curl -s {mirror}/admin https://news.test")
    assert (await rig.refusals(), len(web.visits)) == (["packages only"] * 3, visits)


async def test_they_come_through_a_tunnel_too(rig, web):
    stock(web, "https://packages.test")
    await rig.open()
    await install_all(
        rig, "--index-url https://packages.test/pypi/simple", "--registry https://packages.test/npm/"
    )
    assert {entry.method for entry in await rig.audit("allowed")} == {"CONNECT"}


async def test_a_private_mirror_never_asks_before_the_mark_or_after(rig, web):
    origin = f"https://mirror.company.test:{web.port}"
    stock(web, origin)
    await rig.open(registries=[f"{origin}/pypi"])
    for mode, private in (("open", False), ("guarded", False), ("guarded", True)):
        await rig.policy(mode=mode, registries=[f"{origin}/pypi"])
        if private:
            await rig.access.mark_private("a file was attached")
        assert WHEEL in await rig.output(f"curl -sS {origin}/pypi/simple/tiny/")


def test_npm_is_asked_for_its_default_too(mirror, tmp_path):
    (tmp_path / "npmrc").write_text("")
    npm = discover_registries().npm
    assert npm.startswith("https://")
    assert "company.test" not in npm
