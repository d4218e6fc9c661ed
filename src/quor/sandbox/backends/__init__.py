"""A backend starts the guest, hands back its stream, enforces limits and stops it. Nothing more."""

from quor.sandbox.backends.bubblewrap import launch
from quor.sandbox.backends.instance import Instance
from quor.sandbox.backends.storage import delete_storage

__all__ = ["Instance", "delete_storage", "launch"]
