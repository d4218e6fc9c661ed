"""A session's or a working directory's files. Here they are downloads or data, never active content."""

import base64
import errno
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import PurePosixPath
from typing import Annotated, Literal

from fastapi import Query, Request
from pydantic import BaseModel, Field

from quor.deliverables import Sheet, can_render, export_docx, is_workbook, read_sheet, render_page
from quor.errors import Conflict, NotFound, QuorError, TooLarge
from quor.events.types import Text
from quor.sandbox import Entry, FileError, Sandbox
from quor.sandbox.files import Kind
from quor.sandbox.transfer import MAX_EXPORTED_FILES
from quor.server import uploads
from quor.server.downloads import Download, download
from quor.server.paging import Offset, PageSize
from quor.server.routing import Routes
from quor.server.state import OwnPlace, OwnSandbox
from quor.workspaces import archive, clean_path

router = Routes(tags=["files"])

_PREVIEW_BYTES = 256 * 1024


class FileInfo(BaseModel):
    path: Text = Field(description="From the workspace's root.")
    kind: Kind
    size: int
    modified: float = Field(description="Seconds since 1970.")


class Listing(BaseModel):
    entries: list[FileInfo]
    total: int


class TreeEntry(BaseModel):
    path: str = Field(description="From the workspace's root.")
    kind: Kind
    size: int
    mode: int


class FileTree(BaseModel):
    entries: list[TreeEntry]
    misnamed: list[Text] = Field(description="Left out, since a name that is not UTF-8 cannot be asked for.")
    disk: int = Field(description="The most bytes that the files can honestly hold.")


class TextPreview(BaseModel):
    text: str | None = Field(description="Null if the file is not text.")
    cut: bool


class PagePreview(BaseModel):
    image: str = Field(description="A data: URL.")
    text: str
    count: int


@router.get("/folder")
async def list_folder(
    sandbox: OwnSandbox, path: str = "", offset: Offset = 0, limit: PageSize = 200
) -> Listing:
    """Folders first, then by name."""
    entries = await sandbox.files.list(inside(path))
    entries.sort(key=lambda entry: (entry.kind != "folder", entry.path.casefold()))
    return _listing(path, entries, offset, limit)


@router.get("/tree")
async def list_tree(sandbox: OwnSandbox, path: str = "") -> FileTree:
    """A file, or a folder and all that is beneath it, for copying one by one."""
    path = path.rstrip("/")
    try:
        found = [Entry(path, "folder", 0, 0o755, 0)] if path else []
        beneath = await sandbox.files.list(inside(path), recursive=True)
        found += [each._replace(path=f"{path}/{each.path}".removeprefix("/")) for each in beneath]
    except FileError as error:
        if error.errno != errno.ENOTDIR:
            raise
        folder, _, name = path.rpartition("/")
        found = [e._replace(path=path) for e in await sandbox.files.list(inside(folder)) if e.path == name]
    if len(found) > MAX_EXPORTED_FILES:
        raise TooLarge(f"The folder holds more than {MAX_EXPORTED_FILES:,} files. Pack them in an archive.")
    misnamed = {each.path for each in found if each.path.encode(errors="replace").decode() != each.path}
    entries = [TreeEntry(**each._asdict()) for each in found if each.path not in misnamed]
    return FileTree(entries=entries, misnamed=sorted(misnamed), disk=sandbox.limits.disk)


@router.get("/files/{path:path}", response_class=Download, status_code=200)
async def download_file(path: str, sandbox: OwnSandbox) -> Download:
    return download(sandbox.files.stream(inside(path)), path.rpartition("/")[2])


@router.post("/folder", status_code=204)
async def make_folder(path: str, sandbox: OwnSandbox) -> None:
    path = inside(clean_path(path))
    await _require_free(sandbox, path)
    await sandbox.files.make_folder(path)


@router.post("/files", openapi_extra=uploads.OPENAPI)
async def upload_files(
    request: Request, place: OwnPlace, sandbox: OwnSandbox, folder: str = "", replace: bool = False
) -> list[str]:
    """One or more, whose names may hold folders. 409 at the first that exists, unless `replace`."""
    files, written = uploads.IncomingFiles(request, sandbox.limits.disk, "a workspace"), []
    await place.access.mark_private("a file was uploaded")
    async for name, chunks in files.each():
        path = clean_path(f"{folder}/{name}")
        if not replace:
            await _require_free(sandbox, inside(path))
        await sandbox.files.write(inside(path), chunks)
        written.append(path)
    return written


@router.delete("/files/{path:path}", status_code=204)
async def delete_file(path: str, sandbox: OwnSandbox) -> None:
    """A folder goes with all that it holds."""
    if not path.strip("./"):
        raise QuorError("Name a file or a folder to delete.")
    result = await sandbox.run(["/bin/rm", "-r", "--", inside(path.rstrip("/"))])
    if result.status:
        said = result.stderr.decode(errors="replace").strip().rpartition(": ")[2][:200]
        raise (NotFound if "No such" in said else QuorError)(f"{path} could not be deleted: {said}.")


@router.get("/archive", response_class=Download, status_code=200)
async def download_folder(sandbox: OwnSandbox, path: str = "") -> Download:
    """A ZIP of the folder's contents, without links and .git folders."""
    name = path.rstrip("/").rpartition("/")[2] or "workspace"
    return download(await archive(sandbox, inside(path)), f"{name}.zip")


@router.get("/preview/text")
async def preview_text(path: str, sandbox: OwnSandbox) -> TextPreview:
    """The first 256 KB."""
    start = b""
    async with aclosing(sandbox.files.stream(inside(path))) as chunks:
        while len(start) <= _PREVIEW_BYTES and (chunk := await anext(chunks, b"")):
            start += chunk
    if b"\0" in start:
        return TextPreview(text=None, cut=False)
    cut = len(start) > _PREVIEW_BYTES
    if cut:
        start = start[: start.rfind(b"\n", 0, _PREVIEW_BYTES) + 1 or _PREVIEW_BYTES]
    return TextPreview(text=start.decode("utf-8-sig", "replace"), cut=cut)


@router.get("/preview/page")
async def preview_page(path: str, sandbox: OwnSandbox, page: Annotated[int, Query(ge=1)] = 1) -> PagePreview:
    """An image, or a page of a PDF or an office document, drawn inside the sandbox."""
    if not can_render(path):
        raise QuorError("This kind of file has no pages to show. Download it instead.")
    drawn = await render_page(sandbox, inside(path), page)
    image = f"data:{drawn.media_type};base64,{base64.b64encode(drawn.image).decode()}"
    return PagePreview(image=image, text=drawn.text, count=drawn.count)


@router.get("/preview/sheet")
async def preview_sheet(path: str, sandbox: OwnSandbox, sheet: Annotated[int, Query(ge=1)] = 1) -> Sheet:
    """The top left corner of one sheet of a workbook."""
    if not is_workbook(path):
        raise QuorError("This is not a workbook. Download it instead.")
    return await read_sheet(sandbox, inside(path), sheet)


@router.get("/export/docx", response_class=Download, status_code=200)
async def export_as_docx(
    path: str, sandbox: OwnSandbox, paper: Literal["letter", "a4"] = "letter"
) -> Download:
    """A Markdown file as a Word document, with its images and tables."""
    document = await export_docx(sandbox, inside(path), paper)

    async def content() -> AsyncIterator[bytes]:
        yield document

    return download(content(), f"{PurePosixPath(path).stem}.docx")


async def _require_free(sandbox: Sandbox, path: str) -> None:
    if not (await sandbox.run(["/bin/ls", "-d", "--", path])).status:
        raise Conflict(f"{path[2:]} is there already. Choose another name, or replace it.")


def inside(path: str) -> str:
    if path.startswith("/") or ".." in path.split("/") or "\0" in path:
        raise NotFound("There is no such file. A path starts at the workspace's root, and stays beneath it.")
    return f"./{path}"


def _listing(folder: str, entries: list[Entry], offset: int, limit: int) -> Listing:
    prefix = f"{folder.rstrip('/')}/" if folder else ""
    page = [
        FileInfo(path=prefix + entry.path, kind=entry.kind, size=entry.size, modified=entry.modified_ns / 1e9)
        for entry in entries[offset : offset + limit]
    ]
    return Listing(entries=page, total=len(entries))
