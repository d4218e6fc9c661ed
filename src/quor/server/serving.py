"""Runs the server: listens, says where, and drains when it is told to stop."""

import asyncio
import errno
import gc
import getpass
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress

import uvicorn
from fastapi import FastAPI
from pydantic_ai.messages import ModelMessagesTypeAdapter

from quor.cluster import Cluster
from quor.errors import QuorError
from quor.runtime import Runtime, open_runtime
from quor.server.app import create_app
from quor.server.memory import give_back_memory
from quor.server.peers import Peers
from quor.server.stalling import hang_up_on_stalled_readers
from quor.server.state import State, setup_claim
from quor.settings import Settings
from quor.store import new_id
from quor.tasks import running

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
        while await _serve_once(settings, host, listener, tell):
            tell("Other servers took this one for dead. Its sandboxes are stopped, and it joins them anew.")
            for number in (signal.SIGINT, signal.SIGTERM):  # until then there is nothing to drain
                asyncio.get_running_loop().remove_signal_handler(number)


async def _serve_once(
    settings: Settings, host: str, listener: socket.socket, tell: Callable[[str], None]
) -> bool:
    """Under one name. True if it lost its lease, and has not been told to stop."""
    url, port = settings.public_url, listener.getsockname()[1]
    origin, direct = str(url).rstrip("/") if url else None, _direct(host, port)
    async with AsyncExitStack() as stack:
        opening = open_runtime(settings, serving=True, origin=origin or direct, address=direct)
        state = _state_of(runtime := await stack.enter_async_context(opening))
        names = [host, socket.gethostname(), (url and url.host) or "", *settings.allowed_hosts.split(",")]
        server = server_for(
            create_app(state, [name.strip().lower() for name in names if name.strip()], origin)
        )

        def stop(number: int) -> None:
            tell("Stopping. Running commands may finish; turns carry on at the next start.")
            signal.signal(number, signal.SIG_DFL)  # a second signal does not wait
            state.stopping = True
            runtime.servers.drain()
            asyncio.get_running_loop().call_later(settings.stop_delay, close)

        def close() -> None:
            state.closing = server.should_exit = True

        async def close_if_lost() -> None:
            await runtime.servers.lost.wait()
            close()

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop, number)
        if code := state.setup_code if await runtime.users.needs_setup() else None:
            await stack.enter_async_context(runtime.servers.claim(setup_claim(code)))
        tell(greeting(host, port, origin, code))
        async with running(_warm_up(runtime), close_if_lost(), give_back_memory()):
            # uvicorn closes what it is given, and a server that joins anew needs the port still.
            await server.serve([copy := listener.dup()])
            copy.close()
            if state.stopping:
                listener.close()
    return not state.stopping


def _state_of(runtime: Runtime) -> State:
    state = State(runtime)
    if isinstance(cluster := runtime.servers, Cluster):
        state.peers = Peers(cluster, runtime.vault)
        state.throttle.on_failure = lambda *who: cluster.bus.send("failed login", *who, new_id())
        cluster.bus.on("failed login", lambda account, address, _: state.throttle.note(account, address))
    return state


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
    hang_up_on_stalled_readers(listener)
    return listener


async def _warm_up(runtime: Runtime) -> None:
    """Libraries put off seconds of work until their first use, and a user should not wait for that."""
    runtime.gateway.registries()
    ModelMessagesTypeAdapter.rebuild()
    with suppress(QuorError):  # the first turn will report it
        spec = await runtime.catalogue.find(None)
        if not spec.local:
            await runtime.catalogue.open(spec, lambda status: None)
    gc.freeze()  # the libraries stay for good, so no collection need walk through them
