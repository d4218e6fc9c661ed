"""Sessions: their records, the messages and files sent to them, and the turns that work through those."""

from quor.sessions.attachments import Attachments, Upload, UploadLimits
from quor.sessions.leases import Leases
from quor.sessions.queue import MessageText, Queue, QueuedMessage
from quor.sessions.records import PermissionMode, Session, Sessions
from quor.sessions.turn import Turn
from quor.sessions.worker import Worker

__all__ = [
    "Attachments",
    "Leases",
    "MessageText",
    "PermissionMode",
    "Queue",
    "QueuedMessage",
    "Session",
    "Sessions",
    "Turn",
    "Upload",
    "UploadLimits",
    "Worker",
]
