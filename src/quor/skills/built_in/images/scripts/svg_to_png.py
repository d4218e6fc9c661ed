"""svg_to_png.py IN.svg OUT.png draws an SVG as a browser does, and names text that collides or is cut off."""

import base64
import itertools
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import sync_playwright

SHARPNESS = 3
LONGEST_SIDE = 4000

MEASURE = """source => {
    const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    document.body.append(svg);
    const box = svg.viewBox.baseVal;
    if (box.width && !/^[\\d.]+[a-z]*$/.test(svg.getAttribute("width") ?? "")) {
        svg.setAttribute("width", box.width);
        svg.setAttribute("height", box.height);
    }
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].map(text => {
        const at = text.getBoundingClientRect(), slack = at.height / 5;  // the box is taller than the ink
        const [left, top] = [at.left - frame.left, at.top - frame.top];
        return [text.textContent.trim(), left, top + slack, left + at.width, top + at.height - slack];
    });
    svg.remove();
    return [frame.width, frame.height, texts.filter(text => text[0] && text[3] > text[1])];
}"""

Text = tuple[str, float, float, float, float]


def faults(texts: list[Text], width: float, height: float) -> list[str]:
    found = [
        f"{text!r} runs off the edge."
        for text, left, top, right, bottom in texts
        if min(left, top, width - right, height - bottom) < -1
    ]
    for one, other in itertools.combinations(texts[:500], 2):
        across = min(one[3], other[3]) - max(one[1], other[1])
        down = min(one[4], other[4]) - max(one[2], other[2])
        if across > 1 and down > 1:
            found.append(f"{one[0]!r} overlaps {other[0]!r}.")
    return found


def main(source: Path, target: Path) -> None:
    try:
        root = ElementTree.parse(source).getroot()
    except (OSError, ElementTree.ParseError) as error:
        sys.exit(f"{source} cannot be read as SVG: {error}. In text, write & as &amp; and < as &lt;.")
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        sys.exit(f'{source} must begin with <svg xmlns="http://www.w3.org/2000/svg" viewBox="...">.')
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit(
            "Drawing an SVG needs chromium, which is not installed. An admin can add that system package."
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server"])
        page = browser.new_page(java_script_enabled=False, offline=True, device_scale_factor=SHARPNESS)
        width, height, texts = page.evaluate(MEASURE, source.read_text("utf-8-sig", errors="replace"))
        shrink = min(1, LONGEST_SIDE / SHARPNESS / max(width, height, 1))
        page.set_viewport_size({"width": round(width * shrink) or 1, "height": round(height * shrink) or 1})
        address = f"data:image/svg+xml;base64,{base64.b64encode(source.read_bytes()).decode()}"
        page.set_content(f'<img style="position:fixed;inset:0;width:100%;height:100%" src="{address}">')
        page.screenshot(path=target, omit_background=True)
    with Image.open(target) as picture:  # so that a document shows it at the SVG's own size
        picture.copy().save(target, dpi=(96 * SHARPNESS * shrink,) * 2)
        print(f"Wrote {target}, {picture.width} by {picture.height} pixels.")
    for fault in faults(texts, width, height)[:10]:
        print(fault)


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2].endswith(".png"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
