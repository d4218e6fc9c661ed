"""check_citations.py REPORT.md SOURCES checks a report's footnotes and quotations against saved sources."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

NOTE = re.compile(r"^\[\^([^\]\s]+)\]:(.*(?:\n[ \t]+\S.*)*)", re.M)
CITATION = re.compile(r"\[\^([^\]\s]+)\]")
QUOTATION = re.compile(r'["“]([^"“”]+)["”]')
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
ADDRESS = re.compile(r"^Where: *(\S.*?) *$", re.M)
NOT_PROSE = re.compile(r"\A---\n.*?\n---\n|```.*?```|`[^`\n]*`|!\[[^\]]*\]\([^)]*\)|\{\{\w+\}\}", re.S)
SHORTEST_QUOTATION = 4  # words; anything shorter is usually a term


def unlinked(text: str) -> str:
    return re.sub(r"\]\([^)]*\)", "]", text)


def plain(text: str) -> str:
    """Only the words, so that line breaks, emphasis and the style of quotes and dashes do not count."""
    words = re.findall(
        r"\d+(?:[.,]\d+)*|\w+|%", unicodedata.normalize("NFKC", unlinked(text)).replace("_", " ")
    )
    return f" {' '.join(words).casefold()} "


def numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in NUMBER.findall(unlinked(text))}


def occurs(quotation: str, source: str) -> bool:
    """An ellipsis or a [bracket] may stand for anything."""
    text, position = plain(source), 0
    for piece in map(plain, re.split(r"…|\.\.\.|\[[^\]]*\]", quotation)):
        if piece.strip():
            position = text.find(piece, position)
            if position < 0:
                return False
            position += len(piece) - 1
    return True


def passages(body: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each paragraph or list item, with the sources that it cites and what it quotes."""
    for passage in re.split(r"\n\s*\n|\n\s*(?:[-*]|\d+\.) |\n(?=\|)", NOT_PROSE.sub("", body)):
        text = unlinked(CITATION.sub("", passage)).strip()
        quotations = [text] if text.startswith(">") else QUOTATION.findall(text)
        long = [each for each in quotations if len(each.split()) >= SHORTEST_QUOTATION]
        yield text, CITATION.findall(passage), long


def main(report: Path, folder: Path) -> None:
    text = report.read_text()
    notes, body = dict(NOTE.findall(text)), NOTE.sub("", text)
    cited = dict.fromkeys(CITATION.findall(body))
    sources = {path.stem: path.read_text(errors="replace") for path in folder.glob("*.md")}
    problems = [f"[^{name}] is defined but never cited." for name in notes if name not in cited]
    if not cited:
        problems.append("Nothing is cited. Put [^name] after each claim.")
    for name in cited:
        if name not in sources:
            problems.append(f"[^{name}] has no saved source. Save what you read as {folder}/{name}.md.")
        elif not (where := ADDRESS.search(sources[name])):
            problems.append(f"{folder}/{name}.md needs a line `Where: ` with its address or path.")
        elif where[1] not in notes.get(name, ""):
            problems.append(f"The report needs a line `[^{name}]: ` that gives {where[1]}.")
    count = 0
    for passage, names, quotations in passages(body):
        read = [sources[name] for name in names if name in sources]
        count += len(quotations)
        for quotation in quotations:
            if not any(occurs(quotation, source) for source in read):
                where_not = f"is not in {' or '.join(names)}" if names else "has no citation in its paragraph"
                problems.append(f'"{quotation[:80]}" {where_not}. Quote a source exactly, or paraphrase.')
        if read and (unseen := numbers(passage) - numbers("\n".join(read))):
            print(f"Check {', '.join(sorted(unseen))}: not in {' or '.join(names)}. Fine if you derived it.")
    if problems:
        sys.exit("\n".join(problems))
    print(f"Sources cited: {len(cited)}. Quotations found in them: {count}.")


if __name__ == "__main__":
    if len(sys.argv) != 3 or not Path(sys.argv[1]).is_file():
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
