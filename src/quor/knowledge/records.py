"""What callers are told of sources, documents and searches."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal["uploads", "folder", "git", "website", "google-drive", "slack", "notion"]
Scope = Literal["private", "group", "organization"]


class _Record(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class KnowledgeSource(_Record):
    """Its counts take in only what the caller may read."""

    id: str
    name: str
    kind: Kind
    scope: Scope
    group_ids: list[str]
    owner_id: str | None
    editable: bool
    """The caller may rename it, share it and upload to it."""
    removable: bool
    """The caller may sync it and delete it."""
    state: Literal["idle", "waiting", "reading", "embedding"]
    """While it is `embedding`, all its text can already be searched."""
    paused: bool = False
    """By an admin: it is not synced, and takes no uploads."""
    synced_at: datetime | None
    documents: int = 0
    problems: int = 0
    """Files that could not be read."""
    failed: bool
    """The last sync stopped early."""
    problem: str = ""
    """Why. This field and those below are filled only if it is `editable`."""
    options: dict[str, Any] = {}
    done: int | None = None
    """Files so far when `reading`, passages when `embedding`."""
    total: int | None = None


class KnowledgeDocument(_Record):
    id: str
    source_id: str
    source: str
    """The source's name."""
    kind: Kind
    path: str
    title: str
    url: str
    """Of the original, if it has one. Always http or https."""
    modified_at: datetime | None
    problem: str
    """Why the last sync could not read it."""


class Passage(_Record):
    number: int
    """From 1."""
    place: str
    """Its page, slide, sheet or heading."""
    text: str


class WholeDocument(KnowledgeDocument):
    passages: list[Passage]
    """In order, they are all its text."""


class DocumentListing(_Record):
    documents: list[KnowledgeDocument]
    total: int


class KnowledgeHit(KnowledgeDocument):
    passage: int
    place: str
    text: str
    score: float
    """Only for comparing with the other hits of the same search."""


class KnowledgeAnswer(_Record):
    hits: list[KnowledgeHit]
    note: str = ""
    """Says so if some or all of the search was by full text alone, and why."""


def link_to(document_id: str, passage: int | str | None = None) -> str:
    """Where the page shows it."""
    return f"/knowledge/documents/{document_id}" + (f"?passage={passage}" if passage else "")
