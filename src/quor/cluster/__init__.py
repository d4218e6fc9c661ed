"""The processes that share a deployment: which of them live, what each has claimed, and news between them."""

from quor.cluster.bus import Bus
from quor.cluster.cluster import Cluster, LeaseLost
from quor.cluster.joining import join
from quor.cluster.members import Elsewhere, Member, members_in
from quor.cluster.servers import Claimed, Servers

__all__ = ["Bus", "Claimed", "Cluster", "Elsewhere", "LeaseLost", "Member", "Servers", "join", "members_in"]
