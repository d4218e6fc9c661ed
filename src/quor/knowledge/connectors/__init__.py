"""The kinds of source. Each module has a model of its `Options`, and lists its `items`."""

import importlib
from collections.abc import Mapping
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from pydantic import BaseModel, ValidationError

from quor.errors import QuorError
from quor.knowledge.connectors.means import Means
from quor.knowledge.items import Listing
from quor.knowledge.records import Kind

TITLES: dict[Kind, str] = {
    "uploads": "Uploads",
    "folder": "Server folder",
    "git": "Git repository",
    "website": "Website",
    "google-drive": "Google Drive",
    "slack": "Slack",
    "notion": "Notion",
}
APPS: dict[Kind, str] = {"google-drive": "drive", "slack": "slack", "notion": "notion"}
"""The kinds that are read through the App of the same id, and their modules."""


class NoOptions(BaseModel):
    pass


def options_of(kind: Kind) -> type[BaseModel]:
    return NoOptions if kind == "uploads" else _module(kind).Options


def checked(kind: Kind, options: Mapping[str, Any]) -> dict[str, Any]:
    model = options_of(kind)
    try:
        return model.model_validate(options, extra="forbid").model_dump(mode="json")
    except ValidationError as error:
        first = error.errors()[0]
        place, reason = ".".join(map(str, first["loc"])) or "options", first["msg"]
        raise QuorError(f"{place}: {reason.removeprefix('Value error, ').rstrip('.')}.") from None


def name_for(kind: Kind, options: Mapping[str, Any]) -> str:
    if kind in ("git", "website"):
        return str(options["url"]).partition("://")[2].rstrip("/").removesuffix(".git")[:100]
    return PurePosixPath(options["path"]).name if kind == "folder" else TITLES[kind]


def items(kind: Kind, options: Mapping[str, Any], means: Means) -> Listing:
    module, given = _module(kind), (means.apps, means.access) if kind in APPS else (means,)
    listing: Listing = module.items(*given, module.Options.model_validate(checked(kind, options)))
    return listing


def _module(kind: Kind) -> ModuleType:
    return importlib.import_module(f"{__name__}.{APPS.get(kind, kind)}")
