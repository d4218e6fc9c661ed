import asyncio
import json
import shutil
from pathlib import Path

import pytest

from quor.deliverables import check_app, check_file, render_page
from quor.sandbox import Egress, Sandbox, View

MAKER = Path(__file__).with_name("seeded_files.py").read_text()
# Each start of LibreOffice takes seconds. The other decks' defects show without it.
DRAWN = (
    "near-misses.pptx",
    "newer.xlsx",
    "misspelt.xlsx",
    "stale.xlsx",
    "from-excel.xlsx",
    "stray-page.docx",
)
LEFT_TO_THE_BENCHMARK = ("blank.docx", "report.docx")


async def seed(sandbox):
    return json.loads((await sandbox.run(["python", "-c", MAKER])).stdout)


async def check_all(sandbox, expected, names):
    reports = {}
    for start in range(0, len(names), 5):
        batch = names[start : start + 5]
        made = await asyncio.gather(*(check_file(sandbox, name) for name in batch))
        reports |= zip(batch, made, strict=True)
    for name, report in reports.items():
        if defect := expected[name]:
            assert any(each.place == defect[0] and defect[1] in each.problem for each in report.findings), (
                name
            )
        else:
            assert report.findings == [], name
    return reports


async def test_without_libreoffice_or_chromium_the_rest_is_checked_and_the_gap_is_named():
    async with Sandbox(view=View(hidden_programs=("soffice", "chromium", "chromium-browser"))) as sandbox:
        expected = await seed(sandbox)
        names = [name for name in expected if name not in DRAWN + LEFT_TO_THE_BENCHMARK]
        reports = await check_all(sandbox, expected, names)
        assert "Install the libreoffice package" in reports["card.pptx"].skipped
        assert "not recalculated" in reports["sound.xlsx"].skipped
        assert reports["report.pdf"].skipped == ""
        assert "Install the chromium package" in (await check_app(sandbox, "http://127.0.0.1:8000/")).skipped


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
async def test_libreoffice_recalculates_and_draws_and_leaves_the_files_alone(sandbox):
    expected = await seed(sandbox)
    before = (await sandbox.run("ls -A; sha256sum *")).text
    reports = await check_all(sandbox, expected, DRAWN)
    assert [name for name in DRAWN if reports[name].skipped] == ["newer.xlsx"]
    assert "GROUPBY" in reports["newer.xlsx"].skipped
    assert (await sandbox.run("ls -A; sha256sum *")).text == before
    # The preview needs no LibreOffice of its own.
    await sandbox.files.write("/tmp/bin/soffice", b"#!/bin/sh\nexit 1\n")
    await sandbox.run("mkdir -p ~/.venv/bin; install /tmp/bin/soffice ~/.venv/bin")
    assert (await render_page(sandbox, "near-misses.pptx", 2)).count == 6


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
async def test_an_apps_faults_are_found_and_only_allowed_hosts_reach_the_proxy():
    asked = set()

    async def refuse(stream, _):
        if received := await stream.receive():
            asked.add(received[1].split()[1].decode())
        await stream.send(b"HTTP/1.1 403 Quor blocked this\r\nContent-Length: 0\r\n\r\n")
        stream.end()

    async with Sandbox(egress=Egress(refuse)) as sandbox:
        await sandbox.files.write(
            "bad.html",
            b"<script src=https://cdn.example/a.js></script><script src=lost.js></script>"
            b"<script>console.error('no data'); draw()</script>",
        )
        await sandbox.files.write(
            "late.html",
            b"<p id=wait aria-busy=true>Loading</p>"
            b"<script>setTimeout(() => { wait.remove(); plot() }, 2500)</script>",
        )
        await sandbox.files.write(
            "good.html", b"<canvas></canvas><img hidden src=https://a.tiles.example/1.png>"
        )
        await sandbox.run(
            "python -m http.server -b 127.0.0.1 8000 &>/dev/null & "
            "until (: </dev/tcp/127.0.0.1/8000) 2>/dev/null; do sleep 0.1; done"
        )
        bad = await check_app(sandbox, "http://127.0.0.1:8000/bad.html")
        said = " ".join(each.problem for each in bad.findings)
        for words in (
            "cannot load from cdn.example",
            "/lost.js failed",
            "no data",
            "draw is not",
            "is blank",
        ):
            assert words in said
        late = await check_app(sandbox, "http://127.0.0.1:8000/late.html")
        assert [each.problem for each in late.findings] == [
            "A script failed with ReferenceError: plot is not defined",
            "The page is blank.",
        ]
        assert asked == set()
        good = await check_app(sandbox, "http://127.0.0.1:8000/good.html", ["*.tiles.example"])
        assert good.findings == []
        assert "could not reach a.tiles.example" in good.skipped
        assert asked == {"a.tiles.example:443"}
