"""The gateway's throughput, and what it adds to a request: python -m benchmarks.gateway

The real gateway and sandbox, with curl inside. The origin is a process of its own on loopback, on the same
cores, and the same curl run on the host gives the figures with no gateway.
"""

import asyncio
import multiprocessing
import os
import socket
import ssl
import statistics
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import trustme

from quor.gateway import NewCredential, Policy
from quor.runtime import open_runtime
from quor.settings import load_settings

MEGABYTES = 500
REQUESTS = 2000
BLOCK = os.urandom(1_000_000)


def serve(listener: socket.socket, context: ssl.SSLContext) -> None:
    def answer(connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if connection.recv(1, socket.MSG_PEEK) == b"\x16":
            connection = context.wrap_socket(connection, server_side=True)
        with connection, suppress(OSError):
            while request := connection.recv(65536):
                if b"/large" not in request:
                    connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
                    continue
                connection.sendall(
                    b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (MEGABYTES * len(BLOCK))
                )
                for _ in range(MEGABYTES):
                    connection.sendall(BLOCK)

    while True:
        threading.Thread(target=answer, args=(listener.accept()[0],), daemon=True).start()


def script(origin: str) -> str:
    downloads = f"curl -fsS -o /dev/null -w '%{{speed_download}} ' '{origin}/large?[1-3]'"
    return f"{downloads} && curl -fsS -w '%{{time_total}} ' '{origin}/small?[1-{REQUESTS}]'"


def medians(output: bytes) -> tuple[float, float]:
    """MB/s, and milliseconds a request."""
    figures = list(map(float, output.split()))
    return statistics.median(figures[:3]) / 1e6, statistics.median(figures[3:]) * 1000


async def measure(place: str) -> None:
    async with open_runtime(load_settings()) as runtime:
        gateway = runtime.gateway
        session = await runtime.sessions.create(None, None, "unattended", None)
        sandbox = await runtime.places.workspace(session).sandbox()
        ways = (
            ("Tunnelled TLS", "https", place),
            ("Plain HTTP", "http", place),
            ("Opened TLS", "https", f"GET {place}"),
            ("Opened TLS, with a credential to mask", "https", f"GET {place}"),
        )
        for name, scheme, rule in ways:
            if "credential" in name:
                await gateway.credentials.add(
                    NewCredential(name="Key", rule=rule, secret=os.urandom(20).hex())
                )
            await gateway.set_policy(Policy(private_services=[rule]), None)
            command = script(f"{scheme}://{place}")
            result = await sandbox.run(command, timeout=600)
            assert result.status == 0, result.stderr
            speed, wait = medians(result.stdout)
            direct_speed, direct_wait = medians(subprocess.check_output(["bash", "-c", command]))
            print(
                f"{name}: {speed:.0f} MB/s (target 200; {direct_speed:.0f} with no gateway), "
                f"{wait - direct_wait:.2f} ms added to a request (target 3)"
            )


def main() -> None:
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        authority.cert_pem.write_to_path(bundle := str(Path(home, "origin.pem")))
        os.environ.update(QUOR_HOME=home, SSL_CERT_FILE=bundle, CURL_CA_BUNDLE=bundle, no_proxy="*")
        multiprocessing.get_context("fork").Process(
            target=serve, args=(listener, context), daemon=True
        ).start()
        asyncio.run(measure(f"127.0.0.1:{listener.getsockname()[1]}"))


if __name__ == "__main__":
    main()
