"""Sessions: their records, the messages that wait in them, and the turns that work through those."""

from quor.sessions.leases import Leases
from quor.sessions.records import Session, Sessions
from quor.sessions.turn import Turn

__all__ = ["Leases", "Session", "Sessions", "Turn"]
