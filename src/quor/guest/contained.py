"""Starts the guest in a container, and shields it from the commands that share its user."""

import os

READY = b"quor: the guest is ready\n"
_SET_DUMPABLE = 4


def shield() -> None:
    """No other process of this user can then trace this one, or open its memory or its descriptors."""
    import ctypes

    if ctypes.CDLL(None, use_errno=True).prctl(_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "prctl")


def main() -> None:
    from . import main as guest  # first, since it opens a file in /proc that the shield makes root's

    shield()
    os.environ.clear()  # the image and the engine add variables of their own
    os.write(2, READY)
    guest.main()
