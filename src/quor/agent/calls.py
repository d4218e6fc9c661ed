"""Runs the calls that the model asked for, and sees that each gets exactly one result."""

import itertools
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from quor.agent.context import Agent
from quor.agent.conversation import RequestedCall
from quor.agent.history import NOT_RUN, History
from quor.agent.tool import Outcome, Tool, ToolError
from quor.events import Journal, ToolCall, ToolResult
from quor.gateway import AwaitingApproval, Caller, GatewayError
from quor.sandbox import LimitExceeded, SandboxError, SandboxStopped, StartError
from quor.tasks import until_all

_NEW_SANDBOX = "Files are kept, and the next call gets a new sandbox."


async def run_open_calls(agent: Agent) -> None:
    """Neighbouring calls to one tool run together if it allows that. All else keeps the model's order,
    so that a script is written before it is run, and a chart is drawn before it is looked at."""
    tools = {tool.name: tool for tool in agent.tools}

    def group(call: RequestedCall) -> str:
        tool = tools.get(call.part.tool_name)
        return tool.name if tool and tool.concurrent else call.id

    awaited: list[str] = []

    async def run(call: RequestedCall) -> None:
        try:
            await _run(agent, tools.get(call.part.tool_name), call)
        except AwaitingApproval as pause:  # the calls beside it go on to their end
            awaited.extend(pause.ids)

    for _, calls in itertools.groupby(agent.conversation.open_calls, group):
        await until_all(*map(run, calls))
        if awaited:
            raise AwaitingApproval(*awaited)


async def close_open_calls(journal: Journal, history: History) -> None:
    """For a turn that ends early: a provider refuses a history in which a call has no result."""
    for agent_id, conversation in reversed(list(history.conversations.items())):
        for call in conversation.open_calls:
            name, text = call.part.tool_name, NOT_RUN
            if call.started:
                text = "Interrupted before it finished; it may have done part of its work."
                if output := journal.draft("output_delta", agent_id, call.id):
                    text += f" Its last output:\n{output[-2000:]}"
            else:
                arguments = _arguments(call) or {}
                await journal.append(
                    ToolCall(agent_id=agent_id, call_id=call.id, name=name, arguments=arguments)
                )
            result = ToolResult(
                agent_id=agent_id, call_id=call.id, name=name, text=text, status="interrupted"
            )
            await journal.append(result)


async def _run(agent: Agent, tool: type[Tool] | None, call: RequestedCall) -> None:
    name, arguments = call.part.tool_name, _arguments(call)
    if call.started and not (tool and tool.repeatable):
        text = (tool or Tool).after_crash
        await agent.record(ToolResult(call_id=call.id, name=name, text=text, status="interrupted"))
        return
    logged = ToolCall(call_id=call.id, name=name, arguments=arguments or {})
    try:
        prepared = _prepare(agent, tool, name, arguments)
        await prepared.admit(agent, Caller(call.id, agent.id))
        if not call.started:
            await agent.record(logged)
        outcome = await prepared.run(agent, call.id)
        if not prepared.repeatable:  # before its result is logged, so that no logged work is lost
            await agent.workspace.save_step()
    except StartError:
        raise  # the model can do nothing about this machine
    except SandboxStopped as error:
        outcome = Outcome(f"Error: {error} {_NEW_SANDBOX}", failed=True)
    except (ToolError, SandboxError, GatewayError) as error:
        limit = error.limit if isinstance(error, LimitExceeded) else None
        outcome = Outcome(f"Error: {error}", failed=True, limit=limit)
    if not call.started:
        await agent.record(logged)
    if outcome.limit:
        agent.access.record("limit", "blocked", f"{name} reached the {outcome.limit} limit")
    await agent.record(
        ToolResult(
            call_id=call.id,
            name=name,
            text=outcome.text,
            status="interrupted" if outcome.cut_short else "error" if outcome.failed else "ok",
            connect=outcome.connect,
            limit=outcome.limit,
            sources=list(outcome.sources),
            image_type=outcome.image.media_type if outcome.image else None,
            payload=outcome.image.data if outcome.image else None,
        )
    )


def _arguments(call: RequestedCall) -> dict[str, Any] | None:
    arguments = call.part.args or {}
    try:
        parsed = from_json(arguments, allow_inf_nan=False) if isinstance(arguments, str) else arguments
    except (ValueError, TypeError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _prepare(agent: Agent, tool: type[Tool] | None, name: str, arguments: dict[str, Any] | None) -> Tool:
    if tool is None:
        raise ToolError(f"There is no tool named {name!r}. Use {', '.join(t.name for t in agent.tools)}.")
    if arguments is None and agent.conversation.steps[-1].reply.cut:
        raise ToolError(
            "Your reply reached its token limit in the middle of this call, so it did not run. "
            "Send less at once: write a long file in several parts."
        )
    if arguments is None:
        raise ToolError("The arguments are not a valid JSON object, so nothing ran. Send the call again.")
    try:
        return tool.model_validate(arguments)
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        raise ToolError(f"Nothing ran ({problems}). {name} takes: {', '.join(tool.model_fields)}.") from None
