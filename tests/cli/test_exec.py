import signal
import subprocess
import sys

import pytest

EXEC = [sys.executable, "-m", "quor", "exec"]


def test_streams_and_status_pass_through(quor):
    data = bytes(range(256)) * 20_000
    done = quor("exec", "--", "sh", "-c", "cat; echo err >&2; exit 7", stdin=data)
    assert (done.returncode, done.stdout, done.stderr) == (7, data, b"err\n")


def test_a_time_out_is_124_and_keeps_the_outputs(quor, tmp_path):
    (tmp_path / "a.txt").write_text("hello")
    script = "cp attachments/a.txt outputs; sleep 99"
    done = quor("exec", "--attach", "a.txt", "--out", "out", "--timeout", 2, "--", "sh", "-c", script)
    assert (done.returncode, done.stderr) == (
        124,
        "quor: Reached the time limit of 2 s. Raise it with --timeout.\n",
    )
    assert (tmp_path / "out/a.txt").read_text() == "hello"


@pytest.mark.parametrize(
    ("option", "value", "script"),
    [
        ("--memory", "64M", "python -c 'import time; held = b\"x\" * (200 << 20); time.sleep(30)'"),
        ("--processes", 5, "for n in $(seq 20); do sleep 30 & done"),
        ("--disk", "2M", "head -c 9M /dev/zero > a"),
    ],
)
def test_a_limit_names_its_option(quor, option, value, script):
    done = quor("exec", option, value, "--", "sh", "-c", script)
    assert done.returncode != 0
    assert done.stderr.endswith(f"Raise it with {option}.\n")


@pytest.mark.parametrize(
    ("option", "value", "reason"),
    [
        ("--attach", "nowhere", "does not exist"),
        ("--memory", 256, "give it a unit"),
        ("--out", "/dev/null/a", "folder"),
    ],
)
def test_a_slip_gets_one_line_and_runs_nothing(quor, option, value, reason):
    done = quor("exec", option, value, "--", "echo", "ran")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (125, "", 1)
    assert reason in done.stderr


def test_ctrl_c_keeps_the_outputs(tmp_path):
    command = [*EXEC, "--out", tmp_path, "--", "sh", "-c", "touch outputs/kept; echo; sleep 99"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert (tmp_path / "kept").exists()


def test_sigterm_ends_a_plain_command_and_its_sandbox():
    command = [*EXEC, "--", "sh", "-c", "echo; sleep 99"]
    with subprocess.Popen(
        command, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    ) as process:
        process.stdout.readline()
        process.terminate()
        assert (process.wait(), process.stderr.read()) == (143, b"")


# Prints what had been imported at each start of a process, and at the end.
WATCHED = """
import os, sys
real = lambda name: getattr(sys.modules[name], "__spec__", None)
loaded = lambda: print(*filter(real, list(sys.modules)), flush=True)
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and loaded())
leave = os._exit
os._exit = lambda status: (loaded(), leave(status))
from quor.cli import main
main()
"""


def test_the_one_sandbox_boots_before_the_dear_imports():
    done = subprocess.run(
        [sys.executable, "-c", WATCHED, "exec", "--", "true"], input=b"", capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    at_boot, at_end = (set(line.split()) for line in done.stdout.decode().splitlines())
    assert {"asyncio", "dataclasses", "socket", "typing"} <= at_end - at_boot
    assert not at_end & {"click", "json", "ssl", "traceback", "quor.sandbox.transfer"}
    if sys.version_info < (3, 12):  # after which `dataclasses` needs it
        assert "inspect" not in at_end


def test_what_was_postponed_still_works():
    program = """
from quor.cli.postponing import postponing_imports
with postponing_imports():
    import asyncio, logging, pathlib
import inspect
assert type(inspect) is type(asyncio) and asyncio.iscoroutinefunction(asyncio.sleep)
print(pathlib.Path("/a b").as_uri())
async def fail():
    try:
        1 / 0
    except ZeroDivisionError:
        logging.exception("noted")
asyncio.run(fail(), debug=True)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "file:///a%20b\n")
    assert "ZeroDivisionError: division by zero" in done.stderr


def test_a_closed_pipe_ends_it_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*EXEC, "--", "yes"], **pipes) as process:
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")
