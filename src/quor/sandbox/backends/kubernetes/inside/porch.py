"""Waits for the one connection that brings the secret, takes our code from it, and becomes the keeper.

The Pod knows only the secret's hash, and nothing listens by the time that a command runs.
"""

import hashlib
import importlib
import json
import os
import select
import socket
import sys
import time


def admit(port: int, digest: str, patience: float) -> socket.socket:
    deadline = time.monotonic() + patience
    both = socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both else socket.AF_INET
    callers: dict[socket.socket, bytes] = {}
    with socket.create_server(("", port), family=family, dualstack_ipv6=both) as listener:
        while (left := deadline - time.monotonic()) > 0:
            for each in select.select([listener, *callers], [], [], left)[0][:1]:
                if each is listener:
                    callers[listener.accept()[0]] = b""
                    if len(callers) > 64:
                        del callers[next(iter(callers))]
                    continue
                try:
                    more = each.recv(32 - len(callers[each]))
                except OSError:
                    more = b""
                callers[each] += more
                if hashlib.sha256(callers[each]).hexdigest() == digest:
                    return each
                if not more or len(callers[each]) == 32:
                    del callers[each]
                    each.close()
    sys.exit("No server connected.")


def main(port: int, digest: str, answer: str, patience: float, folder: str) -> None:
    with admit(port, digest, patience) as line:
        for name, value in (("NODELAY", 1), ("KEEPIDLE", 15), ("KEEPINTVL", 5), ("KEEPCNT", 9)):
            line.setsockopt(socket.IPPROTO_TCP, getattr(socket, f"TCP_{name}"), value)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        line.sendall(answer.encode())
        size = int.from_bytes(line.recv(4, socket.MSG_WAITALL))
        for path, source in json.loads(line.recv(size, socket.MSG_WAITALL)).items():
            os.makedirs(os.path.dirname(f"{folder}/{path}"), exist_ok=True)
            with open(f"{folder}/{path}", "w", encoding="utf-8") as file:
                file.write(source)
        os.dup2(line.fileno(), 0)
        os.dup2(line.fileno(), 1)
    sys.path.insert(0, folder)
    importlib.import_module("quor.sandbox.backends.kubernetes.inside.keeper").main()


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
