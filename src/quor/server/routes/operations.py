"""Readiness, metrics, retention and erasure."""

import secrets
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from quor.operations import Expired, ReadinessCheck
from quor.organization import RetentionPolicy
from quor.server.routing import Routes
from quor.server.state import WAYS_IN, Caller, Quor, Secret, ServerState, caller_of, require_admin

probe_router = Routes(tags=["operations"])
admin_router = Routes(prefix="/admin", tags=["admin"])


class Readiness(BaseModel):
    status: Literal["ready", "unready"]


@probe_router.get("/ready", responses={503: {"model": Readiness, "description": "It is not ready"}})
async def ready(state: ServerState, response: Response) -> Readiness:
    """For a load balancer. It needs no login, and so gives no reason."""
    if any(check.problem for check in await list_readiness_checks(state)):
        response.status_code = 503
        return Readiness(status="unready")
    return Readiness(status="ready")


@probe_router.get("/admin/metrics", response_class=PlainTextResponse, dependencies=WAYS_IN)
async def get_metrics(quor: Quor, secret: Secret, request: Request) -> Response:
    """In Prometheus's text format, for an admin or for the bearer of QUOR_METRICS_TOKEN."""
    token = quor.settings.metrics_token
    if not (token and secrets.compare_digest(secret.encode(), token.get_secret_value().encode())):
        await require_admin(await caller_of(request), None)
    await quor.condition.update_gauges()
    return Response(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@admin_router.get("/readiness")
async def list_readiness_checks(state: ServerState) -> list[ReadinessCheck]:
    return await state.runtime.condition.checks(stopping=state.stopping)


@admin_router.get("/retention")
async def get_retention(quor: Quor) -> RetentionPolicy:
    return await quor.retention.policy()


@admin_router.put("/retention")
async def set_retention(policy: RetentionPolicy, quor: Quor) -> RetentionPolicy:
    """What is older starts to go within seconds, for good."""
    await quor.retention.set_policy(policy)
    return policy


@admin_router.get("/retention/effect")
async def get_retention_effect(policy: Annotated[RetentionPolicy, Query()], quor: Quor) -> Expired:
    """How much that policy would delete now."""
    return await quor.retention.effect(policy)


@admin_router.delete("/users/{user_id}", status_code=204)
async def erase_user(user_id: str, quor: Quor, caller: Caller) -> None:
    """A deactivated user and all that they own, for good. If it is cut short, ask again."""
    user = await quor.erasure.erase(user_id)
    quor.gateway.note_change(caller.id, f"user {user.email}: erased")
