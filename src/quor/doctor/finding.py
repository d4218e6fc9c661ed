"""The outcome of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "warning", "failed"]
    """`failed` is for what Quor cannot work without."""
    detail: str
    fix: str | None = None
    """None when all is well, or when `detail` is an error that names its own way out."""
