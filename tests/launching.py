"""Starts the real `quor` without its seconds of imports, as a fork of a process that has done them.

It is the test's own child all the same: it takes signals, can be killed, and ends as Python does.
"""

import atexit
import ctypes
import functools
import inspect
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

_FORKED = (  # how `exec` starts is part of what is tested
    *("serve", "run", "apply", "sessions", "directories", "files", "shell", "approvals", "skills"),
    *("login", "logout", "whoami", "completion", "eval", "admin", "knowledge", "schedule"),
)
_FORKED_OPTIONS = {"stdin", "stdout", "stderr", "text", "cwd", "env"}
_READ_AT_START = re.compile(r"PYTHON|LANG|LC_|LD_|TZ$|TMPDIR$")
_ENVIRONMENT = dict(os.environ)  # before any test has changed it
_PR_SET_CHILD_SUBREAPER = 36


def start_quor(*arguments, fresh=False, **options):
    """Takes the options of `Popen`. With `fresh`, or where a fork would differ, it starts a new Python."""
    command = [sys.executable, "-m", "quor", *map(str, arguments)]
    changed = {name for name, _ in _ENVIRONMENT.items() ^ dict(options.get("env", os.environ)).items()}
    alike = options.keys() <= _FORKED_OPTIONS and not any(map(_READ_AT_START.match, changed))
    testing = "PYTEST_VERSION" in os.environ  # benchmarks measure a start and its memory as users get them
    forked = testing and alike and not fresh and arguments and arguments[0] in _FORKED
    return (_Fork if forked else subprocess.Popen)(command, **options)


def run_quor(*arguments, stdin="", timeout=None, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    check = options.pop("check", False)
    with start_quor(*arguments, text=isinstance(stdin, str), **pipes, **options) as process:
        try:
            output = process.communicate(stdin, timeout)
        finally:
            process.kill()
    done = subprocess.CompletedProcess(process.args, process.returncode, *output)
    if check:
        done.check_returncode()
    return done


class _Fork(subprocess.Popen):
    def _execute_child(self, *values):
        given = inspect.signature(super()._execute_child).bind(*values).arguments
        ends = [given[name] for name in ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")]
        streams = [number if end == -1 else end for number, end in enumerate((ends[0], ends[3], ends[5]))]
        request = {
            "arguments": self.args[3:],
            "folder": os.path.abspath(given["cwd"] or "."),
            "environment": dict(os.environ if given["env"] is None else given["env"]),
        }
        self.pid = _fork(request, streams)
        self._child_created = True
        self._close_pipe_fds(*ends)


def _fork(request, streams):
    server, line = _fork_server()
    try:
        with _adopting():
            socket.send_fds(line, [json.dumps(request).encode()], streams)
            return int(line.recv(20))
    except BaseException as error:  # a late reply must not reach the next test
        _fork_server.cache_clear()
        server.kill()
        error.add_note(f"The fork server said: {server.communicate()[0]}")
        raise


@functools.cache
def _fork_server():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        server = subprocess.Popen(
            [sys.executable, "-m", "tests.fork_server"],
            stdin=theirs,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=Path(__file__).parents[1],
            env=_ENVIRONMENT,
        )
    atexit.register(server.wait)
    atexit.register(ours.close)
    return server, ours


@contextmanager
def _adopting():
    """Only for a moment, or the orphans of a killed server would stay here as zombies."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(0))
