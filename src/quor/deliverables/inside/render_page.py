"""Runs inside a sandbox, with the toolkit: render_page.py KIND PATH PAGE prints one page as JSON."""

import base64
import io
import json
import sys
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

from quor.deliverables.inside.office import OfficeError, as_pdf

LONGEST_SIDE = 1400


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
    try:
        main(sys.argv[1], Path(sys.argv[2]).absolute(), int(sys.argv[3]))
    except OfficeError as error:
        sys.exit(str(error))
