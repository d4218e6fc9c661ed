"""An image, or one page of a document, as a picture of a size that models and browsers take."""

from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from quor.deliverables.scripts import last_words, run_inside
from quor.sandbox import Sandbox, SandboxError

_KINDS = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"), "image"),
    ".pdf": "pdf",
    **dict.fromkeys((".docx", ".pptx", ".xlsx", ".doc", ".ppt", ".xls", ".odt", ".odp", ".ods"), "office"),
}


class RenderError(SandboxError):
    pass


class Page(BaseModel):
    model_config = ConfigDict(val_json_bytes="base64")

    description: str = Field(max_length=200)
    count: int = Field(ge=1)
    text: str
    media_type: Literal["image/png", "image/jpeg"]
    image: bytes = Field(max_length=3_500_000)


def can_render(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _KINDS


async def render_page(sandbox: Sandbox, path: str, number: int) -> Page:
    kind = _KINDS[PurePosixPath(path).suffix.lower()]
    result = await run_inside(sandbox, "render_page", kind, path, str(number), timeout=120)
    try:
        return Page.model_validate_json(result.stdout)
    except ValidationError:
        raise RenderError(f"{path} could not be shown: {last_words(result)}") from None
