"""Runs the server: listens, says where, and drains when it is told to stop."""

import asyncio
import errno
import getpass
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn
from fastapi import FastAPI

from quor.errors import QuorError
from quor.runtime import Runtime, open_runtime
from quor.server.app import create_app
from quor.server.state import State
from quor.settings import Settings

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_EVERYWHERE = ("0.0.0.0", "::")


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn would raise the signal again as it ends, before our turns have drained


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="wsproto",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    return _Server(config)


async def serve(settings: Settings, host: str, port: int, tell: Callable[[str], None]) -> None:
    with _listen(host, port) as listener:
        url, port = settings.public_url, listener.getsockname()[1]
        origin = str(url).rstrip("/") if url else None
        async with open_runtime(settings, serving=True, origin=origin or _direct(host, port)) as runtime:
            state = State(runtime)
            names = [host, socket.gethostname(), (url and url.host) or "", *settings.allowed_hosts.split(",")]
            app = create_app(state, [name.strip().lower() for name in names if name.strip()], origin)
            server = server_for(app)

            def stop(number: int) -> None:
                tell("Stopping. Running commands may finish; turns carry on at the next start.")
                signal.signal(number, signal.SIG_DFL)  # a second signal does not wait
                state.stopping = True
                asyncio.get_running_loop().call_later(settings.stop_delay, close)

            def close() -> None:
                state.closing = server.should_exit = True

            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
            code = state.setup_code if await runtime.users.needs_setup() else None
            tell(greeting(host, port, origin, code))
            warming = asyncio.create_task(_warm_up(runtime))
            await server.serve([listener])
            warming.cancel()


def greeting(host: str, port: int, origin: str | None, code: str | None) -> str:
    direct = _direct(host, port)
    link = origin or direct
    lines = [f"Quor Sandbox is running at {link}" + (f" (listening on {direct})" if origin else "")]
    if code:  # after the #, so that it reaches no proxy's log
        lines += [
            "",
            f"To create the admin's account, open {link}/setup#{code}",
            f"The one-time code is {code}",
        ]
    connection = os.environ.get("SSH_CONNECTION", "").split()
    if len(connection) == 4 and host in _LOOPBACK and not origin:
        ssh_port = "" if connection[3] == "22" else f" -p {connection[3]}"
        forward = f"{port}:{direct.removeprefix('http://')}"
        tunnel = f"ssh -N -L {forward}{ssh_port} {getpass.getuser()}@{connection[2]}"
        lines += ["", f"You are connected over SSH. On your own computer, first run: {tunnel}"]
    return "\n".join(lines)


def _direct(host: str, port: int) -> str:
    name = socket.gethostname() if host in _EVERYWHERE else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise QuorError(
                f"Port {port} is in use; Quor may be running already. Pick another with --port."
            ) from None
        raise QuorError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Check --host and --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # inherited by each connection
    return listener


async def _warm_up(runtime: Runtime) -> None:
    """A provider's library takes seconds to import, and the first message should not wait for that."""
    runtime.gateway.registries()
    with suppress(QuorError):  # the first turn will report it
        spec = await runtime.catalogue.find(None)
        if not spec.local:
            await runtime.catalogue.open(spec, lambda status: None)
