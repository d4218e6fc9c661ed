"""What a source hands to the sync. A connector knows its service, and nothing of the index."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Item:
    key: str
    """Stays the same for as long as the document exists, through renames if it can."""
    path: str
    """Where it lies in its source, as people would name it."""
    title: str = ""
    """If empty, it comes from the contents or the path."""
    suffix: str
    """The format of the contents, as in `.pdf` or `.md`."""
    version: str
    """The contents are fetched only when this differs from the last sync's. All else is updated each time."""
    content: Callable[[], AsyncIterator[bytes]]
    """Called, if at all, before the next item is asked for. A `QuorError` from it skips this item alone."""
    url: str = ""
    modified: datetime | None = None
    readers: frozenset[str] | None = None
    """In lower case: email addresses, and `@domain`s. None means whoever may see the source."""


Listing = AsyncIterator[Item]
"""Every document that the source now holds. Those left out are removed, unless it ends in an error."""
