"""serve_app live|shared PATH keeps an app running, and prints a line of JSON whenever there is news.

PATH can also be `port:N`, for a server that somebody else started.
"""

import collections
import functools
import itertools
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from quor.deliverables.inside import app_folder
from quor.deliverables.inside.app_folder import Recipe
from quor.deliverables.inside.listeners import MARK, listeners
from quor.deliverables.inside.static_site import serve_files

START_SECONDS, PREPARE_SECONDS, POLL_SECONDS, MOST_WATCHED = 60, 600, 0.1, 5000
PREPARED = Path.home() / ".quor/prepared"
# A server may write these as it runs, and must not be restarted for it.
DATA = re.compile(r"\.(json|jsonl|csv|tsv|txt|log|pid|tmp|png|jpe?g|pdf|xlsx|(db|sqlite3?)(-\w+)?)$")
COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Failure(Exception):
    pass


class Command:
    def __init__(self, script: str, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.script, self.mark = script, os.urandom(6).hex()
        path = f"{folder}/node_modules/.bin:{os.environ['PATH']}"
        self.process = subprocess.Popen(
            ["bash", "-c", script],
            cwd=folder,
            env={**os.environ, "PORT": str(self.port), "PATH": path, "NO_COLOR": "1", MARK: self.mark},
            stdin=subprocess.PIPE,  # some development servers leave when it closes
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._output: collections.deque[bytes] = collections.deque(maxlen=30)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def await_port(self, fixed: int) -> int:
        """The one that it was given or declared, or failing that, whichever it chooses."""
        began = time.monotonic()
        chosen_at = None
        while time.monotonic() - began < START_SECONDS:
            ended = self.process.poll() is not None
            found = listeners()
            if any(each.port == (fixed or self.port) for each in found):
                return fixed or self.port
            if own := [each.port for each in found if each.mark == self.mark]:
                chosen_at = chosen_at or time.monotonic()
                if time.monotonic() - chosen_at > 0.5:
                    return own[0]
            elif ended:
                raise self.failure(f"ended with status {self.process.returncode}, and listens on no port")
            time.sleep(0.03)
        raise self.failure(f"did not listen on $PORT within {START_SECONDS} s")

    def finish(self) -> None:
        try:
            if status := self.process.wait(PREPARE_SECONDS):
                raise self.failure(f"ended with status {status}")
        except subprocess.TimeoutExpired:
            raise self.failure(f"did not finish in {PREPARE_SECONDS} s") from None

    def failure(self, what: str) -> Failure:
        self.stop()
        self._reader.join(1)
        said = COLOURS.sub("", b"".join(self._output).decode(errors="replace")).strip()[-3000:]
        return Failure(f"`{self.script[:200]}` {what}.\n{said}".strip())

    def stop(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _read(self) -> None:
        assert self.process.stdout
        while line := self.process.stdout.readline(2000):
            self._output.append(line)


def tell(status: str, port: int = 0, problem: str = "") -> None:
    print(json.dumps({"status": status, "port": port, "problem": problem}), flush=True)


def stamps(app: Path, recipe: Recipe) -> dict[Path, int]:
    """Of the files whose change the app would not show by itself."""
    found = {}
    with suppress(OSError):
        if recipe.hot:
            files = [app / app_folder.MANIFEST]
        else:
            files = [*itertools.islice(app_folder.walk(app), MOST_WATCHED)] or app_folder.files_of(app)
        for file in files:
            if not (recipe.start and DATA.search(file.name)) or file.name == app_folder.MANIFEST:
                found[file] = file.stat().st_ctime_ns
    return found


def await_change(
    app: Path, recipe: Recipe, before: dict[Path, int], command: Command | None, port: int
) -> None:
    while True:
        began = time.monotonic()
        if stamps(app, recipe) != before:
            return
        if command and command.process.poll() is not None and port not in [e.port for e in listeners()]:
            raise command.failure(f"stopped with status {command.process.returncode}")
        time.sleep(max(POLL_SECONDS, 10 * (time.monotonic() - began)))


def live(app: Path) -> None:
    static_port = functools.cache(serve_files)
    while True:
        command, recipe = None, Recipe()
        try:
            if not app_folder.is_app(app):
                raise Failure(f"{app.name} is not there, or is not an app.")
            recipe = app_folder.recipe_of(app)
            before = stamps(app, recipe)
            if recipe.start:
                tell("starting")
                port = (command := Command(recipe.start, app)).await_port(recipe.port)
            else:
                port = static_port(app / recipe.static)
            tell("ready", port)
            await_change(app, recipe, before, command, port)
        except (Failure, app_folder.BadManifest) as error:
            before = stamps(app, Recipe())
            tell("failed", problem=str(error))
            await_change(app, Recipe(), before, None, 0)
        if command:
            command.stop()


def shared(app: Path) -> None:
    recipe = app_folder.recipe_of(app)
    if not PREPARED.exists():
        for script in filter(None, (recipe.install, recipe.build)):
            Command(script, app).finish()
        PREPARED.parent.mkdir(exist_ok=True)
        PREPARED.touch()
    if recipe.start and not recipe.static:
        tell("ready", port := (command := Command(recipe.start, app)).await_port(recipe.port))
        while command.process.poll() is None or port in [each.port for each in listeners()]:
            time.sleep(0.5)
        raise command.failure(f"stopped with status {command.process.returncode}")
    if app.is_dir() and not (app / recipe.static / "index.html").is_file():
        raise Failure(
            f"There is no {Path(recipe.static, 'index.html')} to serve. Check {app_folder.MANIFEST}."
        )
    tell("ready", serve_files(app / recipe.static))
    signal.pause()


def follow(port: int) -> None:
    before: object = ()
    while True:
        listener = next((each for each in listeners() if each.port == port), None)
        now = listener and (listener, stamps(Path(listener.folder), Recipe(start=listener.command)))
        if now != before and listener:
            tell("ready", port)
        elif now != before:
            tell("failed", problem=f"Nothing listens on port {port}. Ask for the server to be started again.")
        before = now
        time.sleep(3 * POLL_SECONDS)


if __name__ == "__main__":
    try:
        if sys.argv[2].startswith("port:"):
            follow(int(sys.argv[2].removeprefix("port:")))
        (live if sys.argv[1] == "live" else shared)(Path(sys.argv[2]).absolute())
    except (Failure, app_folder.BadManifest) as failure:
        tell("failed", problem=str(failure))
