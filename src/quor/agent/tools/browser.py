import json
import re
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_ai.messages import BinaryContent

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool
from quor.agent.tools.paging import page_of
from quor.agent.tools.scripts import run_script, source_of
from quor.events import Source

_LOAD_SECONDS = 30
_NEEDS = {
    "open": ["url"],
    "click": ["ref"],
    "type": ["ref", "text"],
    "press": ["text"],
    "select": ["ref", "text"],
}


class _View(BaseModel):
    model_config = ConfigDict(val_json_bytes="base64")

    heading: str = ""
    notes: list[str] = []
    tree: str = ""
    failed: bool = False
    image: bytes = Field(default=b"", max_length=3_500_000)


class Browser(Tool):
    """Use Chromium in the sandbox: for pages that need scripts, clicks or forms, and to check your own HTML
    files and servers. To read a page, web_fetch is quicker. The page stays open between calls, and each
    action answers with its accessibility tree, where elements have refs such as e12. Downloads are saved in
    downloads/."""

    name = "browser"

    action: Literal["open", "read", "click", "type", "press", "select", "back", "screenshot", "close"]
    url: str | None = None
    """To open: an address, or a file's path."""
    ref: str | None = Field(default=None, pattern=r"^\w+$", max_length=20)
    """The element, from the latest tree. A screenshot scrolls to it."""
    label: str | None = None
    """That element's name in the tree, so that the user can tell what you act on."""
    text: str | None = None
    """What to type in place of a field's contents, the option to select, or a key such as Enter."""
    page: int | None = Field(default=None, ge=1)
    """To read a later part of a long tree."""
    path: str | None = None
    """Where to save a screenshot as PNG, if it is to be kept."""

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if missing := [name for name in _NEEDS.get(self.action, []) if getattr(self, name) is None]:
            raise ValueError(f"{self.action} needs {' and '.join(missing)}")
        return self

    def describe(self) -> tuple[str, str] | None:
        element = f'"{self.label}" ({self.ref})' if self.label else self.ref or "the page"
        acts = {
            "open": ("Open a page in the browser", self.url or ""),
            "click": ("Click in the browser", f"Click {element}"),
            "type": ("Type in the browser", f"Type into {element}:\n{self.text}"),
            "press": ("Press a key in the browser", f"Press {self.text} on {element}"),
            "select": ("Choose in the browser", f"Choose {self.text} in {element}"),
            "back": ("Go back in the browser", "Open the page before this one"),
        }
        if self.action == "screenshot" and self.path:
            return f"Write {self.path}", "A screenshot of the browser's page"
        return acts.get(self.action)

    def _opened(self) -> list[Source]:
        address = (self.url or "")[:1000] if self.action == "open" else ""
        outside = re.match(r"https?://(?!localhost\b|127\.)", address)
        return [Source(kind="page", name=address, link=address)] if outside else []

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        gateway = agent.access.gateway
        patience = _LOAD_SECONDS + gateway.approval_seconds
        number = (self.action == "read" and self.page) or 1
        request = {**self.model_dump(), "page": number, "agent": agent.id, "patience": patience}
        sources = {name: source_of(name) for name in ("browser_daemon", "browser_tabs", "browser_traffic")}
        view = await run_script(
            await agent.workspace.sandbox(),
            "browser_client",
            stdin=json.dumps({"request": request, "sources": sources}).encode(),
            timeout=2 * patience + 150,  # the daemon gives up first, and says why
            answer=_View,
        )
        notes = view.notes
        pending = await gateway.approvals.pending(agent.journal.session_id)
        if waiting := dict.fromkeys(each.title for each in pending if each.call_id is None):
            notes.append(f"Waiting for the user's approval: {'; '.join(waiting)}.")
        head = "\n".join(filter(None, (view.heading, *(f"[{note}]" for note in notes))))
        tree = page_of(_terse(view.tree), number, agent.result_size * 3 // 4, "use action=read with")
        text = f"{head[: agent.result_size // 4]}\n{tree}".strip()
        if not view.image:
            return Outcome(text, failed=view.failed, sources=[] if view.failed else self._opened())
        if not agent.model.sees_images:
            text += "\n[The user sees the screenshot. You cannot be shown images; use action=read.]"
        return Outcome(text, image=BinaryContent(view.image, media_type="image/jpeg"))


def _terse(tree: str) -> str:
    """Most of a tree is boxes with no role. One that only groups others keeps its place, as a bare dash."""
    tree = re.sub(r"(?m)^( *-) generic \[ref=\w+\]:$", r"\1", tree)
    return re.sub(r"(?m)^( *)\1-(?: generic\b)?", r"\1-", tree)
