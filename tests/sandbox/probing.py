"""Ways to try things in a sandbox, for any backend."""

import time

_ATTEMPT = """
import ctypes, fcntl, os, socket, sys, termios
def c(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) < 0:
        raise OSError(ctypes.get_errno(), name)
try:
    exec(sys.argv[1])
except OSError as error:
    sys.exit(error.errno)
"""


async def attempt(sandbox, statement):
    """0, or the number of the error with which the statement failed."""
    result = await sandbox.run(["python", "-c", _ATTEMPT, statement])
    assert not result.stderr
    return result.status


async def read_all(stream):
    data = bytearray()
    while received := await stream.receive():
        data += received[1]
    return bytes(data)


async def shout(stream, sandbox):
    await stream.send((await read_all(stream)).upper())


def until(condition):
    """The test's own time limit ends the wait."""
    while not condition():
        time.sleep(0.05)
