"""Drive, in the stand-in for Google. Its handlers are named as in the discovery document."""

import hashlib
import itertools
import mimetypes
import re

from tests.fakes.google_errors import find, refusal

GOOGLE = "application/vnd.google-apps."
FOLDER = f"{GOOGLE}folder"
_TERM = re.compile(
    r"(?P<field>\w+) (?P<test>contains|!?=) (?:'(?P<value>(?:[^'\\]|\\.)*)'|(?P<flag>true|false))"
    r"|'(?P<parent>[\w-]+)' in parents"
)


class Drive:
    def __init__(self, me):
        self.me = me
        self.files, self.contents, self.sharing, self.comments, self.drives = {}, {}, {}, {}, {}
        self.secretive = set()  # files whose sharing the user may not see
        self.incomplete = False
        self._serial = itertools.count(1)

    def add(self, name, content=b"", parent=None, kind=None, owner=None):
        """For one of Google's own types, `content` is a dict of its exports by their media types."""
        key = f"file-{next(self._serial)}"
        kind = kind or mimetypes.guess_type(name)[0] or "application/octet-stream"
        file = {"id": key, "name": name, "mimeType": kind, "parents": [parent or "root"], "trashed": False}
        self.files[key] = file | {"webViewLink": f"https://drive.google.com/file/d/{key}/view"}
        self.sharing[key], self.comments[key] = [], []
        if drive_id := self.files.get(parent, {}).get("driveId"):
            self.files[key]["driveId"] = drive_id
        else:
            self.files[key]["owners"] = [{"emailAddress": owner or self.me}]
        self.write(key, content)
        return key

    def add_drive(self, name):
        key = self.add("Drive", kind=FOLDER)  # as files.get names it
        del self.files[key]["owners"], self.files[key]["parents"]
        self.files[key]["driveId"], self.drives[key] = key, name
        self.share(key, "user", emailAddress=self.me)
        return key

    def write(self, key, content):
        self.contents[key], file = content, self.files[key]
        file["modifiedTime"] = f"2026-04-01T09:00:00.{next(self._serial):06}Z"
        if not file["mimeType"].startswith(GOOGLE):
            file |= {"size": str(len(content)), "md5Checksum": hashlib.md5(content).hexdigest()}

    def share(self, key, type, role="reader", **more):
        self.sharing[key].append({"id": f"p{next(self._serial)}", "type": type, "role": role, **more})
        return self.sharing[key][-1]

    def _above(self, key):
        return next((each for each in self.files[key].get("parents", ()) if each in self.files), None)

    def _permissions(self, key):
        above = not self.files[key].get("inheritedPermissionsDisabled") and self._above(key)
        return self.sharing[key] + (self._permissions(above) if above else [])

    def _seen(self, key):
        file, above = dict(self.files[key]), self._above(key)
        file["trashed"] |= bool(above and self._seen(above)["trashed"])
        if "driveId" in file:
            file["hasAugmentedPermissions"] = bool(self.sharing[key])
        elif key not in self.secretive:
            file["permissions"] = self._permissions(key)
        return file

    def _key(self, asked):
        key = asked.given["fileId"]
        hidden = "driveId" in find(self.files, key) and asked.given.get("supportsAllDrives") != "true"
        return find({} if hidden else self.files, key)["id"]

    def _fits(self, file, query):
        def truth(term):
            if term["parent"]:
                return f" {term['parent'] in file.get('parents', ())} "
            wanted = term["flag"] == "true" if term["flag"] else re.sub(r"\\(.)", r"\1", term["value"])
            held = f"{file['name']} {self.contents[file['id']]}" if term["field"] == "fullText" else None
            held = held or file[term["field"]]
            if term["test"] == "contains":
                return f" {wanted.lower() in held.lower()} "
            return f" {(held == wanted) == (term['test'] == '=')} "

        logic = _TERM.sub(truth, query)
        if not re.fullmatch(r"(True|False|and|or|not|[() ])+", logic):
            raise refusal(400, "invalid", "Invalid Value")
        return eval(logic)

    def about_get(self, asked):
        return {"user": {"emailAddress": self.me}}

    def drives_list(self, asked):
        return asked.page("drives", [{"id": key, "name": name} for key, name in self.drives.items()])

    def files_list(self, asked):
        given = asked.given
        shared = given.get("includeItemsFromAllDrives") == given.get("supportsAllDrives") == "true"
        if (given.get("corpora") == "drive") != ("driveId" in given) or ("driveId" in given and not shared):
            raise refusal(403, "invalid", "driveId goes with corpora=drive and includeItemsFromAllDrives.")
        files = [self._seen(key) for key in self.files if key not in self.drives]
        if not (shared and given.get("corpora") == "allDrives"):
            files = [each for each in files if each.get("driveId") == given.get("driveId")]
        files = [each for each in files if self._fits(each, given.get("q", "True"))]
        return asked.page("files", files) | {"incompleteSearch": self.incomplete}

    def files_get(self, asked):
        file = self._seen(self._key(asked))
        if asked.given.get("alt") != "media":
            return file
        if file["mimeType"].startswith(GOOGLE):
            raise refusal(403, "fileNotDownloadable", "Only files with binary content can be downloaded.")
        return self.contents[file["id"]]

    def files_export(self, asked):
        exports = find(self.contents, asked.given["fileId"])
        if not isinstance(exports, dict) or asked.given["mimeType"] not in exports:
            raise refusal(400, "badRequest", "The requested conversion is not supported.")
        if len(content := exports[asked.given["mimeType"]]) > 10 << 20:
            raise refusal(403, "exportSizeLimitExceeded", "This file is too large to be exported.")
        return content

    def files_create(self, asked):
        (parent,) = asked.body.get("parents", [None])
        kind = asked.body.get("mimeType", asked.media_type)
        return self._seen(self.add(asked.body.get("name", "Untitled"), asked.media or b"", parent, kind))

    def files_copy(self, asked):
        new = self.files[key := self._key(asked)] | asked.body
        return self._seen(self.add(new["name"], self.contents[key], new["parents"][0], new["mimeType"]))

    def files_update(self, asked):
        file = self.files[key := self._key(asked)]
        file |= asked.body
        if "addParents" in asked.given:
            file["parents"] = [asked.given["addParents"]]
        if asked.media is not None:
            self.write(key, asked.media)
        return self._seen(key)

    def files_delete(self, asked):
        del self.files[self._key(asked)]

    def permissions_list(self, asked):
        if (key := self._key(asked)) in self.secretive:
            raise refusal(
                403, "insufficientFilePermissions", "The user does not have sufficient permissions."
            )
        return asked.page("permissions", self._permissions(key))

    def permissions_create(self, asked):
        return self.share(self._key(asked), **asked.body)

    def permissions_delete(self, asked):
        sharing = self.sharing[self._key(asked)]
        sharing.remove(find({each["id"]: each for each in sharing}, asked.given["permissionId"]))

    def comments_list(self, asked):
        return asked.page("comments", find(self.comments, asked.given["fileId"]))

    def comments_create(self, asked):
        find(self.comments, asked.given["fileId"]).append(
            comment := {"id": f"c{next(self._serial)}", **asked.body}
        )
        return comment
