"""The processes that share a deployment: which of them live, what each has claimed, and news between them."""

from quor.cluster.joining import join
from quor.cluster.servers import Claimed, Servers

__all__ = ["Claimed", "Servers", "join"]
