from dataclasses import replace

from pydantic import Field

from quor.agent.context import Agent
from quor.agent.loop import work
from quor.agent.nudges import Stuck
from quor.agent.tool import Outcome, Tool, ToolError
from quor.events import SubagentStarted
from quor.models import ContextOverflow


class Delegate(Tool):
    """Hand a part of a large job that stands alone, such as one section or one slide, to a subagent, and
    get its report. Several calls in one reply work in parallel. A subagent shares your workspace and sees
    nothing of this conversation, so say all that it needs, and give each one its own files to write."""

    name = "delegate"
    concurrent = True
    repeatable = True  # it carries on from the subagent's own events
    for_subagents = False

    title: str = Field(min_length=1, max_length=200)
    """A few words, which the user sees."""
    prompt: str = Field(min_length=1)

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        subagent = replace(agent, id=call_id, tools=[tool for tool in agent.tools if tool.for_subagents])
        async with agent.subagent_slots:
            if not subagent.conversation.messages:
                await subagent.record(SubagentStarted(title=self.title, prompt=self.prompt))
            try:
                report = await work(subagent)
            except (Stuck, ContextOverflow) as error:
                raise ToolError(f"The subagent gave up; its files are kept. {error}") from None
        cut = len(report) > agent.result_size
        return Outcome(report[: agent.result_size] + ("\n[The rest of its report was cut.]" if cut else ""))
