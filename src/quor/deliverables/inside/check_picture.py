"""Runs inside a sandbox: pictures that do not open or show nothing."""

from pathlib import Path

from lxml import etree
from PIL import Image, ImageSequence, ImageStat, UnidentifiedImageError

from quor.deliverables.inside.findings import Findings, Unreadable

SVG = "{http://www.w3.org/2000/svg}"
MARKS = (
    "path",
    "rect",
    "circle",
    "ellipse",
    "line",
    "polyline",
    "polygon",
    "text",
    "image",
    "use",
    "foreignObject",
)
UNDRAWN = ("defs", "symbol", "clipPath", "mask", "marker", "pattern")


def is_blank(picture: Image.Image) -> bool:
    """All one colour, on white and on black: a white logo with a clear background is not blank."""
    clear = picture.convert("RGBA")
    for colour in ("white", "black"):
        flat = Image.alpha_composite(Image.new("RGBA", clear.size, colour), clear)
        if any(high - low > 3 for low, high in ImageStat.Stat(flat).extrema):
            return False
    return True


def check_image(path: Path, findings: Findings) -> None:
    try:
        with Image.open(path) as picture:
            picture.load()
            if picture.mode.startswith(("I", "F")):  # deeper than eight bits, which converting would clip
                blank = len(set(picture.getextrema())) == 1
            else:
                blank = all(map(is_blank, ImageSequence.Iterator(picture)))
    except UnidentifiedImageError:
        raise Unreadable(f"The file does not open: it is not a {path.suffix} image.") from None
    except (OSError, SyntaxError) as error:
        raise Unreadable(f"The image is damaged: {error}.") from None
    if blank:
        findings.add("", "The image is blank: all of it is one colour.")


def check_svg(path: Path, findings: Findings) -> None:
    try:
        root = etree.fromstring(path.read_bytes(), etree.XMLParser(huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise Unreadable(
            f"The image does not open, because its XML is not well-formed: {error.msg}."
        ) from None
    if root.tag != f"{SVG}svg":
        raise Unreadable(f'Browsers will not draw it: its root must be <svg xmlns="{SVG[1:-1]}">.')
    etree.strip_elements(root, *(SVG + name for name in UNDRAWN))
    marks = list(root.iter(*(SVG + name for name in MARKS)))
    if not marks and root.find(f".//{SVG}script") is None:
        findings.add("", "The image is blank: it has no shapes or text.")
