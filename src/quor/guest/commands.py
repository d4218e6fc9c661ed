"""Runs commands, reaps orphans and kills whole process trees."""

from __future__ import annotations

import errno
import fcntl
import os
import resource

from . import wire
from .places import WORKSPACE
from .tasks import Gate, Task, readable, writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Container, Sequence

    from .link import Stream
else:
    import _signal as signal  # `signal` would import `enum`

# A command's processes are marked with its stream number, held in how far the soft limit on resident
# memory lies below the highest. Linux and gVisor ignore that limit, and unlike a process group or a variable
# it outlives setsid, `env -i` and a double fork.
_MARK = resource.RLIMIT_RSS
_HARD = resource.getrlimit(_MARK)[1]
_HIGHEST = _HARD if _HARD >= 0 else 1 << 62
# Outside a terminal, nobody is there to page, edit or type a password.
UNATTENDED = {"TERM": "dumb", "PAGER": "cat", "GIT_EDITOR": "true", "GIT_TERMINAL_PROMPT": "0"}
# Python ignores the first two. Whatever started the server, such as nohup, may have ignored the others.
_RESTORED = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP)

_running: dict[int, Command] = {}


async def reap() -> None:
    wakeups, notifier = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(notifier, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a first process is immune to what it does not handle
    while True:
        await readable(wakeups)
        os.read(wakeups, 4096)
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if command := _running.pop(child[0], None):
                    code = os.waitstatus_to_exitcode(child[1])
                    command.status = code if code >= 0 else 128 - code
                    command.exited.open()
        except ChildProcessError:
            pass


class Command:
    def __init__(self, mark: int) -> None:
        self.mark = _HIGHEST - mark
        self.status: int | None = None
        self.exited = Gate()

    def start(
        self, request: wire.Fields, actions: Sequence[tuple[object, ...]], without: Container[str] = ()
    ) -> None:
        environment = {name: value for name, value in os.environ.items() if name not in without}
        environment.update(item.partition("=")[::2] for item in request.all("env"))
        resource.setrlimit(_MARK, (self.mark, _HARD))
        _set_oom_score(b"1000")  # inherited, so that when memory runs out the guest is the last to go
        try:
            program, arguments = request.text("arg"), request.all("arg")
            pid = os.posix_spawnp(
                program, arguments, environment, file_actions=actions, setsid=True, setsigdef=_RESTORED
            )
        finally:
            _set_oom_score(_OWN_OOM_SCORE)
            resource.setrlimit(_MARK, (_HIGHEST, _HARD))  # under gVisor, a container's meter shares ours
        _running[pid] = self

    def kill(self) -> None:
        """Repeats until a pass finds nobody new, since a process can fork while it is being found."""
        killed: set[int] = set()
        while found := {pid for pid in _processes() if pid not in killed and self._kill_if_marked(pid)}:
            killed |= found

    def _kill_if_marked(self, pid: int) -> bool:
        try:
            if _running.get(pid) is not self and resource.prlimit(pid, _MARK)[0] != self.mark:
                return False
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            return False
        return True


def _processes() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]


async def run(stream: Stream, request: wire.Fields) -> bytes:
    """Ends when the command's own process does; what it left in the background lives on."""
    command = Command(stream.number)
    os.chdir(os.path.join(WORKSPACE, request.text("cwd")))
    stdin, stdout = os.pipe(), os.pipe()
    stderr = stdout if "merge" in request else os.pipe()
    outputs = {stderr[0]: wire.STDERR, stdout[0]: wire.DATA}
    try:
        ends = enumerate((stdin[0], stdout[1], stderr[1]))
        command.start(request, [(os.POSIX_SPAWN_DUP2, source, target) for target, source in ends])
    except OSError as error:
        for descriptor in {*stdin, *stdout, *stderr}:
            os.close(descriptor)
        if error.errno in (errno.EAGAIN, errno.ENOMEM):
            raise
        reason = "command not found" if error.errno == errno.ENOENT else error.strerror
        await stream.send(os.fsencode(f"{request.text('arg')}: {reason}\n"), wire.STDERR)
        return wire.pack(status=127 if error.errno == errno.ENOENT else 126)
    for descriptor in {stdin[0], stdout[1], stderr[1]}:
        os.close(descriptor)
    pumps = [Task(_feed(stream, stdin[1])), *(Task(_forward(stream, *pipe)) for pipe in outputs.items())]
    pumps.append(Task(_kill_when_told(stream, command)))
    try:
        while command.status is None:
            await command.exited
        for pump in pumps:
            pump.cancel()
        for pipe, kind in outputs.items():
            await stream.send(_read_waiting(pipe, fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)) or b"", kind)
        return wire.pack(status=command.status)
    except GeneratorExit:
        command.kill()
        raise
    finally:
        for pump in pumps:
            pump.cancel()
        for pipe in outputs:
            Task(_discard(pipe))


async def _kill_when_told(stream: Stream, command: Command) -> None:
    while "kill" not in await stream.note():
        pass
    command.kill()


def _set_oom_score(score: bytes) -> None:
    os.pwrite(_OOM_SCORE_FILE, score, 0)


_OOM_SCORE_FILE = os.open("/proc/self/oom_score_adj", os.O_RDWR)
_OWN_OOM_SCORE = os.read(_OOM_SCORE_FILE, 16)


async def _feed(stream: Stream, pipe: int) -> None:
    os.set_blocking(pipe, False)
    try:
        while data := memoryview(await stream.receive()):
            while data:
                await writable(pipe)
                data = data[os.write(pipe, data) :]
    except BrokenPipeError:
        pass
    finally:
        os.close(pipe)


async def _forward(stream: Stream, pipe: int, kind: int) -> None:
    os.set_blocking(pipe, False)
    while True:
        await readable(pipe)
        data = _read_waiting(pipe, await stream.room())  # never more than can go at once: none is held back
        if data == b"":
            return
        if data:
            stream.put(data, kind)


async def _discard(pipe: int) -> None:
    """Keeps reading for background processes, which would block or die of a pipe with no reader."""
    while _read_waiting(pipe, wire.MAX_PAYLOAD) != b"":
        await readable(pipe)
    os.close(pipe)


def _read_waiting(pipe: int, size: int) -> bytes | None:
    try:
        return os.read(pipe, size)
    except BlockingIOError:
        return None
