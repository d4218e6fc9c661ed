"""The system prompt. It changes at most once a day, so that providers can cache it."""

import functools
from pathlib import Path

from quor.agent.context import Agent
from quor.gateway import Access, NetworkMode
from quor.sandbox import format_size
from quor.store import now


@functools.cache
def read_prompt(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.md").read_text().strip()


_STANDING = "# The organization's instructions\nIts admins set these for all work. Follow them throughout."

_NETWORK: dict[NetworkMode, str] = {
    "off": "The network is off, so nothing can be installed or downloaded.",
    "packages": "`pip install` and `npm install` work. Nothing else on the network can be reached.",
    "guarded": "`pip install` and `npm install` work, and the public web can be reached through a proxy. "
    "Once the session has seen private data, such as an attachment, the user is asked about each new site.",
    "open": "`pip install` and `npm install` work, and the public web can be reached through a proxy.",
}


async def describe_surroundings(access: Access) -> str:
    situation, policy = await access.situation(reload=True), await access.gateway.policy()
    lines = [_NETWORK[situation.mode]]
    if situation.mode != "off" or situation.flagged:
        lines.append(
            "Put nothing private in an address, a search or a request unless the user asked you to send it "
            "there. If a request is blocked, do not look for another way out: go on without it, and say so."
        )
    online = situation.mode in ("guarded", "open")
    if named := (*situation.flagged, *(situation.services if online else ())):
        lines.append(f"These can be reached: {'; '.join(map(str, named[:30]))}.")
    if online and situation.credentials:
        rules = "; ".join(map(str, situation.credentials[:30]))
        lines.append(f"The proxy signs you in to these over HTTPS, so send no credential yourself: {rules}.")
    if policy.folders:
        lines.append(
            f"The organization's files are in {', '.join(f'/mnt/{each.name}' for each in policy.folders)}."
        )
    return " ".join(lines)


def system_prompt(agent: Agent) -> str:
    standing = agent.standing_instructions and f"{_STANDING}\n\n{agent.standing_instructions}"
    if agent.model.small:
        return f"{read_prompt('short')}\n\n{standing}".rstrip()
    limits = agent.workspace.limits
    facts = f"The sandbox has {format_size(limits.memory)} of memory and {format_size(limits.disk)} of disk."
    facts = f"{agent.surroundings}\n{facts} Today is {now().astimezone():%A %Y-%m-%d}."
    # What all sessions share comes first, so that they share its place in the provider's cache.
    parts = (
        read_prompt("main"),
        standing,
        facts,
        agent.resources,
        read_prompt("subagent") if agent.id else "",
    )
    return "\n\n".join(filter(None, parts))
