import errno
from collections.abc import AsyncIterator
from contextlib import aclosing

from pydantic import Field
from pydantic_ai.messages import BinaryContent

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool, ToolError
from quor.deliverables import can_render, render_page
from quor.sandbox import FileError


class ReadFile(Tool):
    """Read a file. Text comes a page at a time. An image is shown to you; so is one page of a PDF, Word,
    PowerPoint or Excel file, as its reader would see it, along with that page's text."""

    name = "read_file"
    concurrent = True
    repeatable = True

    path: str = Field(min_length=1)
    offset: int | None = Field(default=None, ge=0)
    """The line of a text file to start at, from 1."""
    limit: int | None = Field(default=None, ge=1)
    """How many lines to read at most."""
    page: int | None = Field(default=None, ge=1)
    """The page or slide of a document, from 1."""

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        sandbox = await agent.workspace.sandbox()
        if can_render(self.path):
            page = await render_page(sandbox, self.path, self.page or 1)
            text = f"{self.path}: {page.description}\n{page.text[: agent.result_size]}".strip()
            if not agent.model.sees_images:
                return Outcome(f"{text}\n[You cannot be shown images; check it with code instead.]")
            return Outcome(text, image=BinaryContent(page.image, media_type=page.media_type))
        try:
            async with aclosing(sandbox.files.stream(self.path)) as chunks:
                return Outcome(await read_lines(chunks, self.offset or 1, self.limit, agent.result_size))
        except FileError as error:
            if error.errno == errno.EISDIR:
                raise ToolError(f"{self.path} is a folder. List it with bash.") from None
            raise


async def read_lines(chunks: AsyncIterator[bytes], first: int, most: int | None, size: int) -> str:
    """Whole lines from line `first`, in at most `size` bytes, and a note of how to read on."""
    skip, page = first - 1, b""
    async for chunk in chunks:
        if skip and (breaks := chunk.count(b"\n")) < skip:
            skip -= breaks
            continue
        page, skip = page + chunk.split(b"\n", skip)[-1], 0
        if len(page) > size:
            break
    if not page:
        return f"[The file has only {first - skip} lines.]" if skip else "[There is nothing here to read.]"
    if b"\0" in page[:size]:
        raise ToolError("This is not UTF-8 text. Open it with Python, or see what it is with `file`.")
    end = len(page) if len(page) <= size else page.rfind(b"\n", 0, size) + 1
    if not end:
        note = f"[Line {first} is cut; read the rest of it with bash. The next line is offset={first + 1}.]"
        return f"{page[:size].decode(errors='ignore')}\n{note}"
    if most and page.count(b"\n", 0, end) >= most:
        end = len(page) - len(page.split(b"\n", most)[-1])
    text = page[:end].decode(errors="replace")
    if end == len(page):
        return text
    following = first + text.count("\n")
    return f"{text}[Lines {first} to {following - 1}. There is more: use offset={following}.]"
