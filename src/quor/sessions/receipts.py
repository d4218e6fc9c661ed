"""An artifact's receipt: the turn that made it, and what the session had read by then. A fold of the log."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from pydantic import BaseModel, ConfigDict

from quor.deliverables import Artifact
from quor.events import (
    AssistantMessage,
    Compacted,
    Event,
    QuestionAnswered,
    Source,
    Spend,
    ToolCall,
    ToolResult,
    TurnSpan,
    UserMessage,
    turns_in,
)
from quor.guest.places import LIBRARY, SKILLS

_SHELVED = rf"(?:{LIBRARY}|{SKILLS}|/mnt)/"
# In quotation marks a path may hold spaces.
_NAMED = re.compile(rf"""(["'])({_SHELVED}[^"'\n]+)\1|(?<![\w./"'])({_SHELVED}(?:\\ |[^\s"'`;|&<>(),])+)""")
_CLOCK_TICK = 0.02
_MOST_SOURCES = 500


class Receipt(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    turn: int
    """From 1."""
    seq: int
    """Of the message that began it."""
    request: str
    began_at: datetime
    finished_at: datetime | None
    model: str | None
    spend: Spend
    """Of that whole turn."""
    session_spend: Spend
    """Of all turns up to and including it."""
    sources: list[Source]
    hosts: list[str] = []
    """That the gateway let the session reach."""


def receipt_for(artifact: Artifact, log: Sequence[Event]) -> Receipt | None:
    """None for one that no turn made."""
    turns = turns_in(log)

    def made(turn: TurnSpan) -> bool:
        if turn.end and artifact.path in turn.end.outputs:
            return True  # its time may since have been lost, in a restore
        before_end = turn.end is None or artifact.modified <= turn.end.at.timestamp()
        return before_end and turn.start.at.timestamp() - _CLOCK_TICK <= artifact.modified

    number = next((index + 1 for index in reversed(range(len(turns))) if made(turns[index])), None)
    if number is None:
        return None
    turn, so_far = turns[number - 1], [event for each in turns[:number] for event in each.events]
    return Receipt(
        turn=number,
        seq=turn.start.seq,
        request=turn.start.text[:2000],
        began_at=turn.start.at,
        finished_at=turn.end.at if turn.end else None,
        model=next((event.model for event in turn.events if isinstance(event, AssistantMessage)), None),
        spend=_spend(turn.events),
        session_spend=_spend(so_far),
        sources=_once_each(_sources(so_far))[:_MOST_SOURCES],
    )


def _once_each(sources: Iterator[Source]) -> list[Source]:
    """A document counts once, whichever of its passages were read."""
    found: dict[tuple[str, ...], Source] = {}
    for each in sources:
        found.setdefault((each.kind, each.name, each.link.partition("?")[0]), each)
    return list(found.values())


def _spend(events: Sequence[Event]) -> Spend:
    return sum((event.spend for event in events if isinstance(event, AssistantMessage | Compacted)), Spend())


def _sources(events: Sequence[Event]) -> Iterator[Source]:
    """What a program opens cannot be seen from outside, so a shelved file counts once a call names it."""
    for event in events:
        if isinstance(event, UserMessage | QuestionAnswered):
            yield from (Source(kind="file", name=each.path) for each in event.attachments)
        if isinstance(event, UserMessage):
            yield from (Source(kind="skill", name=name) for name in event.skills)
        elif isinstance(event, ToolResult):
            yield from event.sources
        elif isinstance(event, ToolCall):
            for name, value in event.arguments.items():
                yield from map(_shelved, _paths(name, value))


def _paths(argument: str, value: object) -> list[str]:
    if not isinstance(value, str) or argument in ("prompt", "url"):
        return []
    if argument == "path":
        return [value] if re.match(_SHELVED, value) else []
    return [match[2] or match[3].replace("\\ ", " ") for match in _NAMED.finditer(value)]


def _shelved(path: str) -> Source:
    if path.startswith(f"{SKILLS}/"):
        return Source(kind="skill", name=path.split("/")[2])
    return Source(kind="file", name=path[:500])
