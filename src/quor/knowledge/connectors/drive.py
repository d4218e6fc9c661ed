"""Google Drive: the files that the owner's account can open, each for those it is shared with."""

import functools
import json
import mimetypes
import re
from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from quor.apps import MOST_BYTES, AppError, Apps
from quor.errors import QuorError, TooLarge
from quor.gateway import Access
from quor.knowledge.connectors.means import is_litter, trouble
from quor.knowledge.extraction import is_document
from quor.knowledge.items import Item, Listing
from quor.sandbox import format_size

File = dict[str, Any]
Readers = frozenset[str] | None

_GOOGLE = "application/vnd.google-apps."
_OFFICE = "application/vnd.openxmlformats-officedocument."
_FOLDER = f"{_GOOGLE}folder"
_EXPORTS = {
    f"{_GOOGLE}document": (".docx", f"{_OFFICE}wordprocessingml.document"),
    f"{_GOOGLE}spreadsheet": (".xlsx", f"{_OFFICE}spreadsheetml.sheet"),
    f"{_GOOGLE}presentation": (".txt", "text/plain"),  # with pictures, many pass Drive's limit on exports
}
_SHARING = "permissions(type,emailAddress,domain,allowFileDiscovery,deleted,view)"
_FIELDS = (
    "id,name,mimeType,parents,driveId,trashed,size,md5Checksum,modifiedTime,webViewLink,owners(emailAddress),"
    f"hasAugmentedPermissions,inheritedPermissionsDisabled,{_SHARING}"
)
_FOLDERS_AT_ONCE = 25
_DEEPEST = 100  # Drive's own limit


def _id_in(link: str) -> str:
    found = re.fullmatch(
        r"(?:https://\S+(?:/folders/|[?&]id=))?([\w-]*)(?:[/?&#]\S*)?", link.strip(), re.ASCII
    )
    if not found or (link.strip() and not found[1]):
        raise ValueError(
            "that is not a link to a folder or a shared drive. Open it in Drive, and copy its address"
        )
    return found[1]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    folder: Annotated[str, Field(max_length=2000), AfterValidator(_id_in)] = ""
    """A link to a folder or a shared drive. With none, all that the account can open."""


async def items(apps: Apps, access: Access, options: Options) -> Listing:
    drive = _Drive(apps, access)
    await drive.survey(options.folder)
    if options.folder and not drive.files:  # not an error, so that what lay in it is removed
        reason = "Drive shows no such folder. It was deleted, or is not shared with the connected account."
        yield replace(trouble("folder", options.folder, reason), readers=drive.account)
    for file in drive.files.values():
        if (suffix := _suffix_of(file)) is None:
            continue
        readers = await drive.readers_of(file)
        yield Item(
            key=file["id"],
            path=await drive.path_of(file, readers),
            title=file["name"] if file["mimeType"] in _EXPORTS else "",
            suffix=suffix,
            version=file.get("md5Checksum") or file["modifiedTime"],
            content=functools.partial(drive.content, file),
            url=file.get("webViewLink", ""),
            modified=datetime.fromisoformat(file["modifiedTime"]),
            readers=readers,
        )
    if drive.incomplete:
        raise QuorError(
            "Drive could not list everything, so nothing was removed. Sync again, or name a folder."
        )


def _suffix_of(file: File) -> str | None:
    """None if it is no document."""
    if file["mimeType"].startswith(_GOOGLE):
        return _EXPORTS[file["mimeType"]][0] if file["mimeType"] in _EXPORTS else None
    guesses = PurePosixPath(file["name"]).suffix.lower(), mimetypes.guess_extension(file["mimeType"])
    return None if is_litter(file["name"]) else next((s for s in guesses if s and is_document(s)), None)


def _readers_in(permissions: list[dict[str, Any]]) -> Readers:
    """Sharing by link lets nobody find a file, and Drive does not say who is in a group."""
    names = set()
    for each in permissions:
        if each.get("deleted") or each.get("view"):
            continue
        if each["type"] == "user" and each.get("emailAddress"):
            names.add(each["emailAddress"].lower())
        elif each["type"] == "domain" and each.get("allowFileDiscovery"):
            names.add(f"@{each['domain']}".lower())
        elif each["type"] == "anyone" and each.get("allowFileDiscovery"):
            return None
    return frozenset(names)


def _includes(wider: Readers, readers: Readers) -> bool:
    if wider is None or readers is None:
        return wider is None
    return all(name in wider or f"@{name.rpartition('@')[2]}" in wider for name in readers)


class _Drive:
    def __init__(self, apps: Apps, access: Access) -> None:
        self.files: dict[str, File] = {}
        self.account: frozenset[str] = frozenset()
        self.incomplete = False
        self._call = functools.partial(apps.call, access, "google-drive")
        self._readers: dict[str, Readers] = {}

    async def survey(self, folder_id: str) -> None:
        self.account = frozenset([(await self._read("who_am_i"))["user"]["emailAddress"].lower()])
        drives = {each["id"]: each["name"] for each in await self._all("list_shared_drives", "drives")}
        if folder_id:
            await self._walk(folder_id, drives)
            return
        for drive_id, name in drives.items():
            self.files[drive_id] = {"id": drive_id, "driveId": drive_id, "name": name, "mimeType": _FOLDER}
        for each in (None, *drives):  # one search of them all may come back incomplete
            await self._search("trashed = false", each)

    async def _walk(self, folder_id: str, drives: dict[str, str]) -> None:
        try:
            top = await self._read("get_file", fileId=folder_id, fields=_FIELDS)
        except AppError as error:
            if error.status != 404:
                raise
            return
        if top.get("trashed"):
            return
        self.files[top["id"]] = top | {"name": drives.get(top["id"], top["name"])}
        pending, drive_id = [top["id"]], top.get("driveId")
        while batch := pending[:_FOLDERS_AT_ONCE]:
            del pending[:_FOLDERS_AT_ONCE]
            inside = " or ".join(f"'{each}' in parents" for each in batch)
            # Only a member may search a shared drive, though others can be given a folder in it.
            found = await self._search(
                f"({inside}) and trashed = false", drive_id if drive_id in drives else None
            )
            pending += [file["id"] for file in found if file["mimeType"] == _FOLDER]

    async def readers_of(self, file: File) -> Readers:
        if file["id"] not in self._readers:
            self._readers[file["id"]] = await self._sharing_of(file)
        return self._readers[file["id"]]

    async def _sharing_of(self, file: File) -> Readers:
        """Where Drive does not tell, it is for its owners and the connected account alone."""
        permissions = file.get("permissions", [])
        if "driveId" in file:  # there, a listing gives no permissions
            inherits = file.get("hasAugmentedPermissions") is False
            if inherits and not file.get("inheritedPermissionsDisabled") and (parent := self._parent(file)):
                return await self.readers_of(parent)
            try:
                fields = f"nextPageToken,{_SHARING}"
                permissions = await self._all("list_sharing", "permissions", fileId=file["id"], fields=fields)
            except AppError:
                permissions = []
        readers = _readers_in([*permissions, *({"type": "user", **each} for each in file.get("owners", []))])
        return None if readers is None else readers | self.account

    async def path_of(self, file: File, readers: Readers) -> str:
        """It names no folder that one of the file's readers cannot open."""
        names = [file["name"]]
        while len(names) <= _DEEPEST and (parent := self._parent(file)):
            if not _includes(await self.readers_of(parent), readers):
                break
            names.append((file := parent)["name"])
        return "/".join(reversed(names))

    async def content(self, file: File) -> AsyncIterator[bytes]:
        export = _EXPORTS.get(file["mimeType"])
        if not export and int(file.get("size", 0)) > MOST_BYTES:
            raise TooLarge(f"It is larger than the limit of {format_size(MOST_BYTES)}. Split it.")
        action, how = ("export_file", {"mimeType": export[1]}) if export else ("get_file", {"alt": "media"})
        try:
            answer = await self._call(action, fileId=file["id"], **how)
        except AppError as error:
            if "exportSizeLimitExceeded" in str(error):
                raise TooLarge("It is larger than the 10 MB that Drive will export. Split it.") from None
            raise
        yield answer.body

    def _parent(self, file: File) -> File | None:
        return self.files.get(next(iter(file.get("parents", ())), ""))

    async def _search(self, query: str, drive_id: str | None) -> list[File]:
        """Notes the files that are new to it, and returns them."""
        where = {"corpora": "drive" if drive_id else "user", "driveId": drive_id, "pageSize": 1000}
        fields = f"nextPageToken,incompleteSearch,files({_FIELDS})"
        found = await self._all("search_files", "files", q=query, fields=fields, **where)
        new = {file["id"]: file for file in found if file["id"] not in self.files}
        self.files |= new
        return list(new.values())

    async def _all(self, action: str, name: str, **arguments: Any) -> list[dict[str, Any]]:
        rows, token = [], None
        while True:
            page = await self._read(action, **arguments, pageToken=token)
            rows += page.get(name, [])
            self.incomplete |= page.get("incompleteSearch", False)
            if not (token := page.get("nextPageToken")):
                return rows

    async def _read(self, action: str, **arguments: Any) -> dict[str, Any]:
        return dict(json.loads((await self._call(action, **arguments)).body))
