"""Short ways to build prompts."""

from pydantic_ai.messages import BinaryContent, ModelRequest, ToolReturnPart, UserPromptPart
from pydantic_ai.tools import ToolDefinition

from quor.models import Prompt, Retry, TextDelta

KEY = "sk-not-a-real-key-0123456789"
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
TOOLS = [ToolDefinition(name="bash", description="Runs a command.", parameters_json_schema=SCHEMA)]


def user(text):
    return ModelRequest([UserPromptPart(text)])


def picture():
    return user(["The chart:", BinaryContent(b"\x89PNG pixels", media_type="image/png")])


def results(reply, text="ok"):
    calls = reply.message.tool_calls
    return ModelRequest([ToolReturnPart(each.tool_name, text, each.tool_call_id) for each in calls])


async def ask(model, *messages, progress=None, tools=TOOLS):
    prompt = Prompt("Be brief.", messages or [user("Hello")], tools, "session-1")
    return await model.reply(prompt, ([] if progress is None else progress).append)


def shown(progress, kind=TextDelta):
    """What a receiver that honours retries is left with."""
    text = ""
    for event in progress:
        text = "" if isinstance(event, Retry) else text + (event.text if isinstance(event, kind) else "")
    return text


def retries(progress):
    return [event for event in progress if isinstance(event, Retry)]
