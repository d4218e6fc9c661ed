from pydantic import Field

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool
from quor.events import Task, TasksUpdated


class UpdateTasks(Tool):
    """Show the user your plan and its progress. Send the whole list each time."""

    name = "update_tasks"
    repeatable = True

    tasks: list[Task] = Field(max_length=50)

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        await agent.record(TasksUpdated(tasks=self.tasks))
        return Outcome(
            f"{sum(task.status == 'done' for task in self.tasks)} of {len(self.tasks)} tasks done."
        )
