"""Replaces text throughout a .docx and keeps its formatting, however Word has split the text into runs."""

import argparse
import copy
import itertools
import json
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import docx
from docx.opc.oxml import serialize_part_xml
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn

STORIES = re.compile(r"(document\.main|header|footer|footnotes|endnotes)\+xml$")
REVISION_IDS = itertools.count(900_000)


def runs_of(paragraph: Any) -> list[Any]:
    """With those in links and insertions, but not those of a text box that it anchors."""
    runs = paragraph.xpath(".//w:r[not(ancestor::w:del)]")
    return [run for run in runs if next(run.iterancestors(qn("w:p"))) is paragraph]


def like(run: Any, text: str) -> Any:
    twin = OxmlElement("w:r")
    if run.rPr is not None:
        twin.append(copy.deepcopy(run.rPr))
    twin.text = text
    return twin


def split_at(paragraph: Any, offset: int) -> None:
    """Makes a run begin there. Pictures and field marks inside the run stay in their order."""
    for run in runs_of(paragraph):
        if 0 < offset < len(run.text):
            tail = like(run, "")
            for child in run.xpath("*[not(self::w:rPr)]"):
                size = (
                    len(str(child)) if child in run.xpath("w:t|w:tab|w:br|w:cr|w:noBreakHyphen|w:ptab") else 0
                )
                if offset <= 0:
                    tail.append(child)
                elif offset < size:
                    tail.add_t(child.text[offset:])
                    child.text = child.text[:offset]
                    child.set(qn("xml:space"), "preserve")
                offset -= size
            run.addnext(tail)
            return
        offset -= len(run.text)


def covering(paragraph: Any, start: int, end: int) -> Iterator[Any]:
    position = 0
    for run in runs_of(paragraph):
        if run.text and start <= position < end:
            yield run
        position += len(run.text)


def track(kind: str, run: Any, author: str) -> None:
    when = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    mark = OxmlElement(
        kind, {qn("w:id"): str(next(REVISION_IDS)), qn("w:author"): author, qn("w:date"): when}
    )
    run.addprevious(mark)
    mark.append(run)
    for text in run.findall(qn("w:t")) if kind == "w:del" else ():
        text.tag = qn("w:delText")


def replace(paragraph: Any, match: re.Match[str], new: str, author: str | None) -> None:
    split_at(paragraph, match.start())
    split_at(paragraph, match.end())
    old = list(covering(paragraph, *match.span()))
    if new:
        added = like(old[0], new)
        (old[-1] if author else old[0]).addnext(added)
        if author:
            track("w:ins", added, author)
    for run in old:
        if author:
            track("w:del", run, author)
        else:
            for text in run.xpath("w:t|w:tab|w:br[not(@w:type)]|w:cr|w:noBreakHyphen|w:ptab"):
                run.remove(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("changes", type=Path, help='a JSON file: {"old text": "new text"}')
    parser.add_argument("target")
    parser.add_argument("--track", metavar="AUTHOR", help="make them tracked changes")
    options = parser.parse_args()
    changes = json.loads(options.changes.read_text())
    if not changes or not all(old and isinstance(new, str) for old, new in changes.items()):
        sys.exit(f'{options.changes} must map text to text, as in {{"30 days": "45 days"}}.')
    pattern = re.compile("|".join(map(re.escape, sorted(changes, key=len, reverse=True))))
    counts = dict.fromkeys(changes, 0)
    document = docx.Document(options.source)
    for part in document.part.package.iter_parts():
        if not STORIES.search(part.content_type):
            continue
        root = part.element if hasattr(part, "element") else parse_xml(part.blob)
        for paragraph in list(root.iter(qn("w:p"))):
            text = "".join(run.text for run in runs_of(paragraph))
            for match in reversed(list(pattern.finditer(text))):
                replace(paragraph, match, changes[match[0]], options.track)
                counts[match[0]] += 1
        if not hasattr(part, "element"):  # python-docx holds notes only as bytes
            part._blob = serialize_part_xml(root)
    if missing := [old for old, count in counts.items() if not count]:
        sys.exit(
            f"Nothing was written. Not found: {missing}. Copy the exact text, from within one paragraph."
        )
    document.save(options.target)
    for old, count in counts.items():
        print(f"{count} of {old!r}")


if __name__ == "__main__":
    main()
