import hashlib
from contextlib import suppress
from dataclasses import replace
from http.client import responses
from urllib.parse import urldefrag, urljoin

from pydantic import BaseModel, Field
from pydantic_ai.messages import BinaryContent

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool, ToolError
from quor.agent.tools.paging import page_of
from quor.agent.tools.scripts import run_script
from quor.deliverables import can_render, render_page
from quor.events import Source
from quor.gateway import AwaitingApproval, Fetched, GatewayError, fetch
from quor.guest.places import HOME
from quor.sandbox import FileError, Sandbox, SandboxError

_COPIES = f"{HOME}/.quor/web"
_MOST_REDIRECTS = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_ACCEPT = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}
_ADVICE = {
    **dict.fromkeys((401, 403), " It wants a login, or turns programs away."),
    **dict.fromkeys((404, 410), " Check the address."),
    **dict.fromkeys((429, 500, 502, 503, 504), " Try again later, or use another source."),
}


class _Readable(BaseModel):
    text: str
    image: str = Field(default="", max_length=500)
    """Its path."""


class WebFetch(Tool):
    """Read a web page, PDF, text file or image by its address. It runs no scripts."""

    name = "web_fetch"
    concurrent = True
    repeatable = True

    url: str = Field(min_length=1, max_length=8000)
    page: int | None = Field(default=None, ge=1)
    """Of a long text, from 1."""

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        outcome = await self._fetch(agent, call_id)
        address = self.url.strip()[:1000]
        return replace(outcome, sources=[Source(kind="page", name=address, link=address)])

    async def _fetch(self, agent: Agent, call_id: str) -> Outcome:
        sandbox = await agent.workspace.sandbox()
        folder = _folder_for(self.url)
        copy, number = f"{folder}/as-read.txt", self.page or 1
        if number > 1:
            with suppress(FileError):
                return self._page(agent, (await sandbox.files.read(copy)).decode(errors="replace"))
        fetched = await self._follow(agent, sandbox, call_id)
        if not 200 <= fetched.status < 300:
            raise ToolError(await _explain(sandbox, folder, fetched))
        readable = await _read(sandbox, folder, fetched)
        if can_render(readable.image):
            picture = await render_page(sandbox, readable.image, 1)
            text = f"{fetched.url} is {picture.description}, saved as {readable.image}"
            if not agent.model.sees_images:
                return Outcome(f"{text}\n[You cannot be shown images.]")
            return Outcome(text, image=BinaryContent(picture.image, media_type=picture.media_type))
        text = f"From {fetched.url}\n\n{readable.text or '[It is empty.]'}"
        if len(text) > agent.result_size:
            with suppress(SandboxError):  # on a full disk, a later page is fetched again
                await sandbox.files.write(copy, text.encode())
        return self._page(agent, text)

    def _page(self, agent: Agent, text: str) -> Outcome:
        return Outcome(page_of(text, self.page or 1, agent.result_size, "fetch the same url with"))

    async def _follow(self, agent: Agent, sandbox: Sandbox, call_id: str) -> Fetched:
        """A call that waited for approval takes up where it stopped. To start again would send an
        approved request twice, and a redirect that differs each time would ask for ever."""
        note, trail = f"{_folder_for(call_id)}/redirects", [self.url.strip()]
        with suppress(FileError):
            trail += (await sandbox.files.read(note, most=1 << 20)).decode(errors="replace").split("\n")
        while len(trail) <= _MOST_REDIRECTS + 1:
            try:
                fetched = await fetch(agent.access, trail[-1], call_id, agent.id, headers=_ACCEPT)
            except AwaitingApproval:
                if trail[1:]:
                    await sandbox.files.write(note, "\n".join(trail[1:]).encode())
                raise
            except GatewayError as error:
                raise ToolError(
                    f"It redirects to {trail[-1][:300]}. " * bool(trail[1:]) + str(error)
                ) from None
            if fetched.status not in _REDIRECTS or "location" not in fetched.headers:
                return fetched
            try:
                trail.append(urldefrag(urljoin(fetched.url, fetched.headers["location"])).url)
            except ValueError:
                raise ToolError(f"{fetched.url} redirects to something that is not an address.") from None
        raise ToolError(
            f"It redirects more than {_MOST_REDIRECTS} times. It may want cookies: use the browser."
        )


def _folder_for(key: str) -> str:
    return f"{_COPIES}/{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:16]}"


async def _read(sandbox: Sandbox, folder: str, fetched: Fetched) -> _Readable:
    labels = (fetched.headers.get(name, "")[:200] for name in ("content-type", "content-encoding"))
    return await run_script(
        sandbox, "readable", folder, fetched.url, *labels, stdin=fetched.body, timeout=120, answer=_Readable
    )


async def _explain(sandbox: Sandbox, folder: str, fetched: Fetched) -> str:
    status = f"{fetched.status} {responses.get(fetched.status, '')}".strip()
    message = f"{fetched.url} answered {status}.{_ADVICE.get(fetched.status, '')}"
    if wait := fetched.headers.get("retry-after"):
        message += f" Retry-After: {wait[:50]}."
    with suppress(ToolError):
        if said := (await _read(sandbox, folder, fetched)).text:
            message += f" It said:\n{said[:1000]}"
    return message
