"""The system prompt. It changes at most once a day, so that providers can cache it."""

import functools
from pathlib import Path

from quor.agent.context import Agent
from quor.sandbox import format_size
from quor.store import now


@functools.cache
def read_prompt(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.md").read_text().strip()


def system_prompt(agent: Agent) -> str:
    if agent.model.small:
        return read_prompt("short")
    limits = agent.workspace.limits
    facts = f"The sandbox has {format_size(limits.memory)} of memory and {format_size(limits.disk)} of disk."
    prompt = f"{read_prompt('main')}\n\n{facts} Today is {now().astimezone():%A %Y-%m-%d}."
    return f"{prompt}\n\n{read_prompt('subagent')}" if agent.id else prompt
