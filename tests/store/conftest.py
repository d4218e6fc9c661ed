import os
from contextlib import AsyncExitStack

import pytest

from quor.store import open_store
from quor.store.blobs import open_blobs
from tests.fakes.relay import Relay


@pytest.fixture
async def process(tmp_path):
    """Opens the deployment's blobs, as one more process would."""
    async with AsyncExitStack() as stack:

        async def start(room=0):
            database, _ = await stack.enter_async_context(open_store())
            (scratch := tmp_path / os.urandom(4).hex()).mkdir()
            return await open_blobs(database, scratch, room)

        yield start


@pytest.fixture
def relay(bucket, monkeypatch):
    """The deployment reaches its bucket through this."""
    with Relay(bucket.endpoint) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
        yield relay
