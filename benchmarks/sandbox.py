"""Measures the sandbox beside a bare subprocess, `srt` and `codex sandbox`, and holds it to its targets.

    .venv/bin/python -m benchmarks.sandbox [SECTION…]

Needs npm, and socat and ripgrep for `srt`. Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

from quor.folders import cache_folder
from quor.sandbox import Sandbox, delete_storage
from quor.sandbox.toolkit import ensure_toolkit
from tests.processes import descendants

MB, GB = 1 << 20, 1 << 30
RIVALS = cache_folder() / "benchmark"
Trial = Callable[[], Awaitable[float]]
Row = tuple[str, str, str, bool | None]  # measure, result, target, whether it holds


def process(*command: str | Path) -> Trial:
    async def trial() -> float:
        began = time.perf_counter()
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        return time.perf_counter() - began

    return trial


async def medians(rounds: int, *trials: Trial) -> list[float]:
    """In milliseconds. The trials take turns, so that a busy moment costs them all alike."""
    samples = [[await trial() for trial in trials] for _ in range(rounds + 2)]
    return [statistics.median(column) * 1000 for column in zip(*samples[2:], strict=True)]


async def run_true(sandbox: Sandbox, command: str | list[str]) -> None:
    result = await sandbox.run(command)
    if result.status:
        sys.exit(f"The command failed: {result}")


async def whole_process() -> list[Row]:
    programs = RIVALS / "node_modules/.bin"
    bare, ours, codex, srt = await medians(
        40,
        process("true"),
        process(Path(sys.executable).with_name("quor"), "exec", "--", "true"),
        process(programs / "codex", "sandbox", "--", "true"),
        process(programs / "srt", "true"),
    )
    return [
        ("bare `true`", f"{bare:.1f} ms", "", None),
        ("`srt true`", f"{srt:.0f} ms", "", None),
        ("`codex sandbox -- true`", f"{codex:.0f} ms", "", None),
        ("`quor exec -- true`", f"{ours:.0f} ms, {ours / codex:.2f} of codex", "0.8", ours <= 0.8 * codex),
    ]


async def first_result() -> list[Row]:
    async def start() -> float:
        began = time.perf_counter()
        async with Sandbox() as sandbox:
            await run_true(sandbox, ["true"])
            return time.perf_counter() - began

    bare, ours = await medians(60, process(sys.executable, "-I", "-S", "-c", "pass"), start)
    return [
        ("bare `python -I -S -c pass`", f"{bare:.1f} ms", "", None),
        (
            "New sandbox to first result",
            f"{ours:.1f} ms, {ours / bare:.1f} times",
            "5 times",
            ours <= 5 * bare,
        ),
    ]


async def running_sandbox() -> list[Row]:
    async with Sandbox() as sandbox:

        async def command() -> float:
            began = time.perf_counter()
            await run_true(sandbox, "true")
            return time.perf_counter() - began

        bare, ours = await medians(500, process("bash", "-c", "true"), command)
        idle = sum(map(proportional_size, descendants(os.getpid()))) / MB
        means = sandbox.enforcement
    over = ours - bare
    return [
        ("bare `bash -c true`", f"{bare:.2f} ms", "", None),
        ("A command in a running sandbox", f"{ours:.2f} ms, {over:+.2f} ms", "+2 ms", over <= 2),
        (f"Idle sandbox, PSS ({means})", f"{idle:.1f} MB", "12 MB", 0 < idle <= 12),
    ]


def proportional_size(pid: int) -> int:
    words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
    return int(words[words.index("Pss:") + 1]) * 1024


async def large_file() -> list[Row]:
    block = os.urandom(MB)

    async def content() -> AsyncIterator[bytes]:
        for _ in range(GB // MB):
            yield block

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    storage = Path("storage").absolute()
    inward, outward = [], []
    before = peak()
    async with Sandbox(storage=storage) as sandbox:
        for _ in range(3):
            began = time.perf_counter()
            await sandbox.files.write("large", content())
            written = time.perf_counter()
            size = sum([len(chunk) async for chunk in sandbox.files.stream("large")])
            inward.append(size / MB / (written - began))
            outward.append(size / MB / (time.perf_counter() - written))
            await run_true(sandbox, f"test $(stat -c %s large) = {size} && rm large")
        guest = int((await sandbox.run("awk '/VmHWM/ { print $2 }' /proc/1/status")).text) / 1024
    await delete_storage(storage)
    speed_in, speed_out, growth = statistics.median(inward), statistics.median(outward), peak() - before
    return [
        ("A 1 GB file in", f"{speed_in:.0f} MB/s", "300 MB/s", speed_in >= 300),
        ("A 1 GB file out", f"{speed_out:.0f} MB/s", "300 MB/s", speed_out >= 300),
        (
            "Memory meanwhile",
            f"host +{growth:.0f} MB, guest {guest:.0f} MB",
            "32 MB",
            max(growth, guest) <= 32,
        ),
    ]


SECTIONS = {each.__name__: each for each in (whole_process, first_result, running_sandbox, large_file)}


async def measure(sections: list[str]) -> bool:
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    verdicts = []
    for section in sections or SECTIONS:
        for *cells, holds in await SECTIONS[section]():
            print("|", " | ".join([*cells, {None: "", True: "met", False: "missed"}[holds]]), "|", flush=True)
            verdicts.append(holds)
    return False not in verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    if options.offline:
        os.chdir(Path.home())
        return 0 if asyncio.run(measure(options.sections)) else 1
    if missing := [name for name in ("npm", "socat", "rg") if not shutil.which(name)]:
        sys.exit(f"The benchmark needs {', '.join(missing)}. Install with your system's package manager.")
    RIVALS.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("package.json"), RIVALS)
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=RIVALS, stdout=sys.stderr, check=True)
    ensure_toolkit()
    # Everything is measured with no network and an empty home: default settings, no keys, no telemetry.
    with tempfile.TemporaryDirectory(dir=RIVALS) as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "XDG_CACHE_HOME": str(cache_folder().parent)}
        offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net"]
        offline += ["--cap-add", "ALL"] if os.geteuid() == 0 else []
        command = [*offline, sys.executable, "-m", __spec__.name, "--offline", *options.sections]
        return subprocess.run(command, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
