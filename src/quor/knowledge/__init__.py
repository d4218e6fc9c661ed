"""Company knowledge: sources, their sync, and search."""

from quor.knowledge.knowledge import Knowledge
from quor.knowledge.oversight import OverseenSource
from quor.knowledge.records import (
    DocumentListing,
    Kind,
    KnowledgeAnswer,
    KnowledgeDocument,
    KnowledgeHit,
    KnowledgeSource,
    Scope,
    WholeDocument,
    link_to,
)
from quor.knowledge.uploads import KnowledgeLimits

__all__ = [
    "DocumentListing",
    "Kind",
    "Knowledge",
    "KnowledgeAnswer",
    "KnowledgeDocument",
    "KnowledgeHit",
    "KnowledgeLimits",
    "KnowledgeSource",
    "OverseenSource",
    "Scope",
    "WholeDocument",
    "link_to",
]
