"""The loop: act on what the model asked for, then ask it what comes next.

It keeps no state. All that it knows is in the conversation, which is a fold of the log, so carrying on
after a crash is simply calling `work` again.
"""

from pydantic_ai.messages import ModelMessagesTypeAdapter

from quor.agent import compaction, nudges
from quor.agent.budget import spend_of
from quor.agent.calls import run_open_calls
from quor.agent.context import Agent
from quor.agent.prompt import system_prompt
from quor.events import AssistantMessage, Call, Notice
from quor.models import ContextOverflow, Prompt, Reply
from quor.store import new_id


async def work(agent: Agent) -> str:
    """Works until the model answers without calling a tool, and returns that answer."""
    conversation = agent.conversation
    while True:
        await run_open_calls(agent)
        if conversation.answer is not None:
            return conversation.answer
        await agent.check_budgets()
        if advice := nudges.advise(conversation):
            await agent.record(Notice(text=advice))
        await agent.record(_as_event(agent, await _ask(agent)))


async def _ask(agent: Agent) -> Reply:
    system = system_prompt(agent)
    tools = [tool.definition() for tool in agent.tools]
    while True:
        await compaction.make_room(agent)
        prompt = Prompt(system, agent.conversation.messages, tools, agent.cache_key)
        try:
            return await agent.model.reply(prompt, agent.show_progress)
        except ContextOverflow:
            compaction.note_overflow(agent)


def _as_event(agent: Agent, reply: Reply) -> AssistantMessage:
    message = reply.message
    return AssistantMessage(
        text=message.text or "",
        thinking=message.thinking or "",
        calls=[Call(id=new_id(), name=call.tool_name) for call in message.tool_calls],
        cut=message.finish_reason == "length",
        model=agent.model.spec.id,
        spend=spend_of(reply, steps=1),
        tries=reply.tries,
        payload=ModelMessagesTypeAdapter.dump_json([message]),
    )
