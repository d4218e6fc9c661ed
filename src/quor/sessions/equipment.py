"""What the deployment gives every turn."""

from dataclasses import dataclass

from quor.agent import Budget
from quor.agent.tools import SearchService
from quor.catalogue import Catalogue
from quor.sessions.review import Review
from quor.sessions.shelves import Shelves


@dataclass(frozen=True)
class Equipment:
    catalogue: Catalogue
    budget: Budget
    shelves: Shelves
    review: Review
    search: SearchService | None
    image_model: str | None
