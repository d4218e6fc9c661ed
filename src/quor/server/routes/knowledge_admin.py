"""Every source of knowledge, as an admin governs them. No route here gives what a source holds."""

from pydantic import BaseModel

from quor.knowledge import OverseenSource
from quor.server.paging import Found, Searched
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(prefix="/admin/knowledge/sources", tags=["admin"])


class SourcePause(BaseModel):
    paused: bool


@router.get("")
async def list_all_sources(wanted: Searched, quor: Quor) -> Found[OverseenSource]:
    """Private ones too, by name."""
    entries, total = await quor.knowledge.oversee(wanted.search, wanted.offset, wanted.limit)
    return Found(entries=entries, total=total)


@router.patch("/{source_id}", status_code=204)
async def pause_source(source_id: str, change: SourcePause, quor: Quor, caller: Caller) -> None:
    """A paused source is not synced and takes no uploads. What it holds can still be found."""
    await quor.knowledge.pause(source_id, change.paused)
    said = "paused" if change.paused else "resumed"
    quor.gateway.note_change(caller.id, f"Knowledge source {source_id}: {said}")


@router.delete("/{source_id}", status_code=204)
async def remove_source(source_id: str, quor: Quor, caller: Caller) -> None:
    """With its index and its uploaded files."""
    await quor.knowledge.purge(source_id)
    quor.gateway.note_change(caller.id, f"Knowledge source {source_id}: deleted")
