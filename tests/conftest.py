import gc
import os
import re
from collections import Counter
from contextlib import AsyncExitStack, nullcontext
from functools import partial

import pytest

from quor.gateway import registries
from quor.sandbox import Sandbox, View
from quor.skills import BUILT_IN
from quor.store.sqlite import SQLite
from tests.buckets import Bucket, seaweedfs
from tests.databases import new_postgresql
from tests.fakes.model import ScriptedModel
from tests.fakes.web import Web
from tests.jobs import Job
from tests.launching import run_quor
from tests.migrated import migrate_from_copy
from tests.registry_answers import ask_once
from tests.serving import Server

_OUTSIDE = re.compile(r"(QUOR|AWS|ANTHROPIC|OPENAI|OPENROUTER|AZURE|GOOGLE|GEMINI|OLLAMA)_(?!TEST_)")


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="give every test's deployment a PostgreSQL database"
    )


def pytest_collection_modifyitems(items):
    """The longest go first, where one worker takes both and the others have time to even out the load."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/install/"))


def pytest_collection_finish():
    gc.freeze()  # or the collector walks through all the libraries again and again
    gc.set_threshold(50_000)  # as the command does


def pytest_terminal_summary(terminalreporter, config):
    """For the last lines of scripts/test."""
    if (path := os.environ.get("QUOR_TEST_SKIPPED")) and not hasattr(config, "workerinput"):
        skipped = Counter(
            (report.nodeid.partition("::")[0], report.longrepr[2].removeprefix("Skipped: "))
            for report in terminalreporter.stats.get("skipped", [])
        )
        with open(path, "a") as file:
            file.writelines(f"{suite} ({count} skipped): {why}\n" for (suite, why), count in skipped.items())


@pytest.fixture(autouse=True)
def quor_home(request, tmp_path, monkeypatch):
    """Every test is a new deployment, with none of the developer's keys or settings."""
    for name in filter(_OUTSIDE.match, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("QUOR_HOME", str(tmp_path / "quor-home"))
    monkeypatch.setenv("QUOR_BACKEND", "bubblewrap")  # a test that breaks it must not reach a real engine
    monkeypatch.setenv("QUOR_URL", "local")  # whatever server the developer is logged in to
    wanted = request.config.getoption("postgres") and not request.node.get_closest_marker("sqlite")
    with new_postgresql(monkeypatch) if wanted else nullcontext():
        yield tmp_path / "quor-home"


@pytest.fixture
def postgres(monkeypatch, quor_home):
    """The deployment keeps its data in a new database on a real PostgreSQL. Gives the URL."""
    with new_postgresql(monkeypatch) as url:
        yield url


@pytest.fixture(autouse=True)
def remembered_registries(monkeypatch):
    monkeypatch.setattr(registries, "_ask", ask_once)


@pytest.fixture(autouse=True)
def remembered_migrations(request, monkeypatch):
    if request.path.parent.name != "store":
        monkeypatch.setattr(SQLite, "migrate", migrate_from_copy)


@pytest.fixture
async def sandbox():
    async with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
async def skilled():
    """A sandbox with the built-in Skills."""
    async with Sandbox(view=View(skills=BUILT_IN)) as sandbox:
        yield sandbox


@pytest.fixture
def model(monkeypatch, quor_home):
    """A scripted model that is the deployment's default."""
    with ScriptedModel() as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        yield model


@pytest.fixture
def quor(tmp_path):
    """Runs the real command in a scratch folder."""
    return partial(run_quor, cwd=tmp_path)


@pytest.fixture
def server(quor_home):
    """Not yet started, so that a test can choose its settings."""
    with Server() as server:
        yield server


@pytest.fixture(scope="session")
def s3_endpoint():
    with seaweedfs() as endpoint:
        yield endpoint


@pytest.fixture
def bucket(s3_endpoint, monkeypatch, quor_home):
    """A deployment that starts after this fixture keeps its blobs on a real S3 server."""
    bucket = Bucket(s3_endpoint)
    for name, value in bucket.env.items():
        monkeypatch.setenv(name, value)
    return bucket


@pytest.fixture
def web(tmp_path, monkeypatch, quor_home):
    """The public web, for a deployment that starts after this fixture."""
    with Web(tmp_path) as web:
        for name, value in web.env.items():
            monkeypatch.setenv(name, value)
        yield web


@pytest.fixture
async def job(model):
    async with AsyncExitStack() as stack:
        yield Job(model, stack)
