import pytest
from pydantic import ValidationError

from tests.databases import sql
from tests.fakes.model import say


async def test_a_log_that_cannot_be_read_leaves_no_connection_unable_to_write(job):
    await (await job.open()).turn(say("Done."))
    sql("update events set data = 'garbled' where seq = 1")
    with pytest.raises(ValidationError, match="garbled") as failure:
        await job.runtime.log.read(job.session.id)
    for number in range(20):  # more than there are connections
        await job.runtime.users.add(f"{number}@example.com", "member")
    assert (len(await job.runtime.users.all()), failure.type) == (20, ValidationError)
