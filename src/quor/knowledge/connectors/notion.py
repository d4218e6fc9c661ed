"""Notion: the pages and database rows that were shared with the owner's connection."""

import functools
import json
import re
import uuid
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from quor.apps import AppError, Apps
from quor.errors import QuorError
from quor.gateway import Access
from quor.knowledge.connectors.notion_text import plain_markdown, properties_of, title_of
from quor.knowledge.items import Item, Listing
from quor.store import now

Thing = dict[str, Any]

_OLDEST_FIRST = {"timestamp": "last_edited_time", "direction": "ascending"}  # an edit meanwhile hides nothing
_SETTLED = timedelta(minutes=2)  # Notion's times are whole minutes, so a later edit may not change one
_DEEPEST = 50


def _id_in(link: str) -> str:
    if not (found := re.search(r"[0-9a-f]{32}$", re.split("[?#]", link)[0].strip("/ ").replace("-", ""))):
        raise ValueError("that is not a link to a Notion page or database. Use Copy link there")
    return str(uuid.UUID(found[0]))


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    pages: list[Annotated[str, AfterValidator(_id_in)]] = Field(default=[], max_length=100)
    """Links to pages or databases, each taken with all beneath it. With none, all that was shared."""


async def items(apps: Apps, access: Access, options: Options) -> Listing:
    workspace = _Workspace(apps, access)
    await workspace.survey(set(options.pages))
    for page in workspace.all("page"):
        line = await workspace.line_of(page)
        if options.pages and not _ids(line) & set(options.pages):
            continue
        edited = datetime.fromisoformat(page["last_edited_time"])
        yield Item(
            key=page["id"],
            path="/".join(title_of(each) for each in reversed(line) if each["object"] != "block"),
            title=title_of(page),
            suffix=".md",
            version=page["last_edited_time"] + f" as of {now()}" * (now() - edited < _SETTLED),
            content=functools.partial(workspace.content, page),
            url=page["url"],
            modified=edited,
        )
    # Reported as a document that cannot be read, so that what lay beneath it is still removed.
    for unseen in sorted(set(options.pages) - _ids(workspace.all("page", "data_source"))):
        yield Item(key=f"unseen {unseen}", path=unseen, suffix=".md", version="unseen", content=_unseen)
    if workspace.incomplete:
        raise QuorError(
            "Notion stopped listing before the end, so some pages are missing and none was removed. "
            "Share fewer pages with the connection."
        )


def _unseen() -> AsyncIterator[bytes]:
    raise QuorError(
        "Notion does not show it. Share it with the connection there, or take it out of this source."
    )


class _Workspace:
    def __init__(self, apps: Apps, access: Access) -> None:
        self.things: dict[str, Thing] = {}
        self.incomplete = False
        self._call = functools.partial(apps.call, access, "notion")

    def all(self, *kinds: str) -> list[Thing]:
        return [each for each in self.things.values() if each.get("object") in kinds]

    async def survey(self, roots: set[str]) -> None:
        await self._gather("search", sort=_OLDEST_FIRST)
        # Search does not promise every row of a database.
        for source in self.all("data_source"):
            if not roots or roots & _ids(await self.line_of(source)):
                await self._gather("query_data_source", data_source_id=source["id"], sorts=[_OLDEST_FIRST])

    async def line_of(self, thing: Thing) -> list[Thing]:
        """It, and all above it that can be seen."""
        line = [thing]
        while len(line) < _DEEPEST:
            parent = line[-1].get("database_parent") or line[-1]["parent"]
            above = parent[parent["type"]]
            if parent["type"] == "block_id" and above not in self.things:  # a column or a toggle
                self.things[above] = await self._read("get_block", block_id=above)
            if "parent" not in self.things.get(above, {}):
                break
            line.append(self.things[above])
        return line

    async def content(self, page: Thing) -> AsyncIterator[bytes]:
        yield f"# {title_of(page)}\n\n{properties_of(page)}".encode(errors="replace")
        pending = [page["id"]]
        for each in pending:  # a very long page comes in parts
            if part := await self._read("read_page", page_id=each):
                yield f"{plain_markdown(part['markdown'])}\n\n".encode(errors="replace")
                if part["truncated"]:
                    pending += [block for block in part["unknown_block_ids"] if block not in pending]

    async def _gather(self, action: str, **arguments: Any) -> None:
        cursor = None
        while found := await self._read(action, **arguments, page_size=100, start_cursor=cursor):
            readable = (each for each in found["results"] if "parent" in each and not each.get("in_trash"))
            self.things |= {each["id"]: each for each in readable}
            self.incomplete |= found.get("request_status", {}).get("type") == "incomplete"
            if not (cursor := found["next_cursor"]):
                break

    async def _read(self, action: str, **arguments: Any) -> Thing:
        """Empty if it is gone, or was never shared."""
        try:
            return dict(json.loads((await self._call(action, **arguments)).body))
        except AppError as error:
            if error.status != 404 or action == "search":
                raise
            return {}


def _ids(things: list[Thing]) -> set[str]:
    """A link names a database, and not the data source in it."""
    databases = {each["parent"].get("database_id") for each in things}
    return {each["id"] for each in things} | (databases - {None})
