"""Does once what every start of `quor` would do, then forks the real command for each request.

`tests.launching` is the other end, on standard input.
"""

import gc
import importlib
import json
import os
import runpy
import socket
import sys

from tests.rigging import rig

MODULES = (
    "quor.cli.apply",
    "quor.cli.eval",
    "quor.cli.group",
    "quor.cli.run",
    "quor.cli.serve",
    "quor.cli.sessions",
    "httpcore2",
    # The rest would load at the first turn.
    "quor.models.chat",
    "quor.models.client",
    "quor.models.fenced_model",
    "pydantic_ai.providers.openai_compatible",
    "quor.sandbox.backends.bubblewrap",
    "openai.resources.chat.chat",
    "genai_prices.data",
    "anyio._backends._asyncio",
)


def prepare():
    gc.disable()
    for name in MODULES:
        importlib.import_module(name)
    importlib.import_module("quor.server.api").api_routes()
    importlib.import_module("pydantic_ai.messages").ModelMessagesTypeAdapter.rebuild()
    registries = importlib.import_module("quor.gateway.registries")
    registries._ask = importlib.import_module("tests.registry_answers").ask_once
    registries.discover_registries()
    bundle = importlib.import_module("quor.trust").host_bundle()
    importlib.import_module("quor.gateway.provisions").authorities_in(bundle)
    importlib.import_module("quor.apps.registry").catalogue()
    migrated = importlib.import_module("tests.migrated")
    migrated.SQLite.migrate = migrated.migrate_from_copy
    migrated.empty_database()
    gc.freeze()  # or each fork's collections would copy all this memory
    gc.enable()


def serve():
    """Returns only in a fork. Its parent has gone by the time of the reply, so the test has adopted it."""
    with socket.socket(fileno=os.dup(0)) as line:
        while True:
            request, streams, *_ = socket.recv_fds(line, 1 << 20, 3)
            if not request:
                os._exit(0)
            reading, writing = os.pipe()
            if not (parent := os.fork()):
                if child := os.fork():
                    os.write(writing, str(child).encode())
                    os._exit(0)
                os.close(reading)
                os.close(writing)
                return json.loads(request), streams
            os.waitpid(parent, 0)
            for descriptor in (*streams, writing):
                os.close(descriptor)
            with open(reading, "rb", buffering=0) as pid:
                line.send(pid.read(20))


def become(request, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdout.reconfigure(line_buffering=sys.stdout.isatty())
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    sys.argv[1:] = request["arguments"]
    rig()
    runpy.run_module("quor", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    prepare()
    become(*serve())
