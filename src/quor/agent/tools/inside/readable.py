"""Runs inside a sandbox, with the toolkit: readable.py FOLDER URL TYPE ENCODING reads a response's body
from stdin, and prints what it says as JSON. What is more than text is also saved in FOLDER."""

import io
import json
import mimetypes
import re
import shutil
import sys
from contextlib import suppress
from email.message import Message
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import pypdfium2
import urllib3
from bs4 import BeautifulSoup, UnicodeDammit
from markdownify import MarkdownConverter  # type: ignore[import-not-found]

MOST_BYTES = 50 << 20
MOST_CHARACTERS = 5_000_000
FOLDERS_KEPT = 50
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/tiff")
TEXTUAL = re.compile(r"text/.*|.*[/+-](json|ndjson|xml|yaml|toml|javascript|sh|sql)")
UNREAD = "head, script, style, template, svg, canvas, select, [hidden]:not([hidden=until-found])"


def decompressed(body: bytes, encoding: str) -> bytes:
    response = urllib3.HTTPResponse(io.BytesIO(body), {"Content-Encoding": encoding}, preload_content=False)
    try:
        content = response.read(MOST_BYTES + 1, decode_content=True)
    except urllib3.exceptions.DecodeError:
        sys.exit(f"The answer claims to be compressed with {encoding}, and could not be unpacked.")
    if len(content) > MOST_BYTES:
        sys.exit(f"The answer unpacks to more than {MOST_BYTES >> 20} MB. Download it with curl.")
    return content


def decoded(body: bytes, charset: str | None, *, html: bool) -> str:
    """By the header, a byte order mark or the page's own declaration; then UTF-8, then Windows-1252."""
    charset = "windows-1252" if charset in ("iso-8859-1", "latin1") else charset  # as browsers read it
    if charset:
        with suppress(LookupError):
            return body.decode(charset, "replace").removeprefix("\ufeff")
    return UnicodeDammit(body, is_html=html).unicode_markup or ""


def absolute(base: str, link: str) -> str:
    with suppress(ValueError):
        if urlsplit(whole := urljoin(base, link.strip())).scheme in ("http", "https", "mailto", "tel"):
            return whole.replace(" ", "%20")
    return ""


def from_html(markup: str, url: str) -> str:
    soup = BeautifulSoup(markup, "lxml")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    if base := soup.find("base", href=True):
        url = absolute(url, base["href"]) or url
    scripted = soup.script is not None
    for element in soup.select(UNREAD):
        element.extract()
    for link in soup.find_all("a", href=True):
        link["href"] = absolute(url, link["href"])
    for image in soup.find_all("img"):
        image["src"] = absolute(url, image.get("src", ""))
        if not (image["src"] and image.get("alt")):
            image.replace_with(image.get("alt", ""))
    options: dict[str, Any] = {"escape_underscores": False, "escape_asterisks": False}
    converter = MarkdownConverter(heading_style="atx", bullets="-", table_infer_header=True, **options)
    try:
        text = converter.convert_soup(soup)
    except RecursionError:  # tags that are never closed nest without end
        text = soup.get_text("\n")
    text = re.sub(r"\n\s*\n", "\n\n", text).strip()
    if scripted and len(text) < 200:
        text += "\n\n[The page has scripts, which were not run. If something is missing, use the browser.]"
    return f"Title: {title}\n\n{text}" if title else text


def from_pdf(path: Path) -> str:
    try:
        pages = [page.get_textpage().get_text_bounded().strip() for page in pypdfium2.PdfDocument(path)]
    except pypdfium2.PdfiumError:
        sys.exit(f"The PDF is damaged, or has a password. It is saved as {path}.")
    if not any(pages):
        return f"[The PDF has no text; it may be a scan. See its pages with read_file: {path}]"
    text = "\n\n".join(f"[PDF page {number}]\n{page}" for number, page in enumerate(pages, 1))
    return f"[Saved as {path}; read_file shows a page as it looks.]\n\n" + text.replace("\r\n", "\n")


def save(folder: Path, url: str, body: bytes, suffix: str | None) -> Path:
    name = Path(re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path.rpartition("/")[2]))[-50:].strip("."))
    path = folder / f"{name.stem or 'file'}{suffix or name.suffix}"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(body)
    return path


def read(folder: Path, url: str, content_type: str, body: bytes) -> dict[str, str]:
    header = Message()
    header["Content-Type"] = content_type or "application/octet-stream"
    kind, charset = header.get_content_type(), header.get_content_charset()
    if unlabelled := kind.endswith("/octet-stream"):
        kind = mimetypes.guess_type(urlsplit(url).path)[0] or kind
    if body.startswith(b"%PDF-"):
        return {"text": from_pdf(save(folder, url, body, ".pdf"))}
    if kind in PICTURES:
        return {"text": "", "image": str(save(folder, url, body, f".{kind.partition('/')[2]}"))}
    looks_like_html = unlabelled and re.match(rb"\s*<(!doctype )?html", body, re.I)
    if kind in ("text/html", "application/xhtml+xml") or looks_like_html:
        return {"text": from_html(decoded(body, charset, html=True), url)}
    if TEXTUAL.fullmatch(kind) or (unlabelled and b"\0" not in body[:4096]):
        return {"text": decoded(body, charset, html=False)}
    path = save(folder, url, body, None)
    return {"text": f"[It is {kind}, {len(body):,} bytes, and cannot be read as text. It is saved as {path}]"}


def main(folder: Path, url: str, content_type: str, encoding: str) -> None:
    with suppress(OSError):  # another call may be clearing up too
        for old in sorted(folder.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-FOLDERS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
    body = decompressed(sys.stdin.buffer.read(), encoding)
    answer = read(folder, url, content_type, body) if body else {"text": ""}
    if len(text := answer["text"]) > MOST_CHARACTERS:
        answer["text"] = text[:MOST_CHARACTERS] + "\n[The rest is cut. Download it with curl.]"
    sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:5])
