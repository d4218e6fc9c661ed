"""Opening a session's web apps, and sharing them."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

from quor.deliverables import read_app, read_app_to_share
from quor.errors import QuorError
from quor.gateway import AuditEntry
from quor.gateway.audit import SHARE
from quor.previews import AppState, Pass, Share, ShareScope, Site
from quor.previews.origins import Origins
from quor.server.downloads import Download, download
from quor.server.previews.door import ENTRANCE
from quor.server.previews.headers import SANDBOX
from quor.server.routing import Routes
from quor.server.state import (
    IN_SESSION,
    Caller,
    OwnSession,
    Quor,
    Secret,
    ServerState,
    ShownSandbox,
    page_origin,
    require_editor,
)
from quor.workspaces import pack

router = Routes(tags=["previews"])

_WAIT_SECONDS = 20


async def _app_path(
    path: Annotated[str, Query(max_length=1000, description="An app's, from the artifacts, or `port:N`.")],
) -> str:
    port = path.removeprefix("port:")
    is_port = port != path and port.isascii() and port.isdigit() and 0 < int(port) < 65536
    if not is_port and (path.split("/")[0] != "outputs" or ".." in path.split("/") or "\0" in path):
        raise QuorError("An app is a path under outputs/, or `port:N` for a server that is running.")
    return path


AppPath = Annotated[str, Depends(_app_path)]


class Ticket(BaseModel):
    url: str = Field(description="For a frame. It works once, within a minute.")
    sandbox: str = Field(description="For that frame's attribute of this name.")


class Sharing(BaseModel):
    scope: ShareScope


class _Office:
    def __init__(self, request: Request, quor: Quor, secret: Secret) -> None:
        self._page = page_origin(request)
        self._quor, self._secret = quor, secret

    async def ticket(self, site: Site, page: str = "/") -> Ticket:
        origin = Origins(self._quor.settings.preview_domain).of(site.label, self._page)
        wanted = Pass(site, await self._quor.tokens.id_of(self._secret), self._page)
        query = urlencode({"ticket": await self._quor.passes.ticket(wanted), "to": page})
        return Ticket(url=f"{origin}{ENTRANCE}?{query}", sandbox=SANDBOX)


Office = Annotated[_Office, Depends()]


async def _runs_it(session: OwnSession, quor: Quor, caller: Caller) -> None:
    await require_editor(quor, session, caller)


@router.get("/sessions/{session_id}/app", dependencies=[Depends(_runs_it)])
async def watch_app(path: AppPath, sandbox: ShownSandbox, state: ServerState, version: str = "") -> AppState:
    """Starts it if need be. Given the `version` last seen, it waits up to 20 s for a change."""
    servers = state.runtime.app_servers  # asked afresh each time, since a restart replaces the server
    for _ in range(_WAIT_SECONDS):
        if (await servers.get(sandbox, path).changed(version, 1)).version != version or state.closing:
            break
    return servers.get(sandbox, path).state


@router.post("/sessions/{session_id}/app/restart", dependencies=[IN_SESSION])
async def restart_app(path: AppPath, sandbox: ShownSandbox, quor: Quor) -> AppState:
    return (await quor.app_servers.restart(sandbox, path)).state


@router.post("/sessions/{session_id}/app/ticket")
async def open_app(
    path: AppPath,
    session: OwnSession,
    sandbox: ShownSandbox,
    quor: Quor,
    office: Office,
    resume: bool = False,
) -> Ticket:
    """With `resume`, it leads to the app's page that was last shown. 409 if previews have no domain."""
    page = quor.app_servers.get(sandbox, path).last_page if resume else "/"
    return await office.ticket(Site(session.id, path), page)


@router.get(
    "/sessions/{session_id}/app/archive", response_class=Download, status_code=200, dependencies=[IN_SESSION]
)
async def download_app(path: AppPath, sandbox: ShownSandbox) -> Download:
    """A ZIP of its files with a README, and without installed packages."""
    members = (await read_app(sandbox, path)).for_download(sandbox)
    name = path.rpartition("/")[2].removesuffix(".html")
    return download(pack(members, sandbox.limits.disk), f"{name}.zip")


@router.post("/sessions/{session_id}/shares")
async def share_app(
    path: AppPath, sharing: Sharing, session: OwnSession, sandbox: ShownSandbox, quor: Quor, caller: Caller
) -> Share:
    """Publishes the app's files as they are now. Sharing it again updates it, at the same link."""
    if path.startswith("port:"):
        raise QuorError("Quor cannot start this server by itself. Ask for it as an app in outputs/.")
    share = await quor.shares.publish(
        caller, session.id, sandbox, await read_app_to_share(sandbox, path), sharing.scope
    )
    rule = f"shared {path}: {sharing.scope}"
    quor.gateway.audit.record(
        AuditEntry(
            kind="privacy", outcome="noted", rule=rule, action=SHARE, user_id=caller.id, session_id=session.id
        )
    )
    return share


@router.get("/shares")
async def list_shares(quor: Quor, caller: Caller, session_id: str | None = None) -> list[Share]:
    """The caller's own and the organization's; with `session_id`, only those of one of their sessions."""
    found = await quor.shares.visible_to(caller, session_id)
    return [share for share in found if not session_id or share.session_id]


@router.get("/shares/{share_id}")
async def get_share(share_id: str, quor: Quor, caller: Caller) -> Share:
    return await quor.shares.get(caller, share_id)


@router.post("/shares/{share_id}/ticket")
async def open_share(share_id: str, quor: Quor, caller: Caller, office: Office) -> Ticket:
    return await office.ticket(Site(None, (await quor.shares.get(caller, share_id)).id))


@router.patch("/shares/{share_id}", status_code=204)
async def change_share(share_id: str, sharing: Sharing, quor: Quor, caller: Caller) -> None:
    await quor.shares.set_scope(caller, share_id, sharing.scope)
    quor.gateway.note_change(caller.id, f"shared app {share_id}: now {sharing.scope}")


@router.delete("/shares/{share_id}", status_code=204)
async def stop_sharing(share_id: str, quor: Quor, caller: Caller) -> None:
    """Removes the published copy, and whatever its viewers have saved in it."""
    await quor.shares.delete(caller, share_id)
    quor.gateway.note_change(caller.id, f"shared app {share_id}: removed")
