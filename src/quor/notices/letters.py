"""A notice as it leaves Quor: the text of an email, and a webhook's body. No I/O."""

import html
import json
import re
from dataclasses import dataclass
from datetime import datetime

_ADDRESS = re.compile(r"://|\bwww\.|\.[^\W\d]{2,}[/?:]\S", re.I)
_LONGEST_BLOCK = 3000  # Slack's limit


@dataclass(frozen=True)
class Letter:
    id: str
    title: str
    text: str
    url: str
    created_at: datetime

    @property
    def subject(self) -> str:
        return _unlinked(self.title)

    def as_email(self, choices_url: str) -> str:
        footer = f"-- \nChoose what Quor Sandbox sends you: {choices_url}"
        return "\n\n".join(filter(None, (self.subject, _unlinked(self.text), self.url, footer)))

    def as_json(self) -> bytes:
        """`data` is for programs. The rest is for Slack, in which only our own link is markup."""
        said = filter(None, (self.subject, _unlinked(self.text)[:_LONGEST_BLOCK]))
        texts: list[dict[str, object]] = [{"type": "plain_text", "text": e, "emoji": False} for e in said]
        link = f"<{html.escape(self.url, quote=False)}|Open in Quor Sandbox>"
        texts.append({"type": "mrkdwn", "text": link, "verbatim": True})
        body = {
            "type": "notice.created",
            "timestamp": self.created_at.isoformat(),
            "data": {"id": self.id, "title": self.title, "text": self.text, "url": self.url},
            "text": html.escape(self.subject, quote=False),
            "blocks": [{"type": "section", "text": text} for text in texts],
            **dict.fromkeys(("mrkdwn", "unfurl_links", "unfurl_media"), False),
        }
        return json.dumps(body).encode()


def _unlinked(text: str) -> str:
    """Mail scanners and chat programs fetch the addresses that they see, and a model may have written this
    one, with private data in it."""

    def broken(word: re.Match[str]) -> str:
        return word[0].replace(".", "[.]").replace("://", "[:]//") if _ADDRESS.search(word[0]) else word[0]

    return re.sub(r"\S+", broken, text)
