"""Runs inside a sandbox: LibreOffice's conversions, for previews and checks alike."""

import fcntl
import hashlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CACHE = Path.home() / ".quor/pages"
KEPT = 8
# With a profile in common, a LibreOffice that the agent has started would be handed our job.
# With the hidden ones, so that a page's number is its slide's.
EVERY_SLIDE = 'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"}}'
PROFILE = Path.home() / ".quor/office"


class OfficeError(Exception):
    pass


class NoOffice(OfficeError):
    pass


def as_pdf(document: Path) -> Path:
    """The last few conversions are kept, so that turning a page does not start LibreOffice again."""
    with document.open("rb") as file:
        pdf = CACHE / hashlib.file_digest(file, "sha256").hexdigest() / "pages.pdf"
    if not pdf.exists():
        with _turn(), tempfile.TemporaryDirectory() as scratch:
            if not pdf.exists():
                made = _convert(document, "pdf", Path(scratch))
                folders = sorted(filter(Path.is_dir, CACHE.iterdir()), key=lambda each: each.stat().st_mtime)
                for old in folders[: 1 - KEPT]:
                    shutil.rmtree(old)
                pdf.parent.mkdir(exist_ok=True)
                Path(shutil.move(made, pdf.with_suffix(".part"))).rename(pdf)
    return pdf


def convert(document: Path, form: str, folder: Path) -> Path:
    with _turn():
        return _convert(document, form, folder)


@contextmanager
def _turn() -> Iterator[None]:
    """A second LibreOffice would hand its job to the first, and exit."""
    if not shutil.which("soffice"):
        raise NoOffice(
            "LibreOffice is not installed on this machine. Python can still read what the file holds."
        )
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _convert(document: Path, form: str, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        # LibreOffice puts a lock file beside what it opens, and leaves it there if it is stopped.
        copy = shutil.copyfile(document, Path(scratch, f"document{document.suffix}"))
        options = ["--headless", "--norestore", f"-env:UserInstallation={PROFILE.as_uri()}"]
        slides = form == "pdf" and document.suffix.lower() in (".pptx", ".ppt", ".odp")
        options += ["--convert-to", EVERY_SLIDE if slides else form, "--outdir", str(folder)]
        subprocess.run(["soffice", *options, copy], capture_output=True)
    if not (made := folder / f"document.{form}").exists():
        raise OfficeError("LibreOffice could not open it; it may be damaged.")
    return made
