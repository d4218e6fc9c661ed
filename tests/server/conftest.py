import pytest


@pytest.fixture
def api(server, model):
    return server.start().user()


@pytest.fixture
def session(api):
    return api.session()
