"""Checks what lies outside the sandbox: the data folder, the disk and the model."""

import os
import shutil
import tempfile
from pathlib import Path

from pydantic import ValidationError

from quor.doctor.finding import Finding
from quor.errors import QuorError
from quor.folders import cache_folder, data_folder
from quor.models import ModelSettings, choose_model
from quor.sandbox import Limits, format_size

_LEAST_FREE = 100 << 20


def data() -> Finding:
    folder = data_folder()
    try:
        with tempfile.TemporaryFile(dir=_nearest(folder), buffering=0) as file:
            file.write(b"quor")
    except OSError as error:
        fix = "Mend that, or set QUOR_HOME to another folder."
        return Finding("data folder", "failed", f"{folder} cannot be written to: {error.strerror}", fix)
    return Finding("data folder", "ok", str(folder))


def disk() -> Finding:
    for_data, for_cache = (shutil.disk_usage(_nearest(path)).free for path in (data_folder(), cache_folder()))
    detail = f"{format_size(for_data)} free for data, {format_size(for_cache)} for the cache"
    if min(for_data, for_cache) >= Limits.disk:
        return Finding("disk", "ok", detail)
    fix = (
        f"One workspace may take {format_size(Limits.disk)}, and a local model as much. "
        "Free some disk, or point QUOR_HOME and XDG_CACHE_HOME at a larger one."
    )
    return Finding("disk", "failed" if for_data < _LEAST_FREE else "warning", detail, fix)


async def model() -> Finding:
    try:
        spec = await choose_model(ModelSettings())
    except ValidationError as error:
        first = error.errors()[0]
        variable = f"QUOR_{first['loc'][0]}".upper()
        return Finding("model", "failed", f"{variable}: {first['msg']}", f"Correct or unset {variable}.")
    except QuorError as error:
        return Finding("model", "failed", str(error))
    if spec.provider == "embedded":
        return Finding("model", "ok", f"{spec.id} would run on this machine, fetched first if need be")
    return Finding("model", "ok", f"{spec.id} would be used; it was not called")


def _nearest(folder: Path) -> Path:
    """The folder itself or, until it has been made, the one that it will be made in."""
    return next(path for path in (folder, *folder.parents) if os.path.exists(path))
