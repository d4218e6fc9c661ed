"""Runs inside a sandbox: passes one request from stdin to the daemon, which it starts if need be."""

import fcntl
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

FOLDER = Path("/tmp/quor-browser")
SOCKET = FOLDER / "socket"  # not a port, which the pages themselves could reach


def start(sources: dict[str, str]) -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit(
            "Chromium is not available in this sandbox, so use web_fetch. `quor doctor` tells an admin why."
        )
    shutil.rmtree(FOLDER, ignore_errors=True)  # with the profile of one that died
    FOLDER.mkdir()
    for name, source in sources.items():
        (FOLDER / f"{name}.py").write_text(source)
    with socket.socket(socket.AF_UNIX) as listener, open(FOLDER / "log", "wb") as log:
        listener.bind(str(SOCKET))
        listener.listen()
        subprocess.Popen(
            [sys.executable, "-E", "-s", FOLDER / "browser_daemon.py", chromium, str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            env={**os.environ, "TMPDIR": str(FOLDER)},
            start_new_session=True,
        )


def main() -> None:
    given = json.load(sys.stdin)
    with socket.socket(socket.AF_UNIX) as connection:
        with open(FOLDER.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if connection.connect_ex(str(SOCKET)):
                start(given["sources"])
                connection.connect(str(SOCKET))
        try:
            connection.sendall(json.dumps(given["request"]).encode() + b"\n")
            answer = connection.makefile("rb").readline()
        except ConnectionError:
            answer = b""
    if not answer:
        last_words = (FOLDER / "log").read_text(errors="replace").strip().rpartition("\n")[2][:500]
        sys.exit(f"The browser stopped, and its pages are gone. Open the page again. {last_words}".strip())
    sys.stdout.buffer.write(answer)


if __name__ == "__main__":
    main()
