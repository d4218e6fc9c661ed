"""Runs inside a sandbox: text that does not fit, shapes off the slide, and what a template left behind."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product
from pathlib import Path
from typing import Any

from PIL import Image
from pptx import Presentation

from quor.deliverables.inside.findings import Findings, Unreadable, quoted
from quor.deliverables.inside.office import as_pdf
from quor.deliverables.inside.office_package import verify
from quor.deliverables.inside.slide_shapes import MARGINAL, Shape, Slide
from quor.deliverables.inside.slide_text import EMU, Box, found

SLACK = 3
"""Points by which our measure may differ from PowerPoint's."""
TITLES = ("title", "ctrTitle")
COVERED = 8
"""Points of a placeholder's edge that hold no letters."""
RIM = 0.04
"""The share of a slide's height, at its top and at its foot, where text looks about to fall off."""
FILLER = re.compile(
    r"^(click|tap|double-click) (icon |here )?to (add|edit) (master|text|title|subtitle|picture|notes)"
    r"|lorem ipsum|[\[<](insert|your|add) [^\]>]+[\]>]"
    r"|^(your )?(title|subtitle|text|headline) (goes )?here\W*$",
    re.IGNORECASE,
)
# A layout's own text may be meant to stay, like "Agenda" or "Thank you".
INSTRUCTION = re.compile(r"\b(add|insert|edit|enter|type|here|title|subtitle|text|name)\b", re.IGNORECASE)


def check_deck(path: Path, findings: Findings) -> None:
    verify(path, "presentationml")
    with ThreadPoolExecutor() as pool:
        drawn = pool.submit(as_pdf, path)  # which proves that it opens, and readies its preview
        deck = Presentation(str(path))
        if not len(deck.slides):
            raise Unreadable("The deck has no slides.")
        page = Box(0, 0, deck.slide_width / EMU, deck.slide_height / EMU)
        for number, slide in enumerate(deck.slides, 1):
            if slide.element.get("show") not in ("0", "false"):
                _check_slide(slide, Slide(slide, deck), page, number, findings)
        drawn.result()


def _check_slide(slide: Any, drawing: Slide, page: Box, number: int, findings: Findings) -> None:
    place, shapes = f"slide {number}", drawing.shapes()
    if number > 1 and _is_divider(slide, shapes):  # whose second line is optional, unlike the cover's
        shapes = [each for each in shapes if each.text or each.role not in ("body", "subTitle")]
    animated = {each.get("spid") for each in slide.element.iter("{*}spTgt")}
    morphs = next(slide.element.iter("{*}morph"), None) is not None
    fixed = [shape for shape in shapes if not animated & _ids(shape)]
    scene = drawing.backdrop() + fixed
    still = []
    for shape in shapes:
        moves = shape not in fixed
        problem = _left_over(shape, shapes) or (not (moves or morphs) and _off_slide(shape, page, slide))
        if problem := problem or _overflow(shape, shapes, scene, page):
            findings.add(place, problem)
        elif not moves and shape.upright:
            still.append(shape)
    for lower, upper in combinations((each for each in still if each.lines), 2):
        if _collide(lower, upper, shapes):
            findings.add(place, f"The text of {_name(upper)} is printed over that of {_name(lower)}.")
    if not shapes and _is_bare(slide):
        findings.add(place, "The slide is blank.", unit="slide")


def _is_divider(slide: Any, shapes: list[Shape]) -> bool:
    """It opens a section or closes the deck, and its title says so."""
    titled = any(each.role in TITLES and each.text for each in shapes)
    return titled and slide.slide_layout.element.get("type") in ("secHead", "title")


def _ids(shape: Shape) -> set[str]:
    """Its own, and those of the groups that it is in."""
    groups = [shape.element, *shape.element.iterancestors("{*}grpSp")]
    return {each.get("id") for each in found(groups, "*/cNvPr")}


def _name(shape: Shape) -> str:
    return f"the {shape.kind} {quoted(shape.name)}" + (f" ({quoted(shape.text)})" if shape.text else "")


def _is_bare(slide: Any) -> bool:
    """A closing slide may be all layout, or all background."""
    own = found([slide.element], "cSld/spTree/*") + found(
        [slide.element, slide.slide_layout.element], "cSld/bg"
    )
    inherited = [each for each in slide.slide_layout.shapes if not each.is_placeholder]
    return not inherited and all(each.tag.endswith(("GrpSpPr", "grpSpPr", "extLst")) for each in own)


def _left_over(shape: Shape, shapes: list[Shape]) -> str | None:
    if shape.kind != "shape" or shape.role in MARGINAL:
        return None
    if shape.role and not shape.text and not shape.filled:
        # A slide show leaves it out, but whoever opens the file sees its prompt, unless that is covered.
        if any(shape.box.beyond(each.box)[0] < COVERED for each in _covers(shapes[shapes.index(shape) :])):
            return None
        return f"The placeholder {quoted(shape.name)} is empty; fill it or delete it."
    if FILLER.search(shape.text) or (shape.text == shape.prompt and INSTRUCTION.search(shape.text)):
        return f"Template text is left in {_name(shape)}; replace it or delete the shape."
    return None


def _covers(shapes: list[Shape]) -> list[Shape]:
    return [each for each in shapes if each.filled or each.kind == "picture"]


def _off_slide(shape: Shape, page: Box, slide: Any) -> str | None:
    shown = shape.box.within(page)
    name = "T" + _name(shape)[1:]
    content = shape.text or shape.kind != "shape"
    grouped = shape.element.getparent().tag.endswith("grpSp")  # part of an ornament that bleeds
    if min(shown.width, shown.height) < -SLACK and (content or (shape.filled and not grouped)):
        parked = shape.role in TITLES + MARGINAL  # a title for screen readers alone, or an unwanted footer
        return None if parked else f"{name} lies outside the slide."
    if shape.kind == "shape":
        reach, side = max((line.ink.beyond(page) for line in shape.lines), default=(0, ""))
        if reach > SLACK:
            return f"The text of {_name(shape)} runs {reach:.0f} pt off the {side} of the slide."
        return None
    reach, side = shape.box.beyond(page)
    if shape.kind == "table" and reach > 2 * SLACK:
        grown = ", because its rows grow to hold their text" * (side == "bottom")
        return f"{name} runs {reach:.0f} pt off the {side} of the slide{grown}."
    # Charts and diagrams have a clear margin of their own.
    span = shape.box.width if side in ("left", "right") else shape.box.height
    clear = span * (0.15 if shape.kind == "graphic" else 0.04)
    if reach > max(SLACK, clear) and (shape.kind != "picture" or _loses_detail(shape, shown, slide)):
        return f"{name} runs {reach:.0f} pt off the {side} of the slide."
    return None


def _loses_detail(shape: Shape, shown: Box, slide: Any) -> bool:
    """A photograph or an ornament may bleed. A figure, which is marks on white, must be seen whole."""
    blips = found([shape.element], "blipFill/blip")
    link = next((value for each in blips for name, value in each.items() if name.endswith("}embed")), None)
    crops = found([shape.element], "blipFill/srcRect")
    if not link or not shape.upright or any(each.attrib for each in crops):
        return False
    try:
        picture = Image.open(io.BytesIO(slide.part.related_part(link).blob)).convert("LA").resize((200, 200))
    except OSError:  # a metafile
        return False
    marks = picture.getchannel("L").point(lambda value: 255 * (value < 225))
    if any(picture.getchannel("A").histogram()[:255]) or marks.histogram()[0] < 0.4 * 200 * 200:
        return False
    box = shape.box
    left, right = (round(200 * (x - box.left) / box.width) for x in shown[::2])
    top, bottom = (round(200 * (y - box.top) / box.height) for y in shown[1::2])
    marks.paste(0, (left, top, right, bottom))
    return bool(marks.histogram()[255] > 40)


def _overflow(shape: Shape, shapes: list[Shape], scene: list[Shape], page: Box) -> str | None:
    if shape.kind != "shape" or not shape.lines:
        return None
    (reach, side), line = max((line.ink.beyond(shape.box), line) for line in shape.lines)
    sideways = side in ("left", "right")
    if sideways and len(shape.text) == 1:  # a label in a box narrower than its own margins
        return None
    if shape.filled or shape.outlined:
        seen = reach > max(SLACK, 0.3 * line.size)
    else:
        # Nobody sees this box's edge. It matters once the text meets something, or leaves the card under it.
        seen = not sideways and reach > max(line.size, 18) and _intrudes(shape, scene, page)
        for card in shapes[: shapes.index(shape)] if reach > SLACK else ():
            holds = (
                card.kind == "shape" and (card.filled or card.outlined) and shape.box.beyond(card.box)[0] < 1
            )
            seen |= holds and line.ink.beyond(card.box)[0] > max(SLACK, 0.3 * line.size)
    if not seen:
        return None
    advice = (
        "turn on word wrap or widen the box"
        if sideways
        else "shorten it, enlarge the box or set a smaller size"
    )
    return f"The text of {_name(shape)} runs {reach:.0f} pt past the {side} of its box; {advice}."


def _intrudes(shape: Shape, scene: list[Shape], page: Box) -> bool:
    """Whether lines that have left their box reach the slide's rim, or something that the box is clear of."""
    taken = [page._replace(bottom=RIM * page.height), page._replace(top=(1 - RIM) * page.height)]
    for other in (each for each in scene if each is not shape):
        if other.filled or other.outlined or other.kind != "shape":
            taken.append(other.box)
        elif other.lines:  # as one block, since lines that fall between its lines are no easier to read
            lefts, tops, rights, bottoms = zip(*(line.ink for line in other.lines), strict=True)
            taken.append(Box(min(lefts), min(tops), max(rights), max(bottoms)))
    clear = [box for box in taken if not box.meets(shape.box, SLACK)]
    return any(line.ink.meets(box, SLACK) for line, box in product(shape.lines, clear))


def _collide(lower: Shape, upper: Shape, shapes: list[Shape]) -> bool:
    if lower.text == upper.text:  # a shadow or an outline
        return False
    covers = _covers(shapes[shapes.index(lower) + 1 : shapes.index(upper) + 1])
    for one, other in product(lower.lines, upper.lines):
        if one.gapped or other.gapped:
            continue
        small, large = sorted((one.size, other.size))
        both = one.ink.within(other.ink)
        # Very large letters behind small ones are an ornament.
        if both.height > 0.3 * small and both.width > 2 * small and large < 3 * small:
            return not any(both.beyond(cover.box)[0] <= 0 for cover in covers)
    return False
