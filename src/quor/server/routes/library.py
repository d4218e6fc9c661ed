"""The caller's Library."""

from fastapi import Request
from pydantic import BaseModel, Field

from quor.library import LibraryEntry, LibraryLimits
from quor.server import uploads
from quor.server.downloads import Download, download
from quor.server.routing import Routes
from quor.server.state import Caller, Quor
from quor.workspaces import pack

router = Routes(prefix="/library", tags=["library"])


class LibraryListing(BaseModel):
    entries: list[LibraryEntry] = Field(description="The whole tree, by path.")
    used: int
    limits: LibraryLimits = Field(description="Bytes for a file, files for an upload, and bytes in all.")


class Place(BaseModel):
    path: str


class Move(Place):
    to: str


@router.get("")
async def list_library(quor: Quor, caller: Caller) -> LibraryListing:
    entries = await quor.library.entries(caller.id)
    limits = await quor.library.limits()
    return LibraryListing(entries=entries, used=sum(e.size for e in entries), limits=limits)


@router.post("", openapi_extra=uploads.OPENAPI)
async def add_to_library(
    request: Request, quor: Quor, caller: Caller, folder: str = "", replace: bool = False
) -> list[LibraryEntry]:
    """One or more files, all kept or none; a name may hold folders, and a ZIP is extracted. A name that is
    taken gets a number, unless `replace`. 413 past a limit."""
    files = uploads.IncomingFiles(request, (await quor.library.limits()).total, "a Library")
    return await quor.library.add(caller.id, folder, files.each(), replace=replace)


@router.post("/folders", status_code=204)
async def make_library_folder(place: Place, quor: Quor, caller: Caller) -> None:
    await quor.library.make_folder(caller.id, place.path)


@router.post("/move", status_code=204)
async def move_in_library(move: Move, quor: Quor, caller: Caller) -> None:
    """Renames or moves a file or a folder."""
    await quor.library.move(caller.id, move.path, move.to)


@router.get("/files/{path:path}", response_class=Download, status_code=200)
async def download_from_library(path: str, quor: Quor, caller: Caller) -> Download:
    """A folder comes as a ZIP."""
    first, *rest = await quor.library.members(caller.id, path)
    if first.content:
        return download(first.content(), first.path)
    return download(pack([first, *rest]), f"{first.path}.zip")


@router.delete("/files/{path:path}", status_code=204)
async def delete_from_library(path: str, quor: Quor, caller: Caller) -> None:
    """A folder goes with all that it holds."""
    await quor.library.delete(caller.id, path)
