"""Shows what is happening in a session to its followers on other servers.

The writer says how far the log has got. Drafts are sent only while somebody elsewhere is watching, and each
only from where the last message left off. A watcher that finds a gap asks for them whole.
"""

import time
from collections.abc import Mapping
from typing import NamedTuple

from quor.cluster import Bus
from quor.events.live import Draft, Live
from quor.events.types import DeltaType

WATCH_SECONDS = 5
"""How often a follower says that it is still there."""


class _Piece(NamedTuple):
    type: DeltaType
    agent_id: str | None
    call_id: str | None
    draft_id: str
    length: int
    """Of the draft, with this text."""
    text: str


class Fanout:
    def __init__(self, bus: Bus, lives: Mapping[str, Live]) -> None:
        self._bus = bus
        self._lives = lives
        self._watched: dict[str, float] = {}
        self._sent: dict[str, dict[str, int]] = {}
        bus.on("watch", self._on_watch)
        bus.on("live", self._on_live)

    def watch(self, session_id: str, *, afresh: bool) -> None:
        self._bus.send("watch", session_id, afresh)

    def changed(self, session_id: str, *, stored: bool) -> None:
        """For the writer. Changes that come close together are sent as one."""
        if stored or self._is_watched(session_id):
            live = self._lives[session_id]
            self._bus.send_latest("live", session_id, lambda: self._news(session_id, live))

    def _is_watched(self, session_id: str) -> bool:
        return self._watched.get(session_id, 0) > time.monotonic()

    def _news(self, session_id: str, live: Live) -> tuple[int | None, list[_Piece]]:
        sent = self._sent.pop(session_id, {})
        drafts = list(live.drafts.values()) if live.seq is not None and self._is_watched(session_id) else []
        if drafts:
            self._sent[session_id] = {each.id: each.length for each in drafts}
        return live.last, [
            _Piece(
                each.type, each.agent_id, each.call_id, each.id, each.length, each.since(sent.get(each.id, 0))
            )
            for each in drafts
        ]

    def _on_watch(self, session_id: str, afresh: bool) -> None:
        at = time.monotonic()
        afresh = afresh or not self._is_watched(session_id)
        self._watched.pop(session_id, None)
        self._watched[session_id] = at + 3 * WATCH_SECONDS
        while self._watched[oldest := next(iter(self._watched))] < at:
            del self._watched[oldest]
        if afresh and (live := self._lives.get(session_id)) and live.seq is not None:
            self._sent.pop(session_id, None)
            self.changed(session_id, stored=True)

    def _on_live(self, session_id: str, seq: int | None, pieces: list[list[object]]) -> None:
        live = self._lives.get(session_id)
        if live is None or live.seq is not None or (seq or 0) < (live.heard or 0):
            return
        known, live.drafts, live.heard = {each.id: each for each in live.drafts.values()}, {}, seq
        for piece in map(_Piece._make, pieces):
            key = piece.type, piece.agent_id, piece.call_id
            draft = known.get(piece.draft_id) or Draft(*key, id=piece.draft_id)
            missing = piece.length - draft.length
            if missing <= len(piece.text):
                draft.add(piece.text[len(piece.text) - missing :])
            elif piece.type == "output_delta":  # only its end is kept anyway
                draft.add(piece.text)
                draft.length = piece.length
            else:
                self.watch(session_id, afresh=True)
            live.drafts[key] = draft
        live.wake()
