"""Slack's messages as Markdown. No I/O."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

Message = dict[str, Any]

_UNSAID = re.compile(r"(channel|group)_(join|leave|archive|unarchive|name)|(un)?pinned_item|tombstone")
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}


def time_of(ts: str) -> datetime:
    return datetime.fromtimestamp(int(ts.partition(".")[0]), UTC)


def is_said(message: Message) -> bool:
    """False for Slack's own notices, and for what is left of a deleted message."""
    return not _UNSAID.fullmatch(message.get("subtype", ""))


@dataclass(frozen=True)
class Writer:
    people: Mapping[str, str]
    channels: Mapping[str, str]
    """Only the public ones, since the names of the others are private too."""

    def message(self, message: Message) -> str:
        author = (
            self.people.get(message.get("user", ""))
            or message.get("user_profile", {}).get("real_name")  # someone from another workspace
            or message.get("username")
            or message.get("bot_profile", {}).get("name", "Someone")
        )
        text = re.sub(r"(?m)^(?=#+ )", r"\\", self.text(message))  # Slack has no headings
        return f"**{author}** ({time_of(message['ts']):%Y-%m-%d %H:%M} UTC): {text}"

    def text(self, message: Message) -> str:
        text = _MARKUP.sub(self._spelled_out, "\n".join(dict.fromkeys(filter(None, _parts(message)))))
        return re.sub("|".join(_ESCAPES), lambda found: _ESCAPES[found[0]], text)

    def _spelled_out(self, found: re.Match[str]) -> str:
        target, label = found.groups()
        match target[0]:
            case "@":
                return f"@{self.people.get(target[1:]) or label or 'someone'}"
            case "#":
                return f"#{self.channels.get(target[1:], 'private-channel')}"
            case "!":
                return label or f"@{target[1:].partition('^')[0]}"
        return f"[{label}]({target})" if label else target


def _parts(message: Message) -> Iterator[str]:
    """Bots often say everything in blocks or attachments. A person's blocks only repeat the text."""
    yield message.get("text", "")
    for block in message.get("blocks", ()):
        if block.get("type") in ("header", "section"):
            yield from (each.get("text", "") for each in (block.get("text", {}), *block.get("fields", ())))
    for attachment in message.get("attachments", ()):
        if not attachment.get("is_msg_unfurl"):  # it may quote a private channel
            yield from (attachment.get(name, "") for name in ("pretext", "title", "text"))
            yield from (f"{each.get('title')}: {each.get('value')}" for each in attachment.get("fields", ()))
    yield from (f"(File: {file['title']})" for file in message.get("files", ()) if file.get("title"))
