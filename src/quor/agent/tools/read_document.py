from pydantic import Field

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool, ToolError
from quor.agent.tools.paging import page_of
from quor.agent.tools.search_knowledge import HOW_TO_CITE, heading_of
from quor.errors import NotFound
from quor.events import Source
from quor.knowledge import link_to


class ReadDocument(Tool):
    """Read the whole of a document that search_knowledge found."""

    name = "read_document"
    concurrent = True
    repeatable = True

    id: str = Field(pattern=r"^\w+$", max_length=100)
    page: int | None = Field(default=None, ge=1)
    """Of a long text, from 1."""
    save_as: str | None = None
    """A path in the workspace for all its text, for your code or as a saved source."""

    def describe(self) -> tuple[str, str] | None:
        return (f"Write {self.save_as}", "The text of a document in knowledge") if self.save_as else None

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        try:
            document = await agent.knowledge.document(agent.user, self.id)
        except NotFound as error:
            raise ToolError(f"{error} Use an id that search_knowledge gave.") from None
        await agent.access.mark_private("it read company knowledge")
        text = "\n\n".join(
            f"[passage {each.number}{f', {each.place}' * bool(each.place)}]\n{each.text}"
            for each in document.passages
        )
        heading = heading_of(document)
        if self.save_as:
            origin = f"Title: {document.title}\nWhere: {document.url or document.title}"
            whole = "\n\n".join((origin, *(each.text for each in document.passages)))
            await (await agent.workspace.sandbox()).files.write(self.save_as, whole.encode(errors="replace"))
            heading += f"\n[Saved as {self.save_as}.]"
        size = max(agent.result_size - len(heading) - len(HOW_TO_CITE), 1000)
        page = page_of(text or "[It has no text.]", self.page or 1, size, "read the same id with")
        source = Source(kind="knowledge", name=document.title, link=link_to(document.id))
        return Outcome(f"{heading}\n{page}\n\n{HOW_TO_CITE}", sources=[source])
