"""Slack: each thread is a document, and so is the rest of each day in a channel. Never direct messages.

Slack lists no changes, so a sync reads each channel's history, 999 messages to a request. A thread takes a
request of its own, and is read only when it is new, has changed, or is due to be looked at again.
"""

import functools
import hashlib
import itertools
import json
import textwrap
import zlib
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from quor.apps import AppError, Apps
from quor.gateway import Access
from quor.knowledge.connectors.means import trouble
from quor.knowledge.connectors.slack_text import Message, Writer, is_said, time_of
from quor.knowledge.items import Item, Listing
from quor.store import now

_PAGE = 999
_SHUT = ('"channel_not_found"', '"not_in_channel"', '"missing_scope"', '"access_denied"')
_UNSEEN = "Slack does not show this channel to the connected account. Join it, or take it out of this source."


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    channels: list[str] = Field(default=[], max_length=500)
    """Their names or ids. With none, every public channel, and the private ones that the account is in."""
    days: int = Field(default=0, ge=0, le=10_000)
    """How many days back to keep. With 0, all of them."""


async def items(apps: Apps, access: Access, options: Options) -> Listing:
    slack = _Slack(apps, access)
    account = await slack.read("who_am_i")
    people = await slack.all("list_people", "members")
    emails = {p["id"]: p["profile"].get("email", "").lower() for p in people if not p.get("deleted")}
    listed = await slack.all("list_channels", "channels", types="public_channel,private_channel")
    channels = [each for each in listed if not (each.get("is_im") or each.get("is_mpim"))]
    writer = Writer(
        people={each["id"]: each["profile"].get("real_name") or each["name"] for each in people},
        channels={each["id"]: each["name"] for each in channels if not each["is_private"]},
    )
    midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
    oldest = f"{(midnight - timedelta(days=options.days)).timestamp():.0f}" if options.days else None

    def unseen(name: str) -> Item:
        """Not an error, so that what was read of it is removed."""
        readers = frozenset(filter(None, [emails.get(account["user_id"])]))
        return replace(trouble(f"unseen {name}", f"#{name}", _UNSEEN), readers=readers)

    wanted = {name.strip().removeprefix("#").lower() for name in options.channels}
    for name in sorted(wanted.difference(*map(_names_of, channels))):
        yield unseen(name)
    for channel in channels:
        if wanted and not wanted & _names_of(channel):
            continue
        try:
            readers = None
            if channel["is_private"]:
                members = await slack.all("list_members", "members", channel=channel["id"])
                readers = frozenset(filter(None, map(emails.get, members)))
            history = await slack.all("read_channel", "messages", channel=channel["id"], oldest=oldest)
        except AppError as error:
            if not any(word in str(error) for word in _SHUT):
                raise
            yield unseen(channel["name"])
            continue
        for item in _Channel(slack, writer, account["url"], channel["id"], channel["name"]).items(history):
            yield replace(item, readers=readers)


def _names_of(channel: dict[str, Any]) -> set[str]:
    return {channel["id"].lower(), channel["name"].lower()}


class _Slack:
    def __init__(self, apps: Apps, access: Access) -> None:
        self._call = functools.partial(apps.call, access, "slack")

    async def read(self, action: str, **arguments: Any) -> dict[str, Any]:
        return dict(json.loads((await self._call(action, **arguments)).body))

    async def all(self, action: str, name: str, **arguments: Any) -> list[Any]:
        rows, cursor = [], None
        while True:
            page = await self.read(action, **arguments, limit=_PAGE, cursor=cursor)
            rows += page[name]
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return rows


@dataclass(frozen=True)
class _Channel:
    slack: _Slack
    writer: Writer
    site: str
    id: str
    name: str

    def items(self, history: list[Message]) -> Iterator[Item]:
        messages = _in_order(history)
        yield from (self._thread(each) for each in messages if each.get("reply_count"))
        # A reply that was also sent to the channel is in its thread already.
        alone = (m for m in messages if not m.get("reply_count") and m.get("thread_ts", m["ts"]) == m["ts"])
        for day, said in itertools.groupby(filter(is_said, alone), lambda each: time_of(each["ts"]).date()):
            yield self._day(day, list(said))

    def _day(self, day: date, messages: list[Message]) -> Item:
        text = self._written(messages)

        async def content() -> AsyncIterator[bytes]:
            yield text

        return Item(
            key=f"{self.id} {day}",
            path=f"#{self.name}/{day}",
            title=f"#{self.name} on {day}",
            suffix=".md",
            version=hashlib.sha256(text).hexdigest(),
            content=content,
            url=self._permalink(messages[0]),
            modified=time_of(messages[-1]["ts"]),
        )

    def _thread(self, first: Message) -> Item:
        async def content() -> AsyncIterator[bytes]:
            thread = await self.slack.all("read_thread", "messages", channel=self.id, ts=first["ts"])
            yield self._written(_in_order(thread))

        latest: str = first.get("latest_reply") or first["ts"]
        start = hashlib.sha256(self._written([first])).hexdigest()
        opening = " ".join(self.writer.text(first).split()) if is_said(first) else ""
        return Item(
            key=f"{self.id} {first['ts']}",
            path=f"#{self.name}/{time_of(first['ts']):%Y-%m-%d %H:%M:%S}",
            title=f"#{self.name}: {textwrap.shorten(opening, 80, placeholder='…') or 'a thread'}",
            suffix=".md",
            version=f"{start} {first['reply_count']} {latest} {_look(latest)}",
            content=content,
            url=self._permalink(first),
            modified=time_of(latest),
        )

    def _written(self, messages: list[Message]) -> bytes:
        return "\n\n".join(map(self.writer.message, filter(is_said, messages))).encode(errors="replace")

    def _permalink(self, message: Message) -> str:
        return f"{self.site}archives/{self.id}/p{message['ts'].replace('.', '')}"


def _in_order(messages: list[Message]) -> list[Message]:
    """A thread's first message heads each of its pages."""
    return [message for _, message in sorted({each["ts"]: each for each in messages}.items())]


def _look(latest: str) -> str:
    """Changes when a thread is due to be read again, since history does not show that a reply was edited:
    at every sync for a day after its last reply, then daily for a week, then every 30 days."""
    quiet = (now() - time_of(latest)).days
    if quiet < 1:
        return now().isoformat()
    spread = zlib.crc32(latest.encode())  # so that old threads are not all due on one day
    return f"day {quiet}" if quiet < 7 else f"month {(quiet + spread) // 30}"
