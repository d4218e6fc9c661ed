"""Puts the routers together. A router needs a login unless it is included here as public."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from fastapi import Depends
from fastapi.routing import APIRoute
from starlette.routing import BaseRoute

from quor.server.problems import Problem
from quor.server.routes import (
    account,
    app_admin,
    approvals,
    apps,
    artifacts,
    attachments,
    audit,
    directories,
    entry,
    events,
    files,
    groups,
    invitations,
    knowledge,
    knowledge_admin,
    library,
    members,
    messages,
    models,
    my_sandbox,
    network,
    notices,
    operations,
    organization,
    previews,
    repositories,
    resets,
    sandbox_admin,
    schedules,
    sessions,
    skill_admin,
    skills,
    spaces,
    sso,
    terminals,
    turns,
    usage,
    users,
)
from quor.server.routing import Routes
from quor.server.state import AUDITED, IN_DIRECTORY, IN_SESSION, LOGGED_IN, require_admin

_PROBLEM: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "What is wrong"}}


@cache
def api_routes() -> list[BaseRoute]:
    routes: list[BaseRoute] = []

    def include(router: Routes, guards: Sequence[Any] = (), prefix: str = "/api", name: str = "") -> None:
        placed = router.placed(
            prefix, dependencies=guards, responses=_PROBLEM, generate_unique_id_function=_namer(name)
        )
        routes.extend(placed.routes)

    for router in (entry.router, invitations.public_router, resets.router, sso.public_router):
        include(router)
    include(operations.probe_router)
    for module in (
        account,
        spaces,
        sessions,
        messages,
        events,
        attachments,
        turns,
        my_sandbox,
        directories,
        artifacts,
        schedules,
        previews,
        skills,
        skill_admin,
        apps,
        repositories,
        library,
        knowledge,
        groups,
        models,
        approvals,
        network,
        notices,
        usage,
        audit,
    ):
        include(module.router, [*LOGGED_IN, AUDITED])
    for prefix, owned in (
        ("/api/sessions/{session_id}", IN_SESSION),
        ("/api/directories/{directory_id}", IN_DIRECTORY),
    ):
        include(terminals.socket_router, prefix=prefix)
        for router in (files.router, terminals.router):
            include(router, [*LOGGED_IN, owned], prefix, "directory_" * (owned is IN_DIRECTORY))
    for router in (
        models.admin_router,
        users.router,
        members.router,
        invitations.admin_router,
        sso.admin_router,
        groups.admin_router,
        app_admin.router,
        sandbox_admin.router,
        skill_admin.admin_router,
        knowledge_admin.router,
        organization.router,
        network.admin_router,
        notices.admin_router,
        usage.admin_router,
        audit.admin_router,
        operations.admin_router,
    ):
        include(router, [*LOGGED_IN, Depends(require_admin)])
    return routes


def _namer(prefix: str) -> Callable[[APIRoute], str]:
    return lambda route: prefix + route.name
