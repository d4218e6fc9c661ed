import asyncio
import functools
from typing import ClassVar

from pydantic import Field

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool
from quor.agent.tools.search_services import Hit, SearchService, seconds_to_wait
from quor.gateway import fetch

_RETRIES = 2
_LONGEST_WAIT = 10


class WebSearch(Tool):
    """Search the web, and get titles, addresses and excerpts. Read a result with web_fetch before you
    rely on it."""

    name = "web_search"
    repeatable = True
    service: ClassVar[SearchService]

    query: str = Field(min_length=1, max_length=400)

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        request = self.service.request(self.query)
        for retries_left in range(_RETRIES, -1, -1):
            answer = await fetch(
                agent.access,
                request.url,
                call_id,
                agent.id,
                headers=request.headers,
                body=request.body,
                configured=True,
                secret=request.secret,
            )
            if answer.status != 429 or not retries_left or seconds_to_wait(answer) > _LONGEST_WAIT:
                break
            await asyncio.sleep(seconds_to_wait(answer))
        hits = self.service.hits(answer)
        text = "\n\n".join(f"{number}. {_describe(hit)}" for number, hit in enumerate(hits, 1))
        return Outcome(text[: agent.result_size] or "Nothing was found. Try fewer or other words.")


@functools.cache
def web_search_by(chosen: SearchService) -> type[Tool]:
    class Configured(WebSearch):
        __doc__ = WebSearch.__doc__
        service = chosen

    return Configured


def _describe(hit: Hit) -> str:
    title = " ".join((hit.title or "Untitled").split())[:200] + (f" ({hit.date[:10]})" if hit.date else "")
    summary = " ".join((hit.summary or "").split())[:600]
    return f"{title}\n{hit.url}\n{summary}".strip()
