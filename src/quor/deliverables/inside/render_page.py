"""Runs inside a sandbox, with the toolkit: render_page.py KIND PATH PAGE prints one page as JSON."""

import base64
import fcntl
import hashlib
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

LONGEST_SIDE = 1400
CACHE = Path.home() / ".quor/pages"


def as_pdf(document: Path) -> Path:
    """The last few conversions are kept, so that turning a page does not start LibreOffice again."""
    with document.open("rb") as file:
        folder = CACHE / hashlib.file_digest(file, "sha256").hexdigest()
    if not shutil.which("soffice"):
        sys.exit("LibreOffice is not installed on this machine. Python can still read what the file holds.")
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a second LibreOffice would hand its job to the first, and exit
        if not any(folder.glob("*.pdf")):
            for old in sorted(filter(Path.is_dir, CACHE.iterdir()), key=lambda each: each.stat().st_mtime)[
                :-4
            ]:
                shutil.rmtree(old)
            command = ["soffice", "--headless", "--convert-to", "pdf", "--outdir", str(folder), str(document)]
            subprocess.run(command, capture_output=True)
    return next(folder.glob("*.pdf"), None) or sys.exit("LibreOffice could not open it; it may be damaged.")


def main(kind: str, path: Path, number: int) -> None:
    if not path.is_file():
        sys.exit("No such file.")
    if kind == "image":
        picture = ImageOps.exif_transpose(Image.open(path))
        count, text, description = 1, "", f"an image of {picture.width} by {picture.height} pixels"
    else:
        document = pypdfium2.PdfDocument(path if kind == "pdf" else as_pdf(path))
        count = len(document)
        if number > count:
            sys.exit(f"Its last page is {count}.")
        page = document[number - 1]
        picture = page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil()
        text = page.get_textpage().get_text_bounded().replace("\r\n", "\n")[:50_000]
        description = f"page {number} of {count}"
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert(
        "RGB"
    )
    for form in ("png", "jpeg"):  # PNG keeps text sharp; a photograph is too large that way
        encoded = io.BytesIO()
        flat.save(encoded, form)
        if encoded.tell() < 500_000:
            break
    image = base64.b64encode(encoded.getvalue()).decode()
    fields = {"description": description, "count": count, "text": text, "image": image}
    json.dump({**fields, "media_type": f"image/{form}"}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).absolute(), int(sys.argv[3]))
