from pydantic import Field

from quor.agent.context import Agent
from quor.agent.tool import AwaitingUser, Outcome, Tool
from quor.events import QuestionAsked


class AskUser(Tool):
    """Ask the user one question, and wait for the answer, which may take hours. Only for what you cannot
    find out or sensibly assume, and where a wrong guess would waste the work."""

    name = "ask_user"
    repeatable = True  # it runs again when the answer has come
    for_subagents = False

    question: str = Field(min_length=1)
    options: list[str] | None = Field(default=None, max_length=6)
    """Likely answers, to pick with a click."""

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        if call_id in agent.conversation.answers:
            return Outcome(agent.conversation.answers[call_id])
        raise AwaitingUser(QuestionAsked(call_id=call_id, question=self.question, options=self.options or []))
