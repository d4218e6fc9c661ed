"""Says which backend runs sandboxes here, and why."""

import os
import sys

from quor.doctor.finding import Finding
from quor.sandbox import Sandbox, backend_name
from quor.sandbox.backends.choice import why_not_bubblewrap
from quor.sandbox.backends.engine import Engine
from quor.sandbox.backends.image import image_name


def started() -> Finding:
    if (name := backend_name()) != "container":
        return Finding("sandbox", "ok", f"{name} starts one")
    engine = Engine.find()
    detail = f"{engine.name} starts one from {image_name()}" + (engine.runtime and f", on {engine.runtime}")
    if reason := why_not_bubblewrap():
        return Finding(
            "sandbox", "warning", f"{detail}, since bubblewrap, which is quicker, cannot run", reason
        )
    asked = os.environ.get("QUOR_BACKEND") == name
    return Finding(
        "sandbox", "ok", detail if asked else f"{detail}, since bubblewrap does not run on {sys.platform}"
    )


async def own_kernel(sandbox: Sandbox) -> Finding | None:
    """None unless it is under gVisor, which says so in the kernel's log."""
    read_log = "import ctypes; ctypes.CDLL(None).klogctl(3, log := bytes(9999), 9999); print(log)"
    if "gVisor" not in (await sandbox.run(["python", "-c", read_log], timeout=60)).text:
        return None
    if b"Invalid argument" in (await sandbox.run(["stat", "/"], timeout=60)).stderr:
        fix = "Install a later runsc. Debian 12's, from 2022, is too old; Debian 13's is not."
        return Finding("kernel", "failed", "`ls` and `stat` do not work on this gVisor", fix)
    return Finding("kernel", "ok", "gVisor answers its system calls, and not the host's kernel")
