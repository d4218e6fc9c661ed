import io
import json
import os
import tarfile
import zipfile

import pytest

from tests.fakes.web import Reply


def _wheel():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as wheel:
        wheel.writestr("six-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: six\nVersion: 1.0\n")
        wheel.writestr("six-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    return content.getvalue()


def _tarball(manifest):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("package/package.json")
        member.size = len(manifest)
        archive.addfile(member, io.BytesIO(manifest))
    return content.getvalue()


@pytest.fixture
def mirror(web, monkeypatch):
    """The stand-in web, with a mirror that the host's pip and npm are set to use."""
    for name in list(os.environ):
        if name.lower().startswith(("pip_", "npm_config_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", "https://mirror.test/python/simple")
    monkeypatch.setenv("npm_config_registry", "https://mirror.test/node/")
    release = {"name": "ms", "version": "1.0.0", "dist": {"tarball": "https://mirror.test/node/ms.tgz"}}
    listing = {"name": "ms", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
    web.pages |= {
        "https://mirror.test/python/simple/six/": Reply(
            '<a href="/python/files/six-1.0-py3-none-any.whl">six</a>', headers={"Content-Type": "text/html"}
        ),
        "https://mirror.test/python/files/six-1.0-py3-none-any.whl": _wheel(),
        "https://mirror.test/node/ms": json.dumps(listing),
        "https://mirror.test/node/ms.tgz": _tarball(json.dumps(release).encode()),
    }
    return web
