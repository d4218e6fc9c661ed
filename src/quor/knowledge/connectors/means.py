"""What a connector has to work with."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from quor.apps import Apps
from quor.errors import QuorError
from quor.gateway import Access
from quor.knowledge.extraction import Extractor
from quor.knowledge.items import Item
from quor.workspaces import Scratch


@dataclass(frozen=True)
class Means:
    apps: Apps
    access: Access
    """The source's owner's."""
    scratch: Scratch
    extractor: Extractor
    most_bytes: int
    memory: dict[str, Any]
    """As the last whole listing left it. Replace its values, and do not change them in place."""


def is_litter(name: str) -> bool:
    """Hidden files often hold secrets, and the rest are nobody's writing."""
    return name.startswith((".", "~$")) or name in ("node_modules", "__pycache__", "package-lock.json")


def trouble(key: str, path: str, reason: str, url: str = "") -> Item:
    """Puts `reason` among the source's problems. What was read under that key before stays."""

    def content() -> AsyncIterator[bytes]:
        raise QuorError(reason)

    return Item(key=key, path=path, suffix="", version="unread", content=content, url=url)
