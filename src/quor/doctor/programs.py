"""Gives each program that the agent relies on a small real job, inside a sandbox."""

import os
import shutil
from dataclasses import dataclass

from quor.doctor.finding import Finding
from quor.folders import cache_folder
from quor.sandbox import Sandbox


@dataclass(frozen=True)
class Program:
    name: str
    commands: tuple[str, ...]
    """The names that it goes by."""
    job: str
    """A script that runs it as $PROGRAM, and fails unless the work was done."""
    proves: str
    package: str | None = None
    """None for our own toolkit, which is the only one required."""


PROGRAMS = (
    Program(
        "toolkit",
        ("python",),
        '$PROGRAM -c "import docx, openpyxl, pandas, pptx, pypdf; '
        "pandas.Series([1, 2]).plot().figure.savefig('chart.png')\" && test -s chart.png",
        "loads the office libraries, and draws a chart",
    ),
    Program(
        "git",
        ("git",),
        "$PROGRAM init -q repo && $PROGRAM -C repo commit --allow-empty -m one",
        "commits",
        "git",
    ),
    Program("node", ("node",), "test $($PROGRAM -p '6 * 7') = 42", "runs a script", "nodejs"),
    Program(
        "chromium",
        ("chromium", "chromium-browser"),
        "$PROGRAM --headless --no-sandbox --disable-gpu --dump-dom "
        "'data:text/html,<script>document.write(6 * 7)</script>' | grep -q '>42<'",
        "renders a page",
        "chromium",
    ),
    Program(
        "libreoffice",
        ("soffice",),
        "echo Hello > note.txt && $PROGRAM --headless --convert-to pdf note.txt && test -s note.pdf",
        "makes a PDF",
        "libreoffice",
    ),
    Program("pandoc", ("pandoc",), "echo Hello | $PROGRAM -o note.docx", "makes a Word file", "pandoc"),
)


async def try_out(sandbox: Sandbox, program: Program) -> Finding:
    path = (await sandbox.run(f"command -v {' '.join(program.commands)}")).text.partition("\n")[0]
    problem = "not found inside a sandbox"
    if path:
        result = await sandbox.run(program.job, env={"PROGRAM": path}, timeout=120, merge_stderr=True)
        if result.status == 0:
            return Finding(program.name, "ok", program.proves)
        last_words = result.text.strip().rpartition("\n")[2][-200:]
        problem = f"fails inside a sandbox: {result.problem or last_words or f'status {result.status}'}"
    if program.package is None:
        fix = f"Delete {cache_folder()}/toolkit-*; it is built again at the next start."
        return Finding(program.name, "failed", problem, fix)
    return Finding(program.name, "warning", problem, _fix(program, problem))


def _fix(program: Program, problem: str) -> str:
    found = next(filter(None, map(shutil.which, program.commands)), "")
    if found.startswith("/snap/") or "snap" in problem:
        return (
            "It is a snap, and snaps cannot run in a sandbox. Install a build that comes as a .deb package."
        )
    installers = {"dnf": "dnf install", "pacman": "pacman -S"}
    installer = next((line for name, line in installers.items() if shutil.which(name)), "apt-get install")
    install = f"`sudo {installer} {program.package}`"
    if found and not (place := os.path.realpath(found)).startswith("/usr/"):
        return f"Yours is {place}, and a sandbox sees only programs under /usr. Add one there with {install}."
    return f"Install it with {install}."
