"""Draws all of a deck's slides on one picture."""

import fcntl
import math
import shutil
import subprocess
import tempfile
from pathlib import Path

import pypdfium2
from deck_template import SlideError
from PIL import Image, ImageDraw, ImageFont

_WIDTH, _GAP, _LABEL = 1400, 8, 18  # read_file shows no more than 1400 pixels
_PROFILE = Path.home() / ".cache/slides"
_FILTER = 'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"}}'


def contact_sheet(deck: Path, picture: Path) -> None:
    if not shutil.which("soffice"):
        raise SlideError(f"{deck} is saved, but LibreOffice is not installed, so it cannot be drawn here.")
    _PROFILE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, open(_PROFILE / "lock", "w") as lock:
        # Subagents take turns: a second LibreOffice on one profile hands its job to the first and exits.
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = [
            "soffice",
            f"-env:UserInstallation={_PROFILE.as_uri()}",
            "--headless",
            "--convert-to",
            _FILTER,
        ]
        subprocess.run([*command, "--outdir", folder, deck.absolute()], capture_output=True)
        pdf = next(Path(folder).glob("*.pdf"), None)
        if pdf is None:
            raise SlideError(f"LibreOffice could not open {deck}; it may be damaged.")
        pages = list(pypdfium2.PdfDocument(pdf.read_bytes()))
    aspect = pages[0].get_height() / pages[0].get_width()
    across = math.ceil(math.sqrt(len(pages) * aspect))
    width = (_WIDTH - _GAP) // across - _GAP
    height = round(width * aspect) + _LABEL + _GAP
    sheet = Image.new("RGB", (_WIDTH, math.ceil(len(pages) / across) * height), "#D9DEE5")
    for index, page in enumerate(pages):
        left, top = _GAP + index % across * (width + _GAP), index // across * height
        drawn = page.render(scale=2 * width / page.get_width()).to_pil().reduce(2)
        sheet.paste(drawn, (left, top + _LABEL))
        ImageDraw.Draw(sheet).text((left, top + 2), str(index + 1), "#1B2430", ImageFont.load_default(13))
    picture.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(picture)
