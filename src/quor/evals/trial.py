"""One try at a task: a deployment of its own, the turns that a user would get, and then the check."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from quor.agent import Stuck
from quor.apps import NewMcpServer, add_mcp_server
from quor.catalogue import Catalogue
from quor.errors import QuorError
from quor.evals.checking import judge
from quor.evals.keeping import keep_work
from quor.evals.results import Cause, Verdict
from quor.evals.staging import BrokenTask, hand_over
from quor.evals.task_app import open_app
from quor.evals.tasks import Task
from quor.events import AnyEvent, Spend, ToolCall, TurnFinished
from quor.gateway import NetworkMode, Policy
from quor.models import ContextOverflow, ModelError
from quor.runtime import Apart, Runtime, open_runtime
from quor.sessions import Session
from quor.settings import Settings


@dataclass
class Attempt:
    """Filled in as it goes, so that what was spent is known however it ends."""

    task: Task
    model: str
    spend: Spend = field(default_factory=Spend)
    seconds: float = 0
    answers: list[str] = field(default_factory=list)

    async def make(self, settings: Settings, home: Path, catalogue: Catalogue, out: Path | None) -> Verdict:
        try:
            async with AsyncExitStack() as stack:
                runtime = await stack.enter_async_context(self._deployment(settings, home, catalogue))
                app = await stack.enter_async_context(open_app(self.task))
                address = await stack.enter_async_context(app.listening()) if app else None
                session = await self._furnish(runtime, address)
                workspace = runtime.places.workspace(session)
                stack.push_async_callback(workspace.delete)
                stopped = await self._converse(runtime, session)
                events = await runtime.log.read(session.id)
                async with workspace.changing_hands():  # nothing that the model started outlives this
                    workspace.outfit = None
                sandbox = await workspace.sandbox()
                if out:
                    await keep_work(out, self.task, sandbox, events, app)
                if app and app.fault:
                    raise app.fault
                return stopped or await judge(self.task, sandbox, self.answers, _calls_in(events), app)
        except (QuorError, OSError) as error:
            return Verdict(outcome="error", cause="broken task", reason=str(error))

    @asynccontextmanager
    async def _deployment(
        self, settings: Settings, home: Path, catalogue: Catalogue
    ) -> AsyncIterator[Runtime]:
        caps = self.task.caps.model_dump(include={"max_steps", "max_cost"})
        try:
            async with open_runtime(
                settings.model_copy(update=caps), apart=Apart(home, catalogue)
            ) as runtime:
                yield runtime
        finally:
            await asyncio.to_thread(shutil.rmtree, home, ignore_errors=True)

    async def _furnish(self, runtime: Runtime, app_address: str | None) -> Session:
        task, user = self.task, await runtime.users.reserve_operator()
        if task.knowledge:
            options = {"path": str(task.knowledge)}
            source = await runtime.knowledge.add(
                None, "folder", options, name="Company", scope="organization"
            )
            await runtime.knowledge.syncs.run(source.id)
            if not (source := await runtime.knowledge.source(None, source.id)).documents:
                raise BrokenTask(f"Nothing in {task.knowledge} could be indexed. {source.problem}".strip())
        mode: NetworkMode = task.network
        denied: list[str] = []
        if task.app and app_address:
            title, description = task.app
            server = NewMcpServer(title=title, description=description, url=app_address)
            app = await add_mcp_server(runtime.apps, server, user.id, callback="")
            allowed = dict.fromkeys((action.name for action in app.definition.actions), "allow")
            await runtime.apps.registry.change(app.id, policies=allowed)  # type: ignore[arg-type]
            # Apps need `guarded`. Once a session is private and unattended, that leaves only the registries.
            mode = "open" if mode == "open" else "guarded"
            if task.network == "off":
                denied = [str(rule) for rule in (await runtime.gateway.registries()).rules]
        await runtime.gateway.set_policy(Policy(mode=mode, deny=denied), None)
        repository = str(task.repository) if task.repository else None
        return await runtime.sessions.create(self.model, None, "unattended", repository=repository)

    async def _converse(self, runtime: Runtime, session: Session) -> Verdict | None:
        """Returns a verdict if a turn did not complete."""
        attachments = await hand_over(self.task, await runtime.places.workspace(session).sandbox())
        for message in self.task.messages:
            async with runtime.worker.hold(session.id) as turn:
                await turn.access.mark_private("it is being evaluated")
                await turn.begin(message, attachments)
                turn.history.spend = self.spend  # the caps are for the task, not for each turn
                began, attachments = time.monotonic(), []
                alarm = asyncio.get_running_loop().call_later(
                    self.task.caps.max_time - self.seconds, turn.interrupt
                )
                try:
                    ending = await turn.run()
                finally:
                    alarm.cancel()
                    self.spend, self.seconds = turn.history.spend, self.seconds + time.monotonic() - began
                assert ending, "an unattended turn waits for nobody"
                if ending.status != "completed":
                    return self._explain(ending, turn.failure)
                self.answers.append(turn.history.of(None).answer or "")
        return None

    def _explain(self, ending: TurnFinished, failure: QuorError | None) -> Verdict:
        caps = self.task.caps
        if isinstance(failure, Stuck | ContextOverflow):
            return Verdict(outcome="failed", cause="model", reason=ending.reason)
        if ending.status == "failed":
            cause: Cause = "provider" if isinstance(failure, ModelError) else "broken task"
            return Verdict(outcome="error", cause=cause, reason=ending.reason)
        if not self.spend.steps:
            return Verdict(outcome="error", cause="provider", reason=f"No reply came in {caps.max_time:g} s.")
        cap = {
            None: f"{caps.max_time:g} s (--max-time)",
            "steps": f"{caps.max_steps} steps (--max-steps)",
            "cost": f"${caps.max_cost:g} (--max-cost)",
        }.get(ending.limit)
        reason = f"It had not finished at the cap of {cap}." if cap else ending.reason
        return Verdict(outcome="failed", cause="cap", reason=reason)


def _calls_in(events: list[AnyEvent]) -> list[dict[str, object]]:
    return [{"name": each.name, "arguments": each.arguments} for each in events if isinstance(each, ToolCall)]
