"""Notion's properties, and its own kind of Markdown, as ordinary Markdown. No I/O."""

import re
from typing import Any

_FENCED = re.compile(r"^\t*(`{3,}).*\n(?:.*\n)*?\t*\1$", re.MULTILINE)
_TABLE = re.compile(r"^\t*<table\b[^<>]*>(.*?)</table>", re.MULTILINE | re.DOTALL)
_DATE = re.compile(r'<mention-date start="([^"]*)"(?:[^<>]*? end="([^"]+)")?[^<>]*>')
# Notion escapes `<` and `{` in text, so outside code each is markup. An image's address soon expires.
_MARKUP = re.compile(
    r'(?P<kept>\\.|`[^`\n]*`)|(?P<gap><br>)|</?[a-z][^<>\n]*>| ?\{[a-z-]+="[^{}\n]*"\}'
    r"|!\[(?P<caption>[^\[\]\n]*)\]\([^()\n]*\)"
)
_LIST_ITEM = re.compile(r"\t*(-|\d+\.) ")


def title_of(thing: dict[str, Any]) -> str:
    titles = (each["title"] for each in thing["properties"].values() if each["type"] == "title")
    return " ".join(_words(thing.get("title") or next(titles, [])).split()) or "Untitled"


def properties_of(page: dict[str, Any]) -> str:
    said = {name: _words(each) for name, each in page["properties"].items() if each["type"] != "title"}
    lines = "".join(f"- {name}: {' '.join(text.split())}\n" for name, text in said.items() if text)
    return lines and f"{lines}\n"


def plain_markdown(text: str) -> str:
    blocks, at = [], 0
    for code in _FENCED.finditer(text):
        indent = code[0][: code[0].index("`")]
        blocks += [*_blocks(text[at : code.start()]), re.sub(f"(?m)^{indent}", "", code[0])]
        at = code.end()
    return "\n\n".join([*blocks, *_blocks(text[at:])])


def _blocks(text: str) -> list[str]:
    """Each line is a block. Only a list keeps its nesting, since other indented text would read as code."""
    blocks: list[str] = []
    text = _DATE.sub(lambda date: " to ".join(filter(None, date.groups())), _TABLE.sub(_table, text))
    margin = None
    for line in _MARKUP.sub(lambda m: m["kept"] or m["caption"] or " " * bool(m["gap"]), text).split("\n"):
        depth, words = len(line) - len(line.lstrip("\t")), line.strip()
        if _LIST_ITEM.match(line) and margin is not None:
            blocks[-1] += f"\n{'    ' * (depth - margin)}{words}"
        elif words.startswith("|") and blocks and blocks[-1].startswith("|"):
            blocks[-1] += f"\n{words}"
        elif words:
            blocks.append(words)
            margin = depth if _LIST_ITEM.match(line) else None
    return blocks


def _table(table: re.Match[str]) -> str:
    rows = [re.findall(r"<td\b[^<>]*>(.*?)</td>", row) for row in table[1].split("</tr>")[:-1]]
    rows[1:1] = [["---"] * len(row) for row in rows[:1]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _words(value: Any) -> str:
    """A relation, or a person whose name is hidden, is a bare id, and so says nothing."""
    match value:
        case bool():
            return "yes" if value else "no"
        case str() | int() | float():
            return str(value)
        case [{"plain_text": _}, *_]:
            return "".join(each["plain_text"] for each in value)
        case list():
            return ", ".join(filter(None, map(_words, value)))
        case {"name": name}:
            return _words(name)
        case {"start": start}:
            return " to ".join(filter(None, (start, value.get("end"))))
        case {"prefix": prefix, "number": int(number)}:
            return f"{prefix}-{number}" if prefix else str(number)
        case {"type": kind}:
            return _words(value.get(kind))
    return ""
