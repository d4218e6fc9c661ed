"""The audit log: a session's own activity, and all of it for admins."""

import dataclasses
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Query

from quor.gateway import AuditEntry, AuditFilter
from quor.server.downloads import Download, download
from quor.server.routing import Routes
from quor.server.spreadsheets import as_csv
from quor.server.state import OwnSession, Quor

router = Routes(tags=["audit"])
admin_router = Routes(prefix="/admin/audit", tags=["admin"])

Wanted = Annotated[AuditFilter, Query()]


@router.get("/sessions/{session_id}/activity")
async def session_activity(session: OwnSession, wanted: Wanted, quor: Quor) -> list[AuditEntry]:
    """What it reached, what was blocked and which limits it hit, the newest first."""
    return await quor.gateway.audit.find(wanted.model_copy(update={"session_id": session.id}))


@admin_router.get("")
async def search_audit(wanted: Wanted, quor: Quor) -> list[AuditEntry]:
    return await quor.gateway.audit.find(wanted)


@admin_router.get("/export", response_class=Download, status_code=200)
async def export_audit(wanted: Wanted, quor: Quor) -> Download:
    """Every entry that matches, as CSV."""
    emails = {user.id: user.email for user in await quor.users.all()}

    async def rows() -> AsyncIterator[list[list[object]]]:
        names = [field.name for field in dataclasses.fields(AuditEntry)]
        names.insert(names.index("received") + 1, "user")  # newer columns come after it, so that none moves
        yield [[*names]]
        page = wanted.model_copy(update={"limit": 1000})
        while entries := await quor.gateway.audit.find(page):
            found = (vars(entry) | {"user": emails.get(entry.user_id or "")} for entry in entries)
            yield [[each[name] for name in names] for each in found]
            page.before = entries[-1].id

    return download(as_csv(rows()), "audit.csv")
