from pydantic import Field

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool
from quor.sandbox import format_size


class WriteFile(Tool):
    """Create or replace a text file, and any folders above it."""

    name = "write_file"

    path: str = Field(min_length=1)
    content: str

    def describe(self) -> tuple[str, str]:
        return f"Write {self.path}", self.content

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        sandbox = await agent.workspace.sandbox()
        content = self.content.encode()
        await sandbox.files.write(self.path, content)
        return Outcome(f"Wrote {self.path} ({format_size(len(content))}).")
