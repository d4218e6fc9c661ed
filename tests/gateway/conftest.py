import pytest

from tests.gateway.hijack import Hijack
from tests.gateway.rig import Rig


@pytest.fixture
def rig(web, job, monkeypatch):
    return Rig(job, web, monkeypatch)


@pytest.fixture
def hijack(rig):
    return Hijack(rig)
