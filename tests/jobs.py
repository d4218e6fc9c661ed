"""Runs turns in the test's own process."""

from quor.runtime import open_runtime
from quor.settings import load_settings
from tests.fakes.model import call, say


class Job:
    """One session in this process, with the real database and sandbox and a scripted model."""

    def __init__(self, model, stack):
        self.model = model
        self._stack = stack
        self.runtime = None

    async def open(self, permission_mode="auto", network_mode=None, **settings):
        self.runtime = await self._stack.enter_async_context(open_runtime(load_settings(**settings)))
        self.session = await self.runtime.sessions.create(None, None, permission_mode, network_mode)
        self.workspace = self.runtime.places.workspace(self.session)
        self.gateway = self.runtime.gateway
        self.access = self.runtime.places.access(self.session)
        return self

    async def turn(self, *steps, text="Do the job", attachments=()):
        """Plays the steps, and returns the turn's events."""
        runtime = self.runtime or (await self.open()).runtime
        self.model.script(*steps)
        earlier = await runtime.log.read(self.session.id)
        async with runtime.worker.hold(self.session.id) as turn:
            await turn.begin(text, attachments)
            self.ending = await turn.run()
        return (await runtime.log.read(self.session.id))[len(earlier) :]

    async def results(self, *steps):
        events = await self.turn(*steps, say("Done."))
        assert self.ending.status == "completed", self.ending.reason
        return [event for event in events if event.type == "tool_result"]

    async def use(self, tool, /, **arguments):
        (result,) = await self.results(call(tool, **arguments))
        return result

    async def files(self):
        if not self.runtime:
            await self.open()
        return (await self.workspace.sandbox()).files

    def last_told(self, request=-1):
        return self.model.requests[request]["messages"][-1]["content"]
