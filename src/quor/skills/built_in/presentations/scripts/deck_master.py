"""The template of a deck that was given none: a 16:9 theme, master and layouts. Lengths are in points."""

import io
import zipfile

from pptx.opc.constants import CONTENT_TYPE, NAMESPACE, RELATIONSHIP_TYPE
from pptx.oxml.ns import nsdecls

THEME = "Quor"
_COLOURS = {
    "dk1": "1B2430", "lt1": "FFFFFF", "dk2": "5B6675", "lt2": "F3F5F8",
    "accent1": "1F5FA8", "accent2": "E08A1E", "accent3": "2A9D8F", "accent4": "C8453B",
    "accent5": "7A5BA6", "accent6": "8A94A3", "hlink": "1F5FA8", "folHlink": "7A5BA6",
}  # fmt: skip
_NAMESPACES = nsdecls("a", "p", "r")
_SAME_COLOURS = " ".join(f'{name}="{name}"' for name in list(_COLOURS)[4:])
_Box = tuple[int, int, int, int]


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill>'


def _outline(box: _Box) -> str:
    x, y, width, height = (length * 12700 for length in box)
    return (
        f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
        '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
    )


def _plain(size: int, colour: str, *, bold: bool = False, align: str = "l", before: int = 0) -> str:
    return (
        f'<a:lvl1pPr marL="0" indent="0" algn="{align}"><a:spcBef><a:spcPts val="{before * 100}"/></a:spcBef>'
        f'<a:buNone/><a:defRPr sz="{size * 100}" b="{bold:d}">{_fill(colour)}<a:latin typeface="+mn-lt"/>'
        "</a:defRPr></a:lvl1pPr>"
    )


def _placeholder(name: str, ph: str, box: _Box | None = None, style: str = "", anchor: str = "t") -> str:
    run = f"<a:r><a:t>{name}</a:t></a:r>"
    if "sldNum" in ph:
        run = '<a:fld id="{7B1C52E0-3A64-4D19-9E57-0C8A41F6D2B3}" type="slidenum"><a:t>#</a:t></a:fld>'
    body = f'<a:bodyPr lIns="0" tIns="0" rIns="0" bIns="0" anchor="{anchor}"><a:normAutofit/></a:bodyPr>'
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="ID" name="{name}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>'
        f"<p:nvPr><p:ph {ph}/></p:nvPr></p:nvSpPr><p:spPr>{_outline(box) if box else ''}</p:spPr>"
        f"<p:txBody>{body if box else '<a:bodyPr/>'}<a:lstStyle>{style}</a:lstStyle>"
        f"<a:p>{'' if 'ftr' in ph else run}</a:p></p:txBody></p:sp>"
    )


def _band(box: _Box, colour: str) -> str:
    return (
        '<p:sp><p:nvSpPr><p:cNvPr id="ID" name="Band"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>'
        f"<p:spPr>{_outline(box)}{_fill(colour)}<a:ln><a:noFill/></a:ln></p:spPr></p:sp>"
    )


def _canvas(name: str, background: str, shapes: list[str]) -> str:
    numbered = "".join(shape.replace('"ID"', f'"{number}"') for number, shape in enumerate(shapes, 2))
    behind = f"<p:bg><p:bgPr>{_fill(background)}<a:effectLst/></p:bgPr></p:bg>" if background else ""
    return (
        f'<p:cSld name="{name}">{behind}<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/>'
        f"<p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{numbered}</p:spTree></p:cSld>"
    )


def _level(number: int) -> str:
    size, before = {1: (22, 20), 2: (18, 6)}.get(number, (16, 3))
    return (
        f'<a:lvl{number}pPr marL="{number * 254000}" indent="-254000" algn="l">'
        f'<a:spcBef><a:spcPts val="{before * 100}"/></a:spcBef>'
        '<a:buClr><a:schemeClr val="accent1"/></a:buClr>'
        f'<a:buFont typeface="Arial"/><a:buChar char="&#{8226 if number == 1 else 8211};"/>'
        f'<a:defRPr sz="{size * 100}">{_fill("tx1" if number == 1 else "tx2")}<a:latin typeface="+mn-lt"/>'
        f"</a:defRPr></a:lvl{number}pPr>"
    )


def _layouts() -> list[str]:
    title = _placeholder("Title", 'type="title"')
    foot = [
        _placeholder("Footer", 'type="ftr" sz="quarter" idx="11"'),
        _placeholder("Slide number", 'type="sldNum" sz="quarter" idx="12"'),
    ]
    source = _placeholder("Source", 'type="body" idx="13"', (56, 474, 848, 26), _plain(11, "tx2"), "b")
    left, right = (56, 120, 404, 348), (500, 120, 404, 348)
    cover = [
        _band((0, 0, 20, 540), "accent1"),
        _placeholder("Title", 'type="ctrTitle"', (88, 110, 760, 170), _plain(44, "bg1", bold=True), "b"),
        _placeholder("Subtitle", 'type="subTitle" idx="1"', (88, 298, 760, 120), _plain(22, "bg2", before=6)),
        _placeholder("Byline", 'type="body" idx="14"', (88, 440, 760, 48), _plain(15, "bg2"), "b"),
    ]
    section = [
        _band((0, 0, 20, 540), "accent1"),
        _placeholder("Title", 'type="title"', (88, 150, 760, 130), _plain(36, "tx1", bold=True), "b"),
        _placeholder("Summary", 'type="body" idx="1"', (88, 294, 760, 90), _plain(20, "tx2")),
        foot[1],
    ]
    columns = [_placeholder("Left", 'idx="1"', left), _placeholder("Right", 'idx="2"', right)]
    aside = [
        _placeholder("Exhibit", 'idx="1"', (56, 120, 596, 348)),
        _placeholder("Takeaway", 'type="body" idx="2"', (688, 120, 216, 348), _plain(18, "tx1", before=18)),
    ]
    layouts = [
        ("Title Slide", "title", "tx1", cover),
        ("Title and Content", "obj", "", [title, _placeholder("Content", 'idx="1"'), source, *foot]),
        ("Section Header", "secHead", "bg2", section),
        ("Two Content", "twoObj", "", [title, *columns, source, *foot]),
        ("Exhibit and Takeaway", "cust", "", [title, *aside, source, *foot]),
        ("Title Only", "titleOnly", "", [title, source, *foot]),
        ("Blank", "blank", "", foot),
    ]
    return [
        f'<p:sldLayout {_NAMESPACES} type="{kind}" preserve="1">{_canvas(name, background, shapes)}'
        "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr></p:sldLayout>"
        for name, kind, background, shapes in layouts
    ]


def _master(layouts: int) -> str:
    shapes = [
        _placeholder("Title", 'type="title"', (56, 36, 848, 70)),
        _placeholder("Text", 'type="body" idx="1"', (56, 120, 848, 348)),
        _placeholder("Footer", 'type="ftr" idx="3"', (56, 508, 700, 16), _plain(10, "tx2")),
        _placeholder(
            "Slide number", 'type="sldNum" idx="4"', (824, 508, 80, 16), _plain(10, "tx2", align="r")
        ),
    ]
    ids = "".join(f'<p:sldLayoutId id="{2**31 + n}" r:id="rId{n}"/>' for n in range(1, layouts + 1))
    return (
        f"<p:sldMaster {_NAMESPACES}>{_canvas(THEME, 'bg1', shapes)}"
        f'<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" {_SAME_COLOURS}/>'
        f'<p:sldLayoutIdLst>{ids}</p:sldLayoutIdLst><p:txStyles><p:titleStyle><a:lvl1pPr algn="l">'
        f'<a:lnSpc><a:spcPct val="90000"/></a:lnSpc><a:buNone/><a:defRPr sz="2800" b="1">{_fill("tx1")}'
        '<a:latin typeface="+mj-lt"/></a:defRPr></a:lvl1pPr></p:titleStyle>'
        f"<p:bodyStyle>{''.join(map(_level, range(1, 6)))}</p:bodyStyle>"
        f"<p:otherStyle>{_plain(18, 'tx1')}</p:otherStyle></p:txStyles></p:sldMaster>"
    )


def _theme() -> str:
    colours = "".join(f'<a:{name}><a:srgbClr val="{value}"/></a:{name}>' for name, value in _COLOURS.items())
    font = '<a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/>'
    fill = _fill("phClr")
    lines = "".join(f'<a:ln w="{width}">{fill}</a:ln>' for width in (9525, 19050, 28575))
    return (
        f'<a:theme {nsdecls("a")} name="{THEME}"><a:themeElements><a:clrScheme name="{THEME}">{colours}'
        f'</a:clrScheme><a:fontScheme name="{THEME}"><a:majorFont>{font}</a:majorFont><a:minorFont>{font}'
        f'</a:minorFont></a:fontScheme><a:fmtScheme name="{THEME}">'
        f"<a:fillStyleLst>{fill * 3}</a:fillStyleLst><a:lnStyleLst>{lines}</a:lnStyleLst>"
        f"<a:effectStyleLst>{'<a:effectStyle><a:effectLst/></a:effectStyle>' * 3}</a:effectStyleLst>"
        f"<a:bgFillStyleLst>{fill * 3}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>"
    )


def _links(*targets: tuple[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{kind}" Target="/{part}"/>'
        for number, (kind, part) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{NAMESPACE.OPC_RELATIONSHIPS}">{links}</Relationships>'


def plain_template() -> io.BytesIO:
    layouts = {f"ppt/slideLayouts/slideLayout{n}.xml": xml for n, xml in enumerate(_layouts(), 1)}
    main, master, theme = "ppt/presentation.xml", "ppt/slideMasters/slideMaster1.xml", "ppt/theme/theme1.xml"
    properties = "ppt/presProps.xml"
    to_master, to_theme = (RELATIONSHIP_TYPE.SLIDE_MASTER, master), (RELATIONSHIP_TYPE.THEME, theme)
    presentation = (
        f'<p:presentation {_NAMESPACES}><p:sldMasterIdLst><p:sldMasterId id="{2**31}" r:id="rId1"/>'
        '</p:sldMasterIdLst><p:sldSz cx="12192000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/>'
        f"<p:defaultTextStyle>{_plain(18, 'tx1')}</p:defaultTextStyle></p:presentation>"
    )
    to_layouts = [(RELATIONSHIP_TYPE.SLIDE_LAYOUT, name) for name in layouts]
    to_properties = (RELATIONSHIP_TYPE.PRES_PROPS, properties)
    parts = [
        (main, CONTENT_TYPE.PML_PRESENTATION_MAIN, presentation, [to_master, to_theme, to_properties]),
        (master, CONTENT_TYPE.PML_SLIDE_MASTER, _master(len(layouts)), [*to_layouts, to_theme]),
        (theme, CONTENT_TYPE.OFC_THEME, _theme(), []),
        (properties, CONTENT_TYPE.PML_PRES_PROPS, f"<p:presentationPr {_NAMESPACES}/>", []),
        *((name, CONTENT_TYPE.PML_SLIDE_LAYOUT, xml, [to_master]) for name, xml in layouts.items()),
    ]
    types = "".join(f'<Override PartName="/{name}" ContentType="{kind}"/>' for name, kind, _, _ in parts)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{NAMESPACE.OPC_CONTENT_TYPES}">{types}</Types>',
        )
        package.writestr("_rels/.rels", _links((RELATIONSHIP_TYPE.OFFICE_DOCUMENT, main)))
        for name, _, xml, targets in parts:
            folder, _, base = name.rpartition("/")
            package.writestr(name, '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + xml)
            package.writestr(f"{folder}/_rels/{base}.rels", _links(*targets))
    return file
