"""Prometheus metrics of this process. No label holds a value that a caller can multiply."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge, Histogram

_MOST_MODELS = 50

REQUESTS = Counter("quor_http_requests", "Requests that were answered.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "quor_http_request_seconds",
    "Time until the response began.",
    ["method", "route"],
    buckets=(0.01, 0.05, 0.2, 1, 5, 30),
)
TURNS = Counter("quor_turns", "Turns that ended.", ["status"])
SESSIONS = Gauge("quor_sessions", "The deployment's sessions with a turn queued or open.", ["status"])
QUEUED_MESSAGES = Gauge("quor_queued_messages", "The deployment's messages that wait for their turn.")
SANDBOXES = Gauge("quor_sandboxes", "Workspaces that have a sandbox.")
MODEL_CALLS = Counter("quor_model_calls", "Requests to a model, retries included.", ["model", "outcome"])
MODEL_SECONDS = Histogram(
    "quor_model_call_seconds",
    "Time until a reply was whole.",
    ["model"],
    buckets=(0.5, 1, 2, 5, 10, 20, 60, 180, 600),
)
MODEL_TOKENS = Counter("quor_model_tokens", "Tokens; `input` includes `cached`.", ["model", "kind"])
DECISIONS = Counter("quor_gateway_decisions", "What the gateway decided.", ["kind", "outcome"])
TASKS = Gauge("quor_tasks", "Tasks on the event loop.")
BLOCKS = Gauge("python_allocated_blocks", "Pieces of memory in use after the last collection of garbage.")
DISK_FREE = Gauge("quor_disk_free_bytes", "Room on the disk of QUOR_HOME.")

_models: set[str] = set()


@contextmanager
def model_call(model: str) -> Iterator[None]:
    began, outcome = time.monotonic(), "failed"
    try:
        yield
        outcome = "completed"
        MODEL_SECONDS.labels(_label(model)).observe(time.monotonic() - began)
    except asyncio.CancelledError:
        outcome = "interrupted"
        raise
    finally:
        MODEL_CALLS.labels(_label(model), outcome).inc()


def count_tokens(model: str, **tokens: int) -> None:
    for kind, count in tokens.items():
        MODEL_TOKENS.labels(_label(model), kind).inc(max(count, 0))


def _label(model: str) -> str:
    """A session can name any model."""
    if len(_models) < _MOST_MODELS:
        _models.add(model)
    return model if model in _models else "other"
