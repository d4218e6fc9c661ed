"""The organization's standing instructions and upload limits."""

from pydantic import BaseModel, Field

from quor.errors import QuorError
from quor.organization import MOST_INSTRUCTIONS, UploadChoices
from quor.sandbox import format_size
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(prefix="/admin", tags=["admin"])

_LIMITS = {
    "attachment_size": "the largest attachment",
    "attachment_count": "attachments in a session",
    "attachment_total": "all of a session's attachments",
    "library_size": "the largest Library file",
    "library_count": "files in a Library upload",
    "library_total": "all of a member's Library",
    "knowledge_size": "the largest knowledge file",
    "knowledge_total": "all of a member's knowledge uploads",
}


class StandingInstructions(BaseModel):
    text: str = Field(max_length=MOST_INSTRUCTIONS, pattern=r"^[^\x00]*$")


class UploadSettings(BaseModel):
    chosen: UploadChoices
    defaults: dict[str, int] = Field(description="From this server's environment.")


@router.get("/instructions")
async def get_instructions(quor: Quor) -> StandingInstructions:
    return StandingInstructions(text=(await quor.organization.choices()).instructions)


@router.put("/instructions")
async def set_instructions(new: StandingInstructions, quor: Quor, caller: Caller) -> StandingInstructions:
    """Every turn that starts from now on has them in its prompt, and so do its subagents."""
    text = new.text.strip()
    await quor.organization.change("instructions", lambda _: text)
    said = f"changed, now {len(text):,} characters" if text else "removed"
    quor.gateway.note_change(caller.id, f"standing instructions: {said}")
    return StandingInstructions(text=text)


@router.get("/upload-limits")
async def get_upload_limits(quor: Quor) -> UploadSettings:
    chosen = (await quor.organization.choices()).uploads
    return UploadSettings(chosen=chosen, defaults=quor.settings.model_dump(include=set(_LIMITS)))


@router.put("/upload-limits")
async def set_upload_limits(chosen: UploadChoices, quor: Quor, caller: Caller) -> UploadSettings:
    """Sizes are bytes. They hold for the next upload, and nothing that is stored is removed."""
    values = chosen.model_dump(exclude_none=True)
    if values.get("attachment_total", 0) > quor.settings.sandbox_disk:
        raise QuorError(
            f"Attachments go into a workspace, which holds {format_size(quor.settings.sandbox_disk)}. "
            "Choose less for a session, or raise QUOR_SANDBOX_DISK."
        )
    before = (await quor.organization.change("uploads", lambda _: chosen)).uploads
    for name, words in _LIMITS.items():
        if (old := getattr(before, name)) != (new := values.get(name)):
            said = f"from {_amount(name, old)} to {_amount(name, new)}"
            quor.gateway.note_change(caller.id, f"upload limits: {words} changed {said}")
    return await get_upload_limits(quor)


def _amount(name: str, value: int | None) -> str:
    if value is None:
        return "the default"
    return f"{value:,}" if name.endswith("count") else format_size(value)
