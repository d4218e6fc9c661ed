"""What the deployment gives every turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from quor.accounts import Users
from quor.agent import Budget, Tool
from quor.agent.tools import SearchService
from quor.apps import Apps
from quor.catalogue import Catalogue
from quor.knowledge import Knowledge
from quor.organization import Organization
from quor.sessions.review import Review
from quor.sessions.shelves import Shelves
from quor.usage import Meter


@dataclass(frozen=True)
class Equipment:
    organization: Organization
    catalogue: Catalogue
    users: Users
    apps: Apps
    knowledge: Knowledge
    budget: Budget
    meter_for: Callable[[str | None], Meter]
    shelves: Shelves
    review: Review
    search: SearchService | None
    tools: Sequence[type[Tool]]
    """Those that settings add."""
