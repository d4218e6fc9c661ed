import pytest

from tests.cluster.fleet import Fleet, obey
from tests.databases import new_postgresql


@pytest.fixture
def fleet(tmp_path, monkeypatch, model, bucket):
    model.respond = obey
    with new_postgresql(monkeypatch), Fleet(tmp_path) as fleet:
        yield fleet
