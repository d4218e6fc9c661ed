"""The top left of one sheet of a workbook, as Excel would show it."""

from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from quor.guest.places import TOOLKIT
from quor.sandbox import Sandbox, SandboxError

_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
_SCRIPT = Path(__file__).with_name("inside") / "read_sheet.py"
_Color = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$")]


class SheetError(SandboxError):
    pass


class Cell(BaseModel):
    text: str = Field("", max_length=1000)
    formula: str | None = Field(None, max_length=1000)
    bold: bool = False
    numeric: bool = False
    fill: _Color | None = None
    color: _Color | None = None


class Sheet(BaseModel):
    names: list[Annotated[str, Field(max_length=100)]] = Field(min_length=1, max_length=1000)
    """Of all the workbook's visible sheets."""
    rows: list[Annotated[list[Cell], Field(max_length=50)]] = Field(max_length=200)
    """From A1, and all of one length."""
    row_count: int = Field(ge=0)
    column_count: int = Field(ge=0)
    widths: list[Annotated[float, Field(ge=0, le=255)]] = Field(max_length=50)
    """In characters; 0 for a hidden column."""
    charts: int = Field(ge=0)


def is_workbook(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _SUFFIXES


async def read_sheet(sandbox: Sandbox, path: str, number: int = 1) -> Sheet:
    """`number` counts the visible sheets from 1."""
    if not is_workbook(path):
        raise SheetError(f"{path} is not a workbook: its name must end in {', '.join(sorted(_SUFFIXES))}.")
    command = [f"{TOOLKIT}/bin/python", "-I", "-c", _SCRIPT.read_text(), path, str(number)]
    result = await sandbox.run(command, timeout=120)
    try:
        return Sheet.model_validate_json(result.stdout)
    except ValidationError:
        reason = result.problem or result.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
        raise SheetError(
            f"{path} could not be shown: {reason or 'it is past what a preview holds.'}"
        ) from None
