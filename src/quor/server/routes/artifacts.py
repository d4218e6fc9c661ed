"""Finished work: what there is, what the checks found, and where it came from."""

from typing import Literal

from pydantic import BaseModel, Field

from quor.deliverables import Artifact, Listener, list_outputs
from quor.errors import NotFound
from quor.events import ArtifactCheck, ArtifactsChecked, Finding, Source
from quor.server.paging import Offset, PageSize
from quor.server.routing import Routes
from quor.server.state import OwnSandbox, OwnSession, Quor
from quor.sessions import Receipt, is_checked, receipt_for

router = Routes(prefix="/sessions/{session_id}", tags=["artifacts"])


class CheckedArtifact(Artifact):
    check: Literal["passed", "problems", "skipped", "pending", "none"] = Field(
        description="`pending`: this version has not been opened yet. `none`: its kind has no check."
    )
    findings: list[Finding]
    skipped: str = Field(description="Why it was not checked, or only in part.")


class Artifacts(BaseModel):
    entries: list[CheckedArtifact]
    total: int
    servers: list[Listener] = Field(description="Started by hand. Preview one with the path `port:N`.")


@router.get("/artifacts")
async def list_artifacts(
    session: OwnSession, sandbox: OwnSandbox, quor: Quor, offset: Offset = 0, limit: PageSize = 200
) -> Artifacts:
    """All under outputs/, the newest first. An app or a Skill is one entry."""
    outputs = await list_outputs(sandbox)
    checks = {
        (check.path, check.digest): check
        for event in await quor.log.read(session.id, only="artifacts_checked")
        if isinstance(event, ArtifactsChecked)
        for check in event.checks
    }
    page = outputs.artifacts[offset : offset + limit]
    entries = [_with_check(each, checks.get((each.path, each.digest))) for each in page]
    return Artifacts(entries=entries, total=len(outputs.artifacts), servers=outputs.servers)


@router.get("/receipt")
async def get_receipt(path: str, session: OwnSession, sandbox: OwnSandbox, quor: Quor) -> Receipt:
    """The turn that last changed an artifact, and what the session had read by then."""
    artifact = next((each for each in (await list_outputs(sandbox)).artifacts if each.path == path), None)
    receipt = artifact and receipt_for(artifact, await quor.log.read(session.id, payloads=False))
    if not receipt:
        raise NotFound("There is no receipt: it is not an artifact that a turn of this session made.")
    receipt.hosts = await quor.gateway.audit.reached(session.id, receipt.finished_at)
    used = await quor.gateway.audit.apps_used(session.id, receipt.finished_at)
    apps = (
        Source(kind="app", name=app.definition.title)
        for app in await quor.apps.registry.all()
        if app.id in used
    )
    receipt.sources = list(dict.fromkeys([*receipt.sources, *apps]))
    return receipt


def _with_check(artifact: Artifact, check: ArtifactCheck | None) -> CheckedArtifact:
    status = "pending" if is_checked(artifact) else "none"
    if check:
        status = "problems" if check.findings else "skipped" if check.skipped else "passed"
    found = {"findings": check.findings if check else [], "skipped": check.skipped if check else ""}
    return CheckedArtifact.model_validate({**artifact.model_dump(), "check": status, **found})
