import asyncio
import gc

from quor import tasks
from quor.errors import QuorError


async def test_a_repeated_step_outlives_its_failures_and_logs_each_once(caplog, monkeypatch):
    monkeypatch.setattr(tasks, "_PAUSE_AFTER_FAILURE", 0)
    failures, done = [QuorError("The disk is full.")] * 3 + [KeyError("bug")], asyncio.Event()

    async def step():
        if failures:
            raise failures.pop(0)
        done.set()

    async def doomed():
        raise ValueError("at once")

    async with tasks.running(tasks.repeat("Sweeping", step, 0.001), doomed()):
        await done.wait()

    assert caplog.messages[0] == "A background job has stopped: at once"
    assert [(each.getMessage(), bool(each.exc_info)) for each in caplog.records[1:]] == [
        ("Sweeping failed: The disk is full.", False),
        ("Sweeping failed: 'bug'", True),
        ("Sweeping works again.", False),
    ]


async def test_a_job_outlives_its_cancelled_caller_and_only_a_bug_in_it_is_logged(caplog):
    go, ended = asyncio.Event(), []

    async def job(kind):
        await go.wait()
        ended.append(kind)
        raise kind("Too late")

    callers = [asyncio.create_task(tasks.to_the_end(job(kind))) for kind in (QuorError, ValueError)]
    await asyncio.sleep(0)
    await tasks.cancel_all(callers)
    del callers
    go.set()
    await asyncio.sleep(0.01)
    gc.collect()
    assert ended == [QuorError, ValueError]
    assert [each.exc_info[0] for each in caplog.records] == [ValueError]
