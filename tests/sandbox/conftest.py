import os

import pytest

from quor.sandbox import Sandbox, delete_storage
from quor.sandbox.backends import cgroups
from tests.kubernetes import use_kubernetes
from tests.programs import require
from tests.sandbox import engine

BACKENDS = ["bubblewrap", "podman", "gvisor", "kubernetes"]
"""For each there is a fixture `on_NAME`, after which this process and its children use that backend."""


@pytest.fixture(params=BACKENDS)
def backend(request):
    request.getfixturevalue(f"on_{request.param}")
    return request.param


@pytest.fixture
def on_bubblewrap(monkeypatch, quor_home):
    monkeypatch.setenv("QUOR_BACKEND", "bubblewrap")


@pytest.fixture(scope="session")
def podman(tmp_path_factory):
    folder = tmp_path_factory.mktemp("podman")
    with engine.private_podman(folder) as script:
        engine.make_image(script, folder)
        yield script


@pytest.fixture
def on_podman(podman, monkeypatch, quor_home):
    monkeypatch.setenv("QUOR_BACKEND", "container")
    monkeypatch.setenv("QUOR_CONTAINER_ENGINE", str(podman))
    monkeypatch.setenv("QUOR_SANDBOX_IMAGE", engine.IMAGE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(podman.parents[1] / "cache"))


@pytest.fixture
def on_gvisor(on_podman, monkeypatch):
    if os.geteuid():
        pytest.skip("gVisor is tested under root alone")
    monkeypatch.setenv("QUOR_CONTAINER_RUNTIME", str(require("runsc")))


@pytest.fixture
def on_kubernetes(monkeypatch, quor_home):
    return use_kubernetes(monkeypatch)


@pytest.fixture
async def storage(tmp_path):
    yield tmp_path / "storage"
    await delete_storage(tmp_path / "storage")


@pytest.fixture(params=["throwaway", "stored"])
def place(request, storage):
    return storage if request.param == "stored" else None


@pytest.fixture(params=["cgroup", "watchdog"])
async def means(request, monkeypatch):
    if request.param == "watchdog":
        monkeypatch.setattr(cgroups, "create", lambda limits: None)
    async with Sandbox() as sandbox:
        if request.param == "cgroup" and "cgroup" not in sandbox.enforcement:
            pytest.skip("this user may not create control groups")
        assert request.param in sandbox.enforcement
    return request.param
