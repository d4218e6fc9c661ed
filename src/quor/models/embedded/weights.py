# mypy: disable-error-code="import-not-found, import-untyped"
"""Gets a GGUF file for the engine: from the cache, from Hugging Face, or from the user's folder."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import psutil
from filelock import FileLock, Timeout
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from tqdm import tqdm

from quor.folders import cache_folder
from quor.models.embedded.catalogue import AUTOMATIC, CATALOGUE, GB, Entry
from quor.models.embedded.convert import convert
from quor.models.errors import ModelError

FOLDER_WINDOW = 16384
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")

OnStatus = Callable[[str], None]


@dataclass(frozen=True)
class Weights:
    name: str
    file: Path
    context_window: int


class Unavailable(Exception):
    """Why one model of the catalogue cannot be had, as the rest of a sentence that starts with its name."""


def find_weights(name: str, on_status: OnStatus) -> Weights:
    """`name` is `auto`, a name in the catalogue, or a path."""
    if "/" in name:
        path = Path(name).expanduser().absolute()
        try:
            return Weights(str(path), _from_path(path, on_status), FOLDER_WINDOW)
        except OSError as error:
            raise ModelError(f"Cannot prepare the model in {path}: {error}.") from error
    entries = [entry for entry in CATALOGUE if name.lower() in (AUTOMATIC, entry.name.lower())]
    if not entries:
        known = ", ".join(entry.name for entry in CATALOGUE)
        raise ModelError(f"The embedded engine knows no model {name!r}. Name a path, or one of {known}.")
    reasons = []
    for entry in entries:
        try:
            file = _from_catalogue(entry, on_status)
        except Unavailable as reason:
            reasons.append(f"{entry.name} {reason}")
            if entry is not entries[-1]:
                on_status(f"{reasons[-1]}; trying a smaller model")
            continue
        if entry.caveat:
            on_status(f"{entry.name} {entry.caveat}")
        return Weights(entry.name, file, entry.context_window)
    raise ModelError(
        f"{'; '.join(reasons)}. Set a key such as ANTHROPIC_API_KEY, start Ollama, "
        "or point QUOR_MODEL_FOLDER at a model."
    )


def memory() -> int:
    total: int = psutil.virtual_memory().total
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    return total if limit == "max" else min(total, int(limit))


def _from_catalogue(entry: Entry, on_status: OnStatus) -> Path:
    if entry.memory > memory():
        raise Unavailable(f"needs {entry.memory / GB:.1f} GB of memory and there is {memory() / GB:.1f} GB")
    file = cache_folder() / "models" / f"{entry.name}.gguf"
    try:
        with _alone(file, on_status):
            if not file.exists():
                _download(entry, file, on_status)
    except httpx2.HTTPStatusError as error:
        raise Unavailable(
            f"cannot be fetched (Hugging Face answered {error.response.status_code})"
        ) from error
    except httpx2.HTTPError as error:
        raise Unavailable("cannot be fetched (Hugging Face is out of reach)") from error
    except (OSError, RuntimeError) as error:
        raise Unavailable(f"cannot be fetched ({str(error).strip().splitlines()[0]})") from error
    return file


def _download(entry: Entry, file: Path, on_status: OnStatus) -> None:
    # Asked first because it fails at once, where a download would retry for a minute.
    get_hf_file_metadata(hf_hub_url(entry.repository, entry.files[-1]), timeout=10)
    folder = file.with_suffix(".download")
    have = sum(each.stat().st_size for each in folder.rglob("*"))
    free = shutil.disk_usage(file.parent).free
    if entry.disk > free + have:
        raise Unavailable(f"needs {entry.disk / GB:.1f} GB in {file.parent} and {free / GB:.1f} GB is free")
    on_status(f"Fetching {entry.repository} from Hugging Face into {file.parent}; this happens once")
    for name in entry.files:
        hf_hub_download(entry.repository, name, local_dir=folder, tqdm_class=_reporter(name, on_status))
    if entry.files[0].endswith(".gguf"):
        (folder / entry.files[0]).rename(file)
    else:
        convert(folder, file, on_status)
    shutil.rmtree(folder)


def _reporter(name: str, on_status: OnStatus) -> Any:
    class Reporter(tqdm):  # type: ignore[misc]
        """Says a line at each tenth of a large file, where tqdm would draw a bar."""

        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(disable=True)
            self.size, self.done = total or 0, initial

        def update(self, n: float | None = 1) -> None:
            before, self.done = self.done, self.done + int(n or 0)
            if self.size > 10**7 and self.done * 10 // self.size > before * 10 // self.size:
                on_status(f"Fetching {name}: {self.done * 100 // self.size}% of {self.size / GB:.1f} GB")

    return Reporter


def _from_path(path: Path, on_status: OnStatus) -> Path:
    if path.is_file():
        return path
    if ready := [each for each in sorted(path.glob("*.gguf")) if "mmproj" not in each.name]:
        return ready[0]
    shards = sorted(path.glob("*.safetensors"))
    if not shards:
        raise ModelError(f"There is no .gguf or .safetensors file in {path}. Check QUOR_MODEL_FOLDER.")
    version = repr([(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in shards])
    file = cache_folder() / "models" / f"{path.name}-{hashlib.sha256(version.encode()).hexdigest()[:12]}.gguf"
    with _alone(file, on_status):
        if not file.exists():
            convert(path, file, on_status)
    return file


@contextmanager
def _alone(file: Path, on_status: OnStatus) -> Iterator[None]:
    file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(file.with_suffix(".lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        on_status(f"Waiting for another process that is preparing {file.name}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
