import io
import re
import zipfile

import pytest

from quor.deliverables import ExportError, export_docx

NOTES = """# Prices

From $5 and $10 to ~$20~ at 10:30:45, for <name>{a=b} --now.[^1]<br>Next line
- tight list

## Detail

| Item | Price |
|---|---|
| Tea | $1,200.50 |

![A dot](<art/red dot.png>) ![Again](art/red%20dot.png) <img src="art/photo.webp">

![A box](../box.svg "The box"){width=50%}

![Logo](REMOTE/logo.png) ![Gone](missing.png)

<details><summary>Kept words</summary><img src="REMOTE/other.png"></details>

```{=openxml}
<w:p>not markup
```

[^1]: Before tax.
"""
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">
<image href="REMOTE/inner.png" width="9" height="9"/><rect width="99" height="50"/></svg>"""
PREPARE = """
mkdir outputs/art
python -c "
from PIL import Image
Image.new('RGB', (40, 40), 'red').save('outputs/art/red dot.png')
Image.new('RGB', (4000, 400), 'blue').save('outputs/art/photo.webp')"
python -u -m http.server 8123 --bind 127.0.0.1 >/dev/null 2>/tmp/visits &
until curl -s --noproxy '*' -o /dev/null 127.0.0.1:8123/ready; do sleep 0.1; done
"""


async def test_markdown_keeps_its_text_tables_and_local_images_and_fetches_nothing(sandbox):
    for path, text in (("outputs/notes.md", NOTES), ("box.svg", SVG)):
        await sandbox.files.write(path, text.replace("REMOTE", "http://127.0.0.1:8123").encode())
    assert (await sandbox.run(PREPARE, timeout=60)).status == 0
    before = await sandbox.files.list(recursive=True)

    package = zipfile.ZipFile(io.BytesIO(await export_docx(sandbox, "outputs/notes.md", "a4")))

    body = package.read("word/document.xml").decode()
    text = re.sub(r"<[^>]+>", "", body)
    assert "From $5 and $10 to " in text
    assert "at 10:30:45, for &lt;name&gt;{a=b} --now.Next line" in text
    for kept in (
        "[Image: Logo]",
        "[Image: Gone]",
        "Kept words",
        "Figure 1. The box",
        "&lt;w:p&gt;not markup",
    ):
        assert kept in text
    assert re.findall(r'pStyle w:val="(Title|Heading\d)"', body) == ["Title", "Heading1"]
    assert re.search(r'<w:jc w:val="right"/></w:pPr><w:r><w:t[^>]*>\$1,200.50', body)
    assert "<w:numPr>" in body
    assert 'w:w="11906"' in body
    assert b"Before tax." in package.read("word/footnotes.xml")
    widths = [int(width) / 914_400 for width in re.findall(r'<wp:extent cx="(\d+)"', body)]
    assert widths == pytest.approx([40 / 96, 40 / 96, 6.27, 3.25], abs=0.02)
    assert re.findall(rb"GET (\S+)", await sandbox.files.read("/tmp/visits")) == [b"/ready"]
    assert await sandbox.files.list(recursive=True) == before
    assert not [entry for entry in await sandbox.files.list("/tmp") if "export" in entry.path]


async def test_a_failure_is_one_line_with_its_cause(sandbox):
    with pytest.raises(ExportError, match=r"^-gone.md could not be exported: There is no file at -gone.md.$"):
        await export_docx(sandbox, "-gone.md")
    await sandbox.files.write("bad.md", b"---\ntitle: a: [b\n---\nText")
    with pytest.raises(ExportError, match=r"^bad.md could not be exported: pandoc failed: .*YAML.*$"):
        await export_docx(sandbox, "bad.md")
