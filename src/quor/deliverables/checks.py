"""Finds what a reader would stumble on in a finished file or a running app."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from pydantic import BaseModel, Field, ValidationError

from quor.deliverables.scripts import last_words, run_inside
from quor.sandbox import Sandbox

_KINDS = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"), "image"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    ".pptx": "deck",
    ".docx": "document",
    ".pdf": "pdf",
    ".svg": "svg",
    ".md": "markdown",
}
_FILE_SECONDS = 120
_APP_SECONDS = 90


class Finding(BaseModel):
    place: str = Field(max_length=100)
    """Such as "slide 3", "Summary!B4" or "page 2"; empty for the whole."""
    problem: str = Field(max_length=400)


class Report(BaseModel):
    findings: list[Finding] = Field(max_length=20)
    skipped: str = Field(default="", max_length=600)
    """Why it was not checked, or only in part."""


def can_check(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _KINDS


async def check_file(sandbox: Sandbox, path: str) -> Report:
    kind = _KINDS[PurePosixPath(path).suffix.lower()]
    return await _report(sandbox, "check_file", kind, path, timeout=_FILE_SECONDS)


async def check_app(sandbox: Sandbox, url: str, allowed_hosts: Iterable[str] = ()) -> Report:
    """`url` is on the sandbox's loopback. The page may also load from `allowed_hosts`: `name` or `*.name`."""
    return await _report(sandbox, "check_app", url, *allowed_hosts, timeout=_APP_SECONDS)


async def _report(sandbox: Sandbox, module: str, *arguments: str, timeout: float) -> Report:
    result = await run_inside(sandbox, module, *arguments, timeout=timeout)
    try:
        return Report.model_validate_json(result.stdout)
    except ValidationError:
        return Report(findings=[], skipped=f"The check did not finish. {last_words(result)}")
