"""The sandbox's first process. It shows the keeper its root folder, and then becomes the guest."""

import ctypes
import os
import socket
import struct
import sys
from contextlib import suppress

ADDRESS = "\0quor-door"  # containers of one Pod share abstract sockets
_SET_DUMPABLE, _SET_SECCOMP, _FILTER, _KILL = 4, 22, 2, 9


def _prctl(*arguments: int) -> None:
    if ctypes.CDLL(None, use_errno=True).prctl(*map(ctypes.c_ulong, (*arguments, 0, 0, 0)[:5])):
        raise OSError(ctypes.get_errno(), f"prctl {arguments[0]} failed")


def main(folder: str, patience: float) -> None:
    with socket.create_server(ADDRESS, family=socket.AF_UNIX) as listener:
        listener.settimeout(patience)
        keeper = listener.accept()[0]
    orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with keeper, theirs:
        socket.send_fds(keeper, [b"."], [root := os.open("/", os.O_PATH), theirs.fileno()])
        os.close(root)
        os.dup2(keeper.fileno(), 0)
        os.dup2(keeper.fileno(), 1)
    for name in [name for name in os.environ if name.startswith("KUBERNETES_") or name == "HOSTNAME"]:
        del os.environ[name]
    sys.executable = os.path.realpath(sys.executable)
    sys.path.insert(0, folder)  # the keeper has filled it by now
    from quor.guest import main as guest
    from quor.guest.tasks import Task, readable
    from quor.sandbox.backends import seccomp

    async def obey() -> None:
        """The keeper sees our processes, but no signal of its own can reach them."""
        while True:
            await readable(orders.fileno())
            if not (order := orders.recv(20)):
                return
            with suppress(ProcessLookupError):
                os.kill(int(order), _KILL)

    steps = ctypes.create_string_buffer(program := seccomp.program())
    header = ctypes.create_string_buffer(struct.pack("HP", len(program) // 8, ctypes.addressof(steps)))
    _prctl(_SET_SECCOMP, _FILTER, ctypes.addressof(header))
    _prctl(_SET_DUMPABLE, 0)  # commands share our user, and could otherwise reach our memory and stream
    Task(obey())
    guest.main()


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
