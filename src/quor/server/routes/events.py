"""A session's events, as a stream that can be picked up again at any point."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import Header, Path, Query
from pydantic import RootModel
from starlette.responses import Response, StreamingResponse

from quor.cluster import LeaseLost
from quor.errors import NotFound
from quor.events import AnyEvent, Delta, Record, ToolResult
from quor.server.routing import Routes
from quor.server.state import OwnSession, Quor, Secret, ServerState, State
from quor.sessions import Session

router = Routes(prefix="/sessions/{session_id}/events", tags=["events"])

_HEARTBEAT_SECONDS = 10
_RECHECK_SECONDS = 1
_LARGEST_SEQ = 2**31


class StreamItem(RootModel[AnyEvent | Delta]):
    """The `data` of one server-sent event."""


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("", response_class=EventStream, responses={200: {"model": StreamItem}}, status_code=200)
async def stream_events(
    session: OwnSession,
    state: ServerState,
    secret: Secret,
    last_event_id: Annotated[int | None, Header(ge=0, le=_LARGEST_SEQ)] = None,
    after: Annotated[
        int, Query(ge=0, le=_LARGEST_SEQ, description="For clients that cannot set the header.")
    ] = 0,
) -> EventStream:
    """Every stored event after `Last-Event-ID`, with its `seq` as the id, then live events and deltas.

    The comment `: live` marks the point at which the stream has caught up.
    """
    events = _follow(state, session, after if last_event_id is None else last_event_id, secret)
    return EventStream(_while_leased(events), headers={"X-Accel-Buffering": "no"})


async def _while_leased(frames: AsyncGenerator[str, None]) -> AsyncIterator[str]:
    """Then it ends as at a restart, and its reader connects again."""
    async with aclosing(frames):
        with suppress(LeaseLost):
            async for frame in frames:
                yield frame


async def _follow(state: State, session: Session, after: int, secret: str) -> AsyncGenerator[str, None]:
    quor, session_id = state.runtime, session.id
    checked: float | None = None
    admitted = time.monotonic()
    async with aclosing(quor.log.follow(session_id, after)) as batches:
        async for batch in batches:
            if state.closing:
                return
            # A busy stream has no heartbeat, and a space's members can be removed in the middle of one.
            stale = time.monotonic() - admitted > _RECHECK_SECONDS
            if session.space_id and (stale or any(isinstance(item, Record) for item in batch)):
                if not await _may_still_read(state, session_id, secret):
                    return
                admitted = time.monotonic()
            if batch:
                yield "".join(map(_frame, batch))
            elif checked is None or time.monotonic() - checked > _HEARTBEAT_SECONDS:
                if checked and not await _may_still_read(state, session_id, secret):
                    return
                checked = time.monotonic()
                yield ": live\n\n"


async def _may_still_read(state: State, session_id: str, secret: str) -> bool:
    user = await state.runtime.tokens.holder(secret)
    try:
        return bool(user and await state.runtime.sessions.get(session_id, user))
    except NotFound:
        return False


def _frame(item: Record | Delta) -> str:
    if isinstance(item, Record):
        return f"id: {item.seq}\ndata: {item.data}\n\n"
    return f"data: {item.model_dump_json()}\n\n"


@router.get("/{seq}/image", response_class=Response, responses={200: {"content": {"image/*": {}}}})
async def event_image(
    seq: Annotated[int, Path(ge=1, le=_LARGEST_SEQ)], session: OwnSession, quor: Quor
) -> Response:
    """The picture that the model was shown with a tool's result."""
    event = await quor.log.get(session.id, seq)
    if not (isinstance(event, ToolResult) and event.image_type):
        raise NotFound("That event has no image.")
    headers = {"Cache-Control": "private, max-age=86400", "Content-Security-Policy": "sandbox"}
    return Response(event.payload, media_type=event.image_type, headers=headers)
